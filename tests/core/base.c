#include "base/map.h"
#include "base/spool.h"
#include "base/units.h"
#include "support/support.h"

TestSuite(core_base, .init = enter_test_folder);

Test(core_base, a_map_agrees_with_an_array)
{
    enum { KEYS = 300 };
    uint64_t values[KEYS] = {0}, state = 1;
    struct map map = {0};
    for (int step = 0; step < 100000; step++) {
        uint64_t key = random_next(&state) % KEYS;
        const uint64_t *found = map_find(&map, key);
        cr_assert_eq(found ? *found : 0, values[key]);
        if (random_next(&state) % 2) {
            *map_slot(&map, key) = values[key] = random_next(&state) | 1;
        } else {
            cr_assert_eq(map_remove(&map, key), values[key] != 0);
            values[key] = 0;
        }
    }
    size_t visited = 0;
    MAP_FOR_EACH (entry, &map)
        visited += entry->value == values[entry->key];
    cr_expect_eq(visited, map.count);
}

Test(core_base, memory_past_the_budget_is_a_scratch_file_and_keeps_its_content)
{
    pool_begin(MIB, ".");
    VEC(uint64_t) numbers = {0};
    for (uint64_t i = 0; i < 1000000; i++)
        VEC_PUSH(&numbers, i * i);
    cr_expect_eq(numbers.items[999999], UINT64_C(999998000001));
    cr_expect_eq(numbers.items[12], 144);
    FILE *maps = fopen("/proc/self/maps", "r");
    bool is_mapped = false;
    for (char line[1024]; maps && fgets(line, sizeof line, maps);)
        is_mapped |= strstr(line, "/work/") && strstr(line, "tracemill-test-");
    cr_expect(is_mapped && fclose(maps) == 0);
    pool_end();
}

Test(core_base, recycled_memory_is_zeroed)
{
    for (size_t size = 1; size < 600000; size += size / 3 + 1) {
        pool_release(memset(pool_alloc(size), 0xff, size), size);
        const char *again = pool_alloc(size);
        cr_assert(again[0] == 0 && again[size - 1] == 0, "size %zu", size);
    }
}

Test(core_base, a_spool_reads_back_whole_after_moving_to_disk)
{
    pool_begin(SIZE_MAX, ".");
    struct spool spool = spool_new(NO_SPOOL_FILES, MIB);
    for (uint64_t i = 0; i < 400000; i++)
        memcpy(spool_extend(&spool, sizeof i), &i, sizeof i);
    cr_expect(spool.on_disk);
    const uint64_t *numbers = (const uint64_t *)spool_map(&spool);
    uint64_t matching = 0;
    while (matching < 400000 && numbers[matching] == matching)
        matching++;
    cr_expect_eq(matching, 400000);
    pool_end();
}

Test(core_base, a_spool_keeps_small_and_large_pieces_in_order_wherever_it_is)
{
    static uint64_t piece[64 * KIB];
    for (uint64_t state = 1, allowance = 0; allowance < 64 * MIB; allowance = allowance * 3 + MIB) {
        pool_begin(SIZE_MAX, ".");
        struct spool spool = spool_new(NO_SPOOL_FILES, allowance);
        uint64_t count = 0, back = 0, matching = 0;
        while (count < 3 * MIB) {
            size_t size = 1 + random_next(&state) % (count % 2 ? COUNT_OF(piece) : 9);
            for (size_t i = 0; i < size; i++)
                piece[i] = count++;
            spool_append(&spool, (struct bytes){(const char *)piece, size * sizeof *piece});
            uint64_t earlier = random_next(&state) % count;
            spool_read(&spool, earlier * sizeof back, &back, sizeof back);
            cr_assert_eq(back, earlier);
        }
        const uint64_t *numbers = (const uint64_t *)spool_map(&spool);
        while (matching < count && numbers[matching] == matching)
            matching++;
        cr_expect_eq(matching, count);
        pool_end();
    }
}

Test(core_base, sizes_as_people_type_them)
{
    static const struct {
        const char *text;
        size_t bytes;
    } sizes[] = {{"512", 512}, {"64k", 64 * KIB}, {"384MB", 384 * MIB}, {"1.5 GiB", 1536 * MIB},
                 {"", 0},      {"0", 0},          {"-1M", 0},           {"12 monkeys", 0},
                 {"1e30", 0}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        size_t bytes = 0;
        cr_expect(parse_size(sizes[i].text, &bytes) == (sizes[i].bytes > 0) &&
                      bytes == sizes[i].bytes,
                  "%s", sizes[i].text);
    }
}

Test(core_base, numbers_as_people_read_them)
{
    cr_expect_str_eq(format_count(-1234567).text, "-1,234,567");
    cr_expect_str_eq(format_count(100).text, "100");
    cr_expect_str_eq(format_size(83100000).text, "83.1 MB");
    cr_expect_str_eq(format_seconds(185).text, "3 min 05 s");
}

Test(core_base, control_characters_never_reach_the_terminal)
{
    FILE *out = fopen("out", "w");
    print_printable(out, BYTES("a\x1b[2J\xc2\x9b\xff \xc3\xa9\n\xe0\x80\x9b"));
    fclose(out);
    cr_expect_str_eq(read_file("out").data,
                     "a\\x1b[2J\\xc2\\x9b\\xff \xc3\xa9\\x0a\\xe0\\x80\\x9b");
}
