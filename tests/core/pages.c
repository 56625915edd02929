#include "core/page_check.h"
#include "storage/arg_list.h"
#include "storage/record.h"
#include "storage/write_behind.h"
#include "support/support.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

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
                                .late_changes = seed % 3 * 3,
                                .halvings = seed / 2 % 4},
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
    for (unsigned halvings = 0; halvings < 4; halvings++)
        for (size_t page = PAGE_BYTES_MAX >> halvings, size = page - 66; size < page - 26;
             size += 8)
            expect_round_trip((struct page_check){.resident_rows = 400,
                                                  .text_least = size,
                                                  .text_most = size + 8,
                                                  .halvings = halvings},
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
    expect_round_trip((struct page_check){.streamed_rows = 400000,
                                          .keyed_rows = 100000,
                                          .resident_rows = 70000,
                                          .text_most = 9,
                                          .late_changes = 3000,
                                          .helpers = 3},
                      5);
}

Test(core_pages, deep_trees_of_the_smallest_pages)
{
    expect_round_trip((struct page_check){.streamed_rows = 70000,
                                          .keyed_rows = 70000,
                                          .resident_rows = 40000,
                                          .text_most = 9,
                                          .late_changes = 300,
                                          .helpers = 2,
                                          .halvings = 3},
                      6);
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
        uint8_t space[8];
        const uint8_t *bytes = put_before(space + sizeof space, varint_of(value));
        size_t size = (size_t)(space + sizeof space - bytes);
        for (size_t i = 0; i < size; i++) {
            cr_assert_eq(bytes[i] >> 7, i + 1 < size);
            back = back << 7 | (bytes[i] & 0x7f);
        }
        cr_assert(back == value && size == MAX(1, (bits + 6) / 7));
    }
}

/* The general encoder is checked against libsqlite3 above; this is the one of the hot loops, at
 * the widths where it changes its ways. */
Test(core_pages, rows_of_numbers_are_encoded_as_any_other_row)
{
    static struct column_spec columns[STREAMED_COLUMNS_MAX];
    struct buffer general = {0};
    for (uint64_t state = 1, round = 0; round < 20000; round++) {
        struct row_layout layout = {.width = 1 + round % STREAMED_COLUMNS_MAX};
        int64_t cells[STREAMED_COLUMNS_MAX];
        for (unsigned i = 0; i < layout.width; i++) {
            static const enum column_type types[] = {COLUMN_INTEGER, COLUMN_REAL, COLUMN_STRING_ID};
            uint64_t bits = random_next(&state);
            int64_t edge = (int64_t)((UINT64_C(1) << bits % 63) - (bits >> 8 & 1));
            enum column_type type = columns[i].type = types[(bits >> 16) % COUNT_OF(types)];
            bool is_null = bits >> 32 & 1;
            layout.reals |= (type == COLUMN_REAL) << i;
            layout.string_ids |= (type == COLUMN_STRING_ID) << i;
            layout.not_nulls |= (type == COLUMN_INTEGER && !is_null && bits >> 33 & 1) << i;
            cells[i] = is_null               ? null_cell_of(type)
                       : type == COLUMN_REAL ? real_bits((double)edge / -4)
                                             : edge;
        }
        const struct table_spec spec = {
            .columns = columns, .column_count = layout.width, .id_position = layout.width};
        record_encode(&spec, cells, NULL, &general);
        uint8_t space[NUMBER_RECORD_REACH], *end = space + sizeof space;
        const uint8_t *start = record_put_numbers(end, cells, layout);
        cr_assert(bytes_equal(buffer_bytes(&general),
                              (struct bytes){(const char *)start, (size_t)(end - start)}),
                  "round %d", (int)round);
    }
}

Test(core_pages, writing_behind_loses_nothing_and_stops_at_once)
{
    enum { PAGES = 20000 };
    struct page_file file = {open("t.db", O_RDWR | O_CREAT, 0600), "t.db"};
    struct write_behind behind;
    write_behind_start(&behind, &file, 0);
    uint32_t page[PAGE_BYTES_MAX / sizeof(uint32_t)] = {0};
    for (page[0] = 0; page[0] < PAGES; page[0]++)
        page_file_write(&file, page_file_claim(&file, 1), page, 1);
    write_behind_stop(&behind);
    cr_expect_not(behind.is_running);
    for (uint32_t slot = 0; slot < PAGES; slot++)
        cr_assert(pread(file.fd, page, PAGE_BYTES_MAX,
                        (off_t)(page_number(&file, slot) - 1) * PAGE_BYTES_MAX) == PAGE_BYTES_MAX &&
                  page[0] == slot);
    close(file.fd);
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
