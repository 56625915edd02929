/* Fills the blocks of a stored table's frame. Threads first make what they can from the pages.
 * Then the connection's own thread finds the values of new keys, and asks SQLite for the rest. */
#include "base/parallel.h"
#include "sql/statement.h"
#include "sql/tables/stored.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum { THREADS_MAX = 8, BLOCKS_PER_THREAD = 48, BLOCKS_PER_TURN = 8 };
enum { PLACES_MIN = 1 << 23, PLACES_PER_ROW = 32 };

#define UNKNOWN INT64_MAX /* Values are kept XORed with this, so that zeroed memory is unknown. */

struct loader {
    struct stored *table;
    size_t complete_blocks; /* Those that are known to have no gap. */
    struct {
        sqlite3_stmt *statement;
        struct region values; /* For MADE_OF_KEY: that of each key, by place_of(). */
    } columns[LAZY_COLUMNS_MAX];
};

struct job {
    const struct loader *loader;
    struct frame *frame;
    uint64_t columns;
    size_t first, end;
    pthread_mutex_t lock; /* For the frame's arena. */
    atomic_size_t complete_blocks;
    struct region readers[THREADS_MAX]; /* A struct btree_reader for each thread. */
};

static uint64_t fields_of(const struct stored *table, uint64_t columns)
{
    uint64_t fields = 0;
    for (; columns; columns &= columns - 1)
        fields |= table->columns.items[__builtin_ctzll(columns)].fields;
    return fields;
}

/* False if a sum overflows, which makes it a real. */
static bool add_up(const struct stored_column *column, const struct btree_reader *reader,
                   size_t count, int64_t *sums)
{
    static const int64_t zeros[BLOCK_ROWS];
    const int64_t *first = reader->numbers[column->first_term];
    uint64_t other = column->fields & ~COLUMN_BIT(column->first_term);
    const int64_t *second = other ? reader->numbers[__builtin_ctzll(other)] : zeros;
    int64_t sign = column->is_difference ? -1 : 1, constant = column->constant;
    for (size_t i = 0; i < count; i++) {
        bool is_null = MIN(first[i], second[i]) == NULL_NUMBER;
        int64_t sum = is_null ? 0 : first[i], term = is_null ? 0 : second[i] * sign;
        if (UNLIKELY(__builtin_add_overflow(sum, term, &sum) ||
                     __builtin_add_overflow(sum, constant, &sum) || sum == NULL_NUMBER))
            return false;
        sums[i] = is_null ? NULL_NUMBER : sum;
    }
    return true;
}

/* Rotated, NULL_NUMBER is 1 and any other negative key is huge. */
static size_t place_of(int64_t key)
{
    return (uint64_t)key << 1 | (uint64_t)key >> 63;
}

/* Stops at the first key that is not known, and tells where. */
static size_t look_up(const struct region *known, const int64_t *keys, size_t at, size_t count,
                      int64_t *values)
{
    const int64_t *table = known->data;
    size_t size = known->size / sizeof *table;
#pragma GCC unroll 4
    for (; at < count; at++) {
        size_t place = place_of(keys[at]);
        if (place >= size || !table[place])
            break;
        values[at] = table[place] ^ UNKNOWN;
    }
    return at;
}

/* With BLOCK_UNLOADED for a type, the block holds keys whose values have yet to be found. */
static void set_block(struct job *job, int column, size_t block, int type, const int64_t *numbers)
{
    struct frame *frame = job->frame;
    struct block packed;
    size_t count = frame_block_rows(frame, block),
           size = block_measure(&packed, type, numbers, count);
    if (size) {
        void *room = NULL;
        pthread_mutex_lock(&job->lock);
        int code = arena_take(frame->connection, &frame->arena, size, &room);
        pthread_mutex_unlock(&job->lock);
        if (code != SQLITE_OK)
            return;
        block_pack(&packed, room, numbers, count);
    }
    if (type == BLOCK_UNLOADED)
        packed.type = BLOCK_UNLOADED;
    frame->columns[column].blocks[block] = packed;
}

static void decode_block(struct job *job, struct btree_reader *reader, size_t block)
{
    const struct stored *table = job->loader->table, *base = table->base;
    uint64_t columns = frame_unloaded(job->frame, job->columns, block);
    struct field_request request = {base->root, fields_of(table, columns), base->reals, base->texts,
                                    job->frame};
    size_t count = frame_block_rows(job->frame, block);
    int64_t first = (int64_t)(block << BLOCK_SHIFT), made[BLOCK_ROWS];
    if (!columns || !btree_read(reader, &table->store->file, &request, first, count))
        return;
    if (reader->is_complete && frame_unloaded(job->frame, COLUMN_BIT(table->id), block)) {
        job->frame->columns[table->id].blocks[block] = block_sequence(first, count);
        job->complete_blocks++;
    }
    for (columns = frame_unloaded(job->frame, columns, block); columns; columns &= columns - 1) {
        int i = __builtin_ctzll(columns);
        const struct stored_column *column = &table->columns.items[i];
        const int64_t *field = reader->numbers[__builtin_ctzll(column->fields)];
        if (column->making == MADE_OF_FIELD) {
            set_block(job, i, block, column->type, field);
        } else if (column->making == MADE_OF_SUM) {
            if (add_up(column, reader, count, made))
                set_block(job, i, block, column->type, made);
        } else if (reader->is_complete) { /* A missing row has no key, not even NULL. */
            bool is_known =
                look_up(&job->loader->columns[i].values, field, 0, count, made) == count;
            set_block(job, i, block, is_known ? column->type : BLOCK_UNLOADED,
                      is_known ? made : field);
        }
    }
}

static void decode_turn(void *context, size_t turn, size_t thread)
{
    struct job *job = context;
    const size_t first = job->first + turn * BLOCKS_PER_TURN;
    for (size_t block = first; block < MIN(first + BLOCKS_PER_TURN, job->end); block++)
        decode_block(job, job->readers[thread].data, block);
}

static size_t thread_count(const struct job *job)
{
    const struct stored *table = job->loader->table;
    size_t wanted = MIN((job->end - job->first) / BLOCKS_PER_THREAD, THREADS_MAX);
    cpu_set_t cores;
    if (wanted < 2 || fields_of(table, job->columns) & table->base->texts ||
        sched_getaffinity(0, sizeof cores, &cores) != 0)
        return 1;
    return MIN(wanted, (size_t)CPU_COUNT(&cores));
}

/* Whatever fails here leaves blocks unloaded, for SQLite to load or to refuse. */
static void decode(struct loader *loader, struct frame *frame, uint64_t columns, size_t first,
                   size_t end)
{
    const struct stored *table = loader->table;
    struct connection *connection = frame->connection;
    for (int i = 0; i < frame->column_count; i++)
        if (table->is_filtered || table->columns.items[i].making == MADE_BY_SQL ||
            !table->columns.items[i].fields)
            columns &= ~COLUMN_BIT(i);
    if (!columns ||
        region_reserve(connection, &table->store->reader, sizeof(struct btree_reader)) != SQLITE_OK)
        return;
    struct job job = {loader,
                      frame,
                      columns,
                      first,
                      end,
                      PTHREAD_MUTEX_INITIALIZER,
                      .readers = {table->store->reader}};
    size_t count = 1, wanted = thread_count(&job);
    while (count < wanted &&
           region_grow(connection, &job.readers[count], sizeof(struct btree_reader)) == SQLITE_OK)
        count++;
    parallel_run(count, (end - first + BLOCKS_PER_TURN - 1) / BLOCKS_PER_TURN, decode_turn, &job);
    for (size_t i = 1; i < count; i++)
        region_free(connection, &job.readers[i]);
    loader->complete_blocks += job.complete_blocks;
    frame->has_gaps = loader->complete_blocks < frame_blocks(frame);
}

/* Sets the values of the rows that exist, among `count` from `first`. */
static int ask_sqlite(struct loader *loader, struct frame *frame, int column, size_t first,
                      size_t count, struct typed_number *values)
{
    const struct stored *table = loader->table;
    sqlite3_stmt **row = &loader->columns[column].statement;
    int code = SQLITE_OK;
    if (!*row) {
        char *sql =
            sqlite3_mprintf("SELECT id - ?1, \"%w\" FROM main.\"%w\" WHERE id BETWEEN ?1 AND ?2",
                            table->columns.items[column].name.data, table->name.data);
        code = sql ? sqlite3_prepare_v2(frame->connection->db, sql, -1, row, NULL) : SQLITE_NOMEM;
        sqlite3_free(sql);
        if (code != SQLITE_OK)
            return store_failure(table->store, code, &frame->error);
    }
    for (size_t i = 0; i < count; i++)
        values[i] = (struct typed_number){NULL_NUMBER, SQLITE_NULL};
    sqlite3_bind_int64(*row, 1, (int64_t)first);
    sqlite3_bind_int64(*row, 2, (int64_t)(first + count - 1));
    while (code == SQLITE_OK && statement_next(*row)) {
        size_t at = (size_t)sqlite3_column_int64(*row, 0);
        code =
            at < count ? frame_encode(frame, cell_of_column(*row, 1), &values[at]) : SQLITE_CORRUPT;
    }
    int ending = store_failure(table->store, sqlite3_reset(*row), &frame->error);
    return code == SQLITE_OK ? ending : code;
}

static int find_value(struct loader *loader, struct frame *frame, int column, size_t row,
                      int64_t key, struct typed_number *value)
{
    const struct stored_column *made = &loader->table->columns.items[column];
    int code = made->lookup ? stored_open(made->lookup, &frame->error) : SQLITE_OK;
    if (code != SQLITE_OK)
        return code;
    struct frame *lookup = made->lookup ? made->lookup->frame : NULL;
    if (!lookup || !lookup->loader)
        return ask_sqlite(loader, frame, column, row, 1, value);
    if ((uint64_t)key >= lookup->rows)
        return frame_encode(frame, CELL_NULL, value);
    if ((code = frame_reach(lookup, (size_t)key, made->lookup_column)) == SQLITE_OK)
        return frame_encode(frame, frame_cell(lookup, (size_t)key, made->lookup_column), value);
    frame->error = frame_take_error(lookup);
    return code;
}

/* Replaces a block's keys by their values. It leaves the block unloaded if one is unusual. */
static int translate_keys(struct loader *loader, struct frame *frame, int column, size_t block)
{
    struct region *known = &loader->columns[column].values;
    int type = loader->table->columns.items[column].type;
    int64_t keys[BLOCK_ROWS], values[BLOCK_ROWS];
    size_t count = frame_block_rows(frame, block);
    for (size_t i = 0; i < count; i++)
        keys[i] = block_number(&frame->columns[column].blocks[block], i);
    for (size_t at = 0; (at = look_up(known, keys, at, count, values)) < count;) {
        size_t place = place_of(keys[at]);
        if (place > PLACES_MIN + frame->rows * PLACES_PER_ROW)
            return SQLITE_OK;
        struct typed_number value = {0};
        int code = region_reserve(frame->connection, known, (place + 1) * sizeof(int64_t));
        if (code == SQLITE_OK)
            code = find_value(loader, frame, column, (block << BLOCK_SHIFT) + at, keys[at], &value);
        if (code != SQLITE_OK || value.number == UNKNOWN ||
            value.type != (value.number == NULL_NUMBER ? SQLITE_NULL : type))
            return code;
        ((int64_t *)known->data)[place] = value.number ^ UNKNOWN;
    }
    return frame_set_numbers(frame, column, block, type, values);
}

static int finish_block(struct loader *loader, struct frame *frame, int column, size_t block)
{
    const struct block *made = &frame->columns[column].blocks[block];
    int code = made->data ? translate_keys(loader, frame, column, block) : SQLITE_OK;
    if (code != SQLITE_OK || made->type != BLOCK_UNLOADED)
        return code;
    if (connection_must_stop(frame->connection))
        return SQLITE_INTERRUPT;
    struct typed_number values[BLOCK_ROWS];
    code = ask_sqlite(loader, frame, column, block << BLOCK_SHIFT, frame_block_rows(frame, block),
                      values);
    return code == SQLITE_OK ? frame_set_values(frame, column, block, values, 1) : code;
}

static int load(void *context, struct frame *frame, uint64_t columns, size_t first, size_t end)
{
    struct loader *loader = context;
    int code = store_begin_reading(loader->table->store, &frame->error);
    if (code != SQLITE_OK)
        return code;
    decode(loader, frame, columns, first, end);
    for (size_t block = first; block < end && code == SQLITE_OK; block++)
        for (uint64_t rest = frame_unloaded(frame, columns, block); rest && code == SQLITE_OK;
             rest &= rest - 1)
            code = finish_block(loader, frame, __builtin_ctzll(rest), block);
    store_end_reading(loader->table->store);
    return code;
}

static void release(void *context)
{
    struct loader *loader = context;
    for (size_t i = 0; i < COUNT_OF(loader->columns); i++) {
        sqlite3_finalize(loader->columns[i].statement);
        region_free(loader->table->store->connection, &loader->columns[i].values);
    }
    sqlite3_free(loader);
}

static int open_lazily(struct stored *table, size_t rows)
{
    static const struct frame_loader methods = {load, release};
    struct loader *loader = sqlite3_malloc64(sizeof *loader);
    if (!loader)
        return SQLITE_NOMEM;
    *loader = (struct loader){table};
    int code = frame_new_lazy(table->store->connection, (int)table->columns.count, rows, &methods,
                              loader, &table->frame);
    if (code != SQLITE_OK)
        return code;
    table->frame->has_gaps = true;
    table->frame->presence = table->id;
    for (int i = 0; i < table->frame->column_count; i++)
        if (stored_column_is_id(&table->columns.items[i]))
            table->frame->columns[i].facts =
                (struct column_facts){TYPE_BIT(SQLITE_INTEGER), 0, (int64_t)rows - 1, true, true};
    return SQLITE_OK;
}

static int prepare_about(const struct stored *table, const char *format, sqlite3_stmt **statement)
{
    char *sql = sqlite3_mprintf(format, table->name.data, table->name.data);
    int code = sql ? sqlite3_prepare_v2(table->store->connection->db, sql, -1, statement, NULL)
                   : SQLITE_NOMEM;
    sqlite3_free(sql);
    return code;
}

static int open_whole(struct stored *table)
{
    sqlite3_stmt *rows = NULL;
    struct frame *frame = frame_new(table->store->connection, (int)table->columns.count);
    int code = frame ? prepare_about(table, "SELECT * FROM main.\"%w\"", &rows) : SQLITE_NOMEM;
    if (code == SQLITE_OK && (code = frame_append_rows(frame, rows)) == SQLITE_OK)
        code = frame_seal(frame);
    sqlite3_finalize(rows);
    if (code == SQLITE_OK)
        table->frame = frame;
    else
        frame_release(frame);
    return code;
}

/* One more than the greatest id. Ids that are negative or far apart give -1. */
static int count_rows(const struct stored *table, int64_t *rows)
{
    sqlite3_stmt *row = NULL;
    int code = prepare_about(table->base,
                             "SELECT (SELECT min(id) FROM main.\"%w\"), "
                             "ifnull((SELECT max(id) FROM main.\"%w\"), -1)",
                             &row);
    if (statement_next(row) && sqlite3_column_int64(row, 0) >= 0 &&
        sqlite3_column_int64(row, 1) < MIN(table->store->file.size, (int64_t)FRAME_ROWS_MAX))
        *rows = sqlite3_column_int64(row, 1) + 1;
    return code == SQLITE_OK ? sqlite3_finalize(row) : code;
}

int stored_open(struct stored *table, char **error)
{
    if (table->frame)
        return SQLITE_OK;
    int code = stored_describe(table, error);
    if (code != SQLITE_OK || (code = store_begin_reading(table->store, error)) != SQLITE_OK)
        return code;
    int64_t rows = -1;
    if (table->id >= 0 && table->columns.count <= LAZY_COLUMNS_MAX)
        code = count_rows(table, &rows);
    if (code == SQLITE_OK)
        code = rows < 0 ? open_whole(table) : open_lazily(table, (size_t)rows);
    store_failure(table->store, code, error);
    store_end_reading(table->store);
    return code;
}
