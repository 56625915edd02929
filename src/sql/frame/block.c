#include "sql/frame/block.h"

#include "base/macros.h"

static const uint64_t nothing_stored;

struct block block_sequence(int64_t first, size_t count)
{
    return (struct block){.data = &nothing_stored,
                          .least = first,
                          .most = first + (int64_t)count - 1,
                          .type = SQLITE_INTEGER,
                          .is_sorted = true,
                          .is_sequence = true};
}

bool numbers_never_fall(const int64_t *numbers, size_t count)
{
    size_t at = 1;
    while (at < count && numbers[at] >= numbers[at - 1])
        at++;
    return at == count;
}

static bool counts_up(const int64_t *numbers, size_t count)
{
    size_t at = 1;
    while (at < count && numbers[at] == numbers[at - 1] + 1)
        at++;
    return at == count;
}

/* Less one, NULL_NUMBER wraps around to the greatest number, and so is passed over. */
static int64_t least_but_null(const int64_t *numbers, size_t count)
{
    int64_t below = INT64_MAX;
    for (size_t i = 0; i < count; i++)
        below = MIN(below, (int64_t)((uint64_t)numbers[i] - 1));
    return below + 1;
}

size_t block_measure(struct block *block, int type, const int64_t *numbers, size_t count)
{
    int64_t least = INT64_MAX, most = NULL_NUMBER;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        least = MIN(least, numbers[i]);
        most = MAX(most, numbers[i]);
    }
    *block = (struct block){.data = &nothing_stored, .type = SQLITE_NULL, .has_nulls = true};
    if (most == NULL_NUMBER)
        return 0;
    block->type = (uint8_t)type;
    block->has_nulls = least == NULL_NUMBER;
    block->least = block->has_nulls ? least_but_null(numbers, count) : least;
    block->most = most;
    block->is_sorted = !block->has_nulls && numbers_never_fall(numbers, count);
    block->is_sequence = block->is_sorted && counts_up(numbers, count);
    uint64_t span = (uint64_t)most - (uint64_t)block->least + block->has_nulls;
    if (span == 0 || block->is_sequence)
        return 0;
    block->width = (uint8_t)(8 - __builtin_clzll(span) / 8);
    block->mask = UINT64_MAX >> (64 - 8 * block->width);
    return count * block->width + sizeof(uint64_t); /* Whole words are read and written. */
}

void block_pack(struct block *block, void *room, const int64_t *numbers, size_t count)
{
    uint64_t base = (uint64_t)block->least - block->has_nulls;
    size_t width = block->width;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        uint64_t word = htole64(numbers[i] == NULL_NUMBER ? 0 : (uint64_t)numbers[i] - base);
        memcpy((char *)room + i * width, &word, sizeof word);
    }
    block->data = room;
}
