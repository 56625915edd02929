#include "export/scan_args.h"

#include "sql/statement.h"
#include "sql/tables/arg_fields.h"
#include "sql/tables/args.h"

enum { NUMBERS_MAX = 1 << 22, DISPLAYS = 1 << 12 };

/* The text of an id, in one column. */
struct text {
    size_t start, size;
    bool exists;
    uint32_t index; /* One more than in the row group, or 0 if it is not there yet. */
};

struct display {
    int64_t bits;
    uint32_t type, index; /* The second is as for a text. */
};

struct args_scan {
    struct scan *scan;
    struct connection *connection;
    bool has_block;
    uint64_t first_id; /* Of the block of sets whose texts these are. */
    struct buffer bytes;
    VEC(struct text) texts[ARGS_COLUMNS]; /* By number, for the columns that look one up. */
    uint32_t type_indexes[ARG_TYPE_COUNT];
    struct display displays[DISPLAYS]; /* By hash. */
};

/* The statement's columns are a number and the texts of two columns. */
static bool load_texts(struct args_scan *args, const char *sql, const enum args_column columns[2])
{
    sqlite3_stmt *row = connection_statement(args->connection, sql);
    if (!row)
        return false;
    sqlite3_bind_int64(row, 1, (int64_t)args->first_id);
    args->texts[columns[0]].count = args->texts[columns[1]].count = 0;
    bool is_usual = true;
    while (is_usual && statement_next(row)) {
        int64_t number = sqlite3_column_int64(row, 0);
        struct text text = {0};
        is_usual = number < NUMBERS_MAX;
        for (int i = 0; i < 2 && is_usual; i++) {
            if (i + 1 < sqlite3_column_count(row)) {
                struct cell cell = cell_of_column(row, i + 1);
                if (!(is_usual = cell.type == SQLITE_TEXT))
                    break;
                text = (struct text){args->bytes.count, cell.text.size, true};
                buffer_append(&args->bytes, cell.text);
            }
            *VEC_AT(&args->texts[columns[i]], number) = text;
        }
    }
    return sqlite3_reset(row) == SQLITE_OK && is_usual;
}

#define OF_BLOCK " WHERE id BETWEEN ?1 AND ?1 + 0xffffffff"

static bool reach_block(struct args_scan *args, int64_t set)
{
    if (LIKELY(args->has_block && args->first_id == arg_first_text_id(set)))
        return true;
    args->first_id = arg_first_text_id(set);
    args->bytes.count = 0;
    return args->has_block =
               load_texts(args, "SELECT id - ?1, flat_key, key FROM main._arg_key" OF_BLOCK,
                          (enum args_column[]){ARGS_FLAT_KEY, ARGS_KEY}) &&
               load_texts(args, "SELECT id - ?1, text FROM main._arg_text" OF_BLOCK,
                          (enum args_column[]){ARGS_STRING_VALUE, ARGS_DISPLAY_VALUE});
}

static ALWAYS_INLINE void put(const struct args_scan *args, enum args_column to, int64_t number)
{
    struct parquet_column *column = &args->scan->rows->columns[to + 1];
    VEC_PUSH(&column->levels, number != NULL_NUMBER);
    if (number != NULL_NUMBER)
        VEC_PUSH(&column->values, number);
}

static uint32_t index_of(const struct args_scan *args, enum args_column to, struct bytes text)
{
    return (uint32_t)parquet_rows_index(args->scan->rows, to + 1, text) + 1;
}

static bool has_text(const struct args_scan *args, enum args_column to, int64_t number)
{
    return (uint64_t)number < args->texts[to].count && args->texts[to].items[number].exists;
}

static ALWAYS_INLINE void put_text(struct args_scan *args, enum args_column to, int64_t number)
{
    struct text *text = &args->texts[to].items[number];
    if (!text->index)
        text->index =
            index_of(args, to, (struct bytes){args->bytes.items + text->start, text->size});
    put(args, to, text->index - 1);
}

/* Gives 0 if SQLite fails. */
static uint32_t index_of_real(const struct args_scan *args, int64_t bits)
{
    sqlite3_stmt *row = connection_statement(args->connection, "SELECT CAST(? AS TEXT)");
    if (!row)
        return 0;
    cell_bind(row, 1, (struct cell){SQLITE_FLOAT, .integer = bits});
    uint32_t index =
        statement_next(row) ? index_of(args, ARGS_DISPLAY_VALUE, column_bytes(row, 0)) : 0;
    sqlite3_reset(row);
    return index;
}

static uint32_t index_of_display(struct args_scan *args, enum arg_type type, int64_t bits)
{
    struct display *display = &args->displays[hash_number((uint64_t)bits + type) % DISPLAYS];
    struct digits digits;
    if (!display->index || display->bits != bits || display->type != type)
        *display =
            (struct display){bits, type,
                             type == ARG_REAL ? index_of_real(args, bits)
                                              : index_of(args, ARGS_DISPLAY_VALUE,
                                                         arg_display_whole(type, bits, &digits))};
    return display->index;
}

/* It adds all of the row, or nothing. */
static bool add_row(struct args_scan *args, int64_t (*numbers)[BLOCK_ROWS], size_t row)
{
    int64_t set = numbers[ARG_SET][row], key = numbers[ARG_TYPED_KEY][row] >> ARG_TYPE_BITS;
    int64_t whole = numbers[ARG_WHOLE][row], real = numbers[ARG_REAL_VALUE][row], id = 0;
    enum arg_type type = numbers[ARG_TYPED_KEY][row] & ARG_TYPE_MASK;
    bool is_text = type == ARG_STRING || type == ARG_JSON;
    int64_t value = type == ARG_NULL ? NULL_NUMBER : type == ARG_REAL ? real : whole;
    uint32_t display = 0;
    if (__builtin_mul_overflow(set, 1 << ARG_POSITION_BITS, &id) ||
        __builtin_add_overflow(id, numbers[ARG_POSITION][row], &id) || id == NULL_NUMBER ||
        !reach_block(args, set) || !has_text(args, ARGS_KEY, key) ||
        (value == NULL_NUMBER ? type <= ARG_BOOL
         : is_text            ? !has_text(args, ARGS_STRING_VALUE, value)
                              : !(display = index_of_display(args, type, value))))
        return false;
    if (!args->type_indexes[type])
        args->type_indexes[type] = index_of(args, ARGS_VALUE_TYPE, bytes_of(arg_type_names[type]));
    put(args, ARGS_ID, id);
    put(args, ARGS_SET, set);
    put_text(args, ARGS_FLAT_KEY, key);
    put_text(args, ARGS_KEY, key);
    put(args, ARGS_INT_VALUE, type <= ARG_BOOL ? whole : NULL_NUMBER);
    put(args, ARGS_REAL_VALUE, real);
    put(args, ARGS_VALUE_TYPE, args->type_indexes[type] - 1);
    if (is_text && value != NULL_NUMBER) {
        put_text(args, ARGS_STRING_VALUE, value);
        put_text(args, ARGS_DISPLAY_VALUE, value);
    } else {
        put(args, ARGS_STRING_VALUE, NULL_NUMBER);
        put(args, ARGS_DISPLAY_VALUE, display ? (int64_t)display - 1 : NULL_NUMBER);
    }
    return true;
}

static void forget_indexes(struct args_scan *args)
{
    for (size_t i = 0; i < ARGS_COLUMNS; i++)
        VEC_FOR_EACH (text, &args->texts[i])
            text->index = 0;
    memset(args->type_indexes, 0, sizeof args->type_indexes);
    memset(args->displays, 0, sizeof args->displays);
}

static bool take_rows(void *context, int64_t (*numbers)[BLOCK_ROWS], size_t count)
{
    struct args_scan *args = context;
    size_t added = 0;
    while (added < count && add_row(args, numbers, added))
        added++;
    if (scan_end_rows(args->scan, added))
        forget_indexes(args);
    return added == count;
}

bool scan_args(struct scan *scan, struct store *store)
{
    struct args_scan args = {scan, store->connection};
    char *why = NULL;
    bool is_reading = store_begin_reading(store, &why) == SQLITE_OK;
    bool is_whole = is_reading && arg_fields_scan(store, take_rows, &args);
    if (is_reading)
        store_end_reading(store);
    sqlite3_free(why);
    for (size_t i = 0; i < ARGS_COLUMNS; i++)
        VEC_FREE(&args.texts[i]);
    VEC_FREE(&args.bytes);
    return is_whole;
}
