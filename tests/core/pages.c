#include "core/page_check.h"
#include "storage/arg_list.h"
#include "storage/record.h"
#include "support/support.h"

#include <sys/stat.h>

TestSuite(core_pages, .init = enter_test_folder);

struct seeded {
    uint64_t seed, state;
};

static uint64_t next_seeded(void *source)
{
    return random_next(&((struct seeded *)source)->state);
}

static void rewind_seeded(void *source)
{
    ((struct seeded *)source)->state = ((struct seeded *)source)->seed;
}

static void expect_round_trip(struct page_check check, uint64_t seed)
{
    struct seeded source = {seed, seed};
    struct error error;
    check.next = next_seeded;
    check.rewind = rewind_seeded;
    check.source = &source;
    cr_assert(page_check_run(&check, "t.db", &error), "seed %llu: %s", (unsigned long long)seed,
              error.message);
}

Test(core_pages, empty_tables)
{
    expect_round_trip((struct page_check){0}, 1);
}

Test(core_pages, random_small_tables)
{
    for (uint64_t seed = 0, state = 7; seed < 150; seed++)
        expect_round_trip(
            (struct page_check){.streamed_rows = random_next(&state) % 700,
                                .keyed_rows = random_next(&state) % 700,
                                .resident_rows = random_next(&state) % 100,
                                .wide_rows = random_next(&state) % 5,
                                .text_most = random_next(&state) % (seed % 2 ? 100 : 10000),
                                .late_changes = 5},
            seed);
}

Test(core_pages, rows_around_the_edges_of_blocks)
{
    enum { BLOCK_ROWS = 16384 };
    for (size_t rows = BLOCK_ROWS - 1; rows <= BLOCK_ROWS + 2; rows++)
        expect_round_trip((struct page_check){.streamed_rows = rows, .keyed_rows = rows}, rows);
}

Test(core_pages, every_record_size_around_the_overflow_thresholds)
{
    for (size_t size = 4030; size < 4070; size += 8)
        expect_round_trip(
            (struct page_check){.resident_rows = 400, .text_least = size, .text_most = size + 8},
            size);
}

/* With a leaf to each row, these counts pass the point where a second interior page is needed. */
Test(core_pages, no_interior_page_is_left_without_a_cell)
{
    for (size_t rows = 490; rows < 560; rows++)
        expect_round_trip(
            (struct page_check){.resident_rows = rows, .text_least = 1900, .text_most = 1900}, 3);
}

Test(core_pages, deep_trees_and_changes_to_rows_already_written)
{
    expect_round_trip(
        (struct page_check){
            .streamed_rows = 400000, .keyed_rows = 100000, .text_most = 9, .late_changes = 3000},
        5);
}

Test(core_pages, past_the_lock_page_at_one_gibibyte)
{
    expect_round_trip((struct page_check){.streamed_rows = 1000,
                                          .resident_rows = 2900,
                                          .text_least = 190000,
                                          .text_most = 210000},
                      9);
    struct stat status;
    cr_assert(stat("t.db", &status) == 0);
    cr_expect_gt((size_t)status.st_size, GIB + MIB);
}

Test(core_pages, varints_are_big_endian_in_groups_of_seven_bits)
{
    for (unsigned bits = 0; bits <= 56; bits++) {
        uint64_t value = ((uint64_t)1 << bits) - 1, back = 0;
        uint8_t bytes[8];
        size_t size = put_sqlite_varint(bytes, value);
        for (size_t i = 0; i < size; i++) {
            cr_assert_eq(bytes[i] >> 7, i + 1 < size);
            back = back << 7 | (bytes[i] & 0x7f);
        }
        cr_assert(back == value && size == MAX(1, (bits + 6) / 7));
    }
}

Test(core_pages, the_vector_encoder_agrees_with_the_portable_one)
{
    static const struct column_spec columns[] = {
        {"a", COLUMN_INTEGER}, {"r", COLUMN_REAL}, {"s", COLUMN_STRING_ID}};
    static const struct table_spec spec = {.columns = columns, .column_count = COUNT_OF(columns)};
    static struct number_batch fast, portable;
    number_batch_init(&fast, &spec);
    number_batch_init(&portable, &spec);
    for (uint64_t state = 1, round = 0; round < 2000; round++) {
        int64_t cells[NUMBER_BATCH_ROWS * COUNT_OF(columns)];
        for (size_t i = 0; i < COUNT_OF(cells); i++) {
            uint64_t bits = random_next(&state);
            int64_t edge =
                (int64_t)((UINT64_C(1) << bits % 64) - (bits >> 8 & 1)) ^ -(int64_t)(bits >> 9 & 1);
            const int64_t choices[] = {edge, real_bits((double)edge), real_bits((double)edge / 4),
                                       (int64_t)bits, NULL_CELL};
            cells[i] = choices[(bits >> 16) % COUNT_OF(choices)];
        }
        number_batch_fill(&fast, cells, NUMBER_BATCH_ROWS);
        number_batch_fill_portably(&portable, cells, NUMBER_BATCH_ROWS);
        cr_assert(!memcmp(fast.types, portable.types, sizeof fast.types) &&
                      !memcmp(fast.sizes, portable.sizes, sizeof fast.sizes) &&
                      !memcmp(fast.bytes, portable.bytes, sizeof fast.bytes),
                  "round %d", (int)round);
    }
}

static uint64_t always_zero(void *source)
{
    (void)source;
    return 0;
}

Test(core_pages, rows_of_nothing_but_nulls)
{
    struct seeded unused = {0};
    struct error error;
    const struct page_check check = {always_zero, rewind_seeded, &unused, 3000, 3000, 3000, 3};
    cr_expect(page_check_run(&check, "t.db", &error), "%s", error.message);
}
