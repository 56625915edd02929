/* The reader that these use shares the writer's idea of the format. The bytes that are spelled out
 * here were worked out from the specification, and .ci/parquet asks other programs. */
#include "parquet/writer.h"
#include "parquet/encodings.h"
#include "parquet/fixtures.h"
#include "parquet/reader.h"
#include "parquet/thrift.h"

#include <endian.h>
#include <math.h>

TestSuite(parquet_writer, .init = enter_test_folder);

#define expect_bytes(buffer, literal) cr_expect(bytes_equal(buffer_bytes(buffer), BYTES(literal)))

Test(parquet_writer, thrift_is_compact)
{
    struct buffer out = {0};
    struct thrift_writer writer = {&out};
    thrift_i32(&writer, 1, -2);
    thrift_list(&writer, 2, THRIFT_BINARY, 1);
    thrift_binary(&writer, THRIFT_ITEM, BYTES("ab"));
    thrift_begin(&writer, 5);
    thrift_bool(&writer, 7, true);
    thrift_end(&writer);
    thrift_i64(&writer, 6, 150);
    thrift_list(&writer, 7, THRIFT_STRUCT, 15);
    expect_bytes(&out, "\x15\x03"
                       "\x19\x18\x02"
                       "ab"
                       "\x3c\x71\x00"
                       "\x16\xac\x02"
                       "\x19\xfc\x0f");
}

Test(parquet_writer, encodings_are_the_specifications)
{
    struct buffer deltas = {0}, indexes = {0}, levels = {0};
    encode_deltas(&deltas, (const int64_t[]){1, 2, 3, 4, 5}, 5);
    expect_bytes(&deltas, "\x80\x01\x04\x05\x02\x02\0\0\0\0");
    encode_indexes(&indexes, (const int64_t[]){12, 10, 11}, 3, 10, 3);
    expect_bytes(&indexes, "\x08\x03\x02\x00\x01\0\0\0\0\0");
    encode_levels(&levels, (const uint8_t[]){1, 0, 0, 1, 0, 0, 0, 0, 1}, 9, 3);
    expect_bytes(&levels, "\x03\0\0\0\x05\x09\x01");
}

enum { SHAPES = 8 };

static int64_t random_integer(uint64_t *seed, int shape, int64_t last)
{
    static const int64_t edges[] = {INT64_MIN, INT64_MAX, 0, -1, INT64_MIN + 1, 256, -256};
    uint64_t bits = random_next(seed);
    const uint64_t choices[SHAPES] = {
        7,
        (uint64_t)last + 1,
        (uint64_t)last + (bits >> (bits % 64)) / 4096,
        (uint64_t)last + bits % 1000 - 500,
        bits % 5 + INT64_MAX - 4,
        bits % 300 * 0x123456789,
        (uint64_t)edges[bits % COUNT_OF(edges)],
        bits,
    };
    return (int64_t)choices[shape];
}

static struct cell random_cell(uint64_t *seed, int type, int shape, int64_t *last)
{
    static const double reals[] = {0.0, -0.0, INFINITY, -INFINITY, 5e-324, 0.1};
    uint64_t number = (uint64_t)(*last = random_integer(seed, shape, *last));
    if (type == SQLITE_INTEGER)
        return cell_integer(*last);
    if (type == SQLITE_FLOAT)
        return cell_real(shape % 2 ? (double)*last / 3 : reals[number % COUNT_OF(reals)]);
    struct buffer text = {0};
    for (uint64_t i = 0; i < number % 5 * (number % 23); i++)
        buffer_append(&text, (number >> i % 60) % 3 ? BYTES("é") : BYTES("a\0"));
    if (number % 7)
        buffer_printf(&text, "%llx", (unsigned long long)number);
    return (struct cell){type, .text = buffer_bytes(&text)};
}

static bool are_identical(struct cell a, struct cell b)
{
    return a.type == b.type && (cell_has_text(a) ? bytes_equal(a.text, b.text)
                                                 : a.type == SQLITE_NULL || a.integer == b.integer);
}

static int compare(struct cell a, struct cell b)
{
    if (!cell_has_text(a))
        return a.type == SQLITE_FLOAT ? COMPARE(a.real, b.real) : COMPARE(a.integer, b.integer);
    int order = memcmp(a.text.data, b.text.data, MIN(a.text.size, b.text.size));
    return order ? order : COMPARE(a.text.size, b.text.size);
}

static struct cell cell_of_bound(const struct bound *bound, int type)
{
    if (type_has_text(type))
        return (struct cell){type, .text = {bound->bytes, bound->size}};
    uint64_t bits;
    memcpy(&bits, bound->bytes, sizeof bits);
    return (struct cell){type, .integer = (int64_t)le64toh(bits)};
}

/* A reader skips a row group by these, so one that is too tight loses rows. */
static bool statistics_hold(const struct chunk *chunk, const struct cell *cells, size_t stride)
{
    int64_t nulls = 0;
    bool has_least = !chunk->least.is_exact, has_most = !chunk->most.is_exact;
    for (int64_t row = 0; row < chunk->rows; row++, cells += stride) {
        nulls += cells->type == SQLITE_NULL;
        if (cells->type == SQLITE_NULL || !chunk->has_bounds)
            continue;
        int above = compare(*cells, cell_of_bound(&chunk->least, cells->type));
        int below = compare(cell_of_bound(&chunk->most, cells->type), *cells);
        if (above < 0 || below < 0)
            return false;
        has_least |= above == 0;
        has_most |= below == 0;
    }
    return nulls == chunk->nulls && (!chunk->has_bounds || (has_least && has_most));
}

struct table {
    VEC(struct cell) cells;
    unsigned encodings; /* A bit for each that was chosen. */
};

static void add_random_group(uint64_t *seed, struct parquet_writer *writer, FILE *out,
                             struct table *table, size_t count)
{
    size_t width = writer->schema.count, first = table->cells.count;
    struct parquet_rows rows = parquet_rows_new(writer->schema);
    table->cells.count += count * width;
    VEC_RESERVE(&table->cells, table->cells.count);
    bool is_added = true;
    for (size_t column = 0; column < width; column++) {
        int shape = (int)(random_next(seed) % SHAPES);
        uint64_t null_share = (const uint64_t[]){0, 0, 1, 50, 99, 100}[random_next(seed) % 6];
        int64_t last = (int64_t)random_next(seed) >> random_next(seed) % 64;
        for (size_t row = 0; row < count; row++) {
            struct cell *cell = &table->cells.items[first + row * width + column];
            *cell = random_next(seed) % 100 < null_share
                        ? CELL_NULL
                        : random_cell(seed, writer->schema.fields[column].type, shape, &last);
            is_added &= parquet_rows_add(&rows, column, *cell);
        }
    }
    cr_assert(is_added);
    struct parquet_group group = {0};
    parquet_group_encode(&group, &rows);
    parquet_write_group(writer, out, &group);
    for (size_t column = 0; column < width; column++) {
        cr_assert(statistics_hold(&group.chunks.items[column], &table->cells.items[first + column],
                                  width));
        table->encodings |= 1U << group.chunks.items[column].encoding;
    }
    parquet_group_free(&group);
}

static struct table write_random_file(uint64_t seed, size_t rows_max)
{
    static const size_t edges[] = {1, 2, 8, 9, 33, 128, 129, 130, 257};
    static const int types[] = {SQLITE_INTEGER, SQLITE_INTEGER, SQLITE_INTEGER,
                                SQLITE_FLOAT,   SQLITE_TEXT,    SQLITE_BLOB};
    struct parquet_field fields[20];
    struct parquet_writer writer = {{fields, 1 + random_next(&seed) % COUNT_OF(fields)}};
    for (size_t i = 0; i < writer.schema.count; i++)
        fields[i] = (struct parquet_field){"a", types[random_next(&seed) % COUNT_OF(types)]};
    struct table table = {0};
    FILE *out = fopen("t.parquet", "w");
    for (uint64_t groups = random_next(&seed) % 4; groups; groups--)
        add_random_group(&seed, &writer, out, &table,
                         random_next(&seed) % 2 ? edges[random_next(&seed) % COUNT_OF(edges)]
                                                : 1 + random_next(&seed) % rows_max);
    parquet_write_end(&writer, out);
    fclose(out);
    parquet_writer_free(&writer);
    return table;
}

/* False if the file is refused. It must not give other rows. */
static bool read_back(const struct table *table)
{
    struct error error;
    struct parquet_reader *reader = parquet_reader_open("t.parquet", &error);
    size_t at = 0, differences = 0;
    for (const struct cell *row; reader && (row = parquet_read_row(reader));)
        for (size_t i = 0; i < parquet_reader_schema(reader).count; i++, at++)
            differences +=
                at >= table->cells.count || !are_identical(row[i], table->cells.items[at]);
    return reader && parquet_reader_check(reader, &error) && at == table->cells.count &&
           !differences;
}

Test(parquet_writer, any_table_reads_back_within_its_statistics)
{
    unsigned encodings = 0;
    for (uint64_t seed = 1; seed <= 100; seed++) {
        pool_begin(SIZE_MAX / 2, ".");
        struct table table = write_random_file(seed, 2500);
        cr_assert(read_back(&table), "seed %d", (int)seed);
        encodings |= table.encodings;
        pool_end();
    }
    cr_expect_eq(encodings,
                 1U << ENCODING_PLAIN | 1U << ENCODING_DELTAS | 1U << ENCODING_DICTIONARY);
}

Test(parquet_writer, the_reader_survives_any_damage_and_refuses_a_cut_file)
{
    for (uint64_t seed = 1; seed <= 20; seed++) {
        pool_begin(SIZE_MAX / 2, ".");
        struct table table = write_random_file(seed, 40);
        struct bytes whole = read_file("t.parquet");
        for (uint64_t round = 0, state = seed; round < 30; round++) {
            char *copy = (char *)pool_copy(whole).data;
            copy[random_next(&state) % whole.size] ^= (char)(1 << random_next(&state) % 8);
            write_file("t.parquet", (struct bytes){copy, whole.size});
            read_back(&table);
        }
        write_file("t.parquet", bytes_head(whole, whole.size * seed / 21));
        cr_expect_not(read_back(&table));
        pool_end();
    }
}

Test(parquet_writer, a_dictionary_of_over_65536_texts_reads_back)
{
    struct parquet_writer writer = {{&(struct parquet_field){"a", SQLITE_TEXT}, 1}};
    struct parquet_rows rows = parquet_rows_new(writer.schema);
    struct table table = {0};
    for (int i = 0; i < 70001; i++) {
        struct buffer text = {0};
        buffer_printf(&text, "%d", i);
        VEC_PUSH(&table.cells, cell_text(text.items));
        parquet_rows_add(&rows, 0, cell_text(text.items));
    }
    struct parquet_group group = {0};
    FILE *out = fopen("t.parquet", "w");
    parquet_group_encode(&group, &rows);
    parquet_write_group(&writer, out, &group);
    parquet_write_end(&writer, out);
    fclose(out);
    cr_expect(read_back(&table));
    parquet_group_free(&group);
    parquet_writer_free(&writer);
}

Test(parquet_writer, a_column_takes_only_what_it_holds_exactly)
{
    enum { INTEGER, REAL, TEXT };
    static const struct parquet_field fields[] = {
        {"i", SQLITE_INTEGER}, {"r", SQLITE_FLOAT}, {"t", SQLITE_TEXT}};
    struct parquet_rows rows = parquet_rows_new((struct parquet_schema){fields, 3});
    cr_expect(parquet_rows_add(&rows, INTEGER, cell_real(-0x1p63)));
    cr_expect_not(parquet_rows_add(&rows, INTEGER, cell_real(0x1p63)));
    cr_expect_not(parquet_rows_add(&rows, INTEGER, cell_real(1.5)));
    cr_expect_not(parquet_rows_add(&rows, INTEGER, cell_text("1")));
    cr_expect(parquet_rows_add(&rows, REAL, cell_integer(INT64_C(1) << 53)));
    cr_expect_not(parquet_rows_add(&rows, REAL, cell_integer((INT64_C(1) << 53) + 1)));
    cr_expect_not(parquet_rows_add(&rows, REAL, cell_integer(INT64_MAX)));
    cr_expect_not(parquet_rows_add(&rows, TEXT, cell_integer(1)));
    cr_expect_not(parquet_rows_add(&rows, TEXT, (struct cell){SQLITE_BLOB, .text = BYTES("a")}));
    cr_expect(parquet_rows_add(&rows, TEXT, cell_bytes(BYTES("a\xff\0\xfe"))));
    cr_expect(bytes_equal(parquet_column_text(&rows.columns[TEXT], 0), BYTES("a\uFFFD\0\uFFFD")));
    cr_expect_eq(rows.mended, 1);
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        cr_expect_eq(rows.columns[i].levels.count, 1);
}
