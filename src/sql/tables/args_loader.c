/* Makes the columns of `args` from the fields of `_arg`, as the view in storage/core.sql does. */
#include "base/hash.h"
#include "sql/statement.h"
#include "sql/tables/arg_fields.h"
#include "sql/tables/args.h"

enum dictionary { FLAT_KEYS, KEYS, TEXTS, DICTIONARIES };
static const char *const dictionary_sql[] = {
    [FLAT_KEYS] = "SELECT flat_key FROM main._arg_key WHERE id = ?",
    [KEYS] = "SELECT key FROM main._arg_key WHERE id = ?",
    [TEXTS] = "SELECT text FROM main._arg_text WHERE id = ?",
};

struct loader {
    struct store *store;
    struct frame *fields;
    struct key_map known[DICTIONARIES]; /* By id: 1 more than the text's number in the frame. */
};

bool args_are_known(const struct stored *view)
{
    /* Of the SQL of `_arg` and the view, for each way in which a release has written them. */
    static const uint64_t hashes[] = {0x9029a5e6348e47fa, 0x53a35687934d8c52, 0x178a2c0be76ab4bc};
    const struct stored *table = store_find(view->store, BYTES("_arg"));
    uint64_t hash = table ? hash_bytes(view->sql, hash_bytes(table->sql, 0)) : 0;
    for (size_t i = 0; i < COUNT_OF(hashes); i++)
        if (hash == hashes[i])
            return true;
    return false;
}

static int look_up(struct loader *loader, struct frame *frame, enum dictionary dictionary,
                   int64_t set, int64_t number, struct typed_number *value)
{
    struct key_map *known = &loader->known[dictionary];
    uint64_t id = arg_first_text_id(set) + (uint64_t)number;
    struct key_slot *slot = key_map_slot(known, id);
    if (slot->number) {
        *value = (struct typed_number){slot->number - 1, SQLITE_TEXT};
        return SQLITE_OK;
    }
    sqlite3_stmt *row = connection_statement(frame->connection, dictionary_sql[dictionary]);
    if (!row)
        return sqlite3_errcode(frame->connection->db);
    sqlite3_bind_int64(row, 1, (int64_t)id);
    int code = frame_encode(frame, statement_next(row) ? cell_of_column(row, 0) : CELL_NULL, value);
    if (code == SQLITE_OK && value->type == SQLITE_TEXT)
        key_map_fill(known, slot, id, value->number + 1);
    int ending = sqlite3_reset(row);
    return code == SQLITE_OK ? ending : code;
}

static int display_real(struct frame *frame, struct cell real, struct typed_number *value)
{
    sqlite3_stmt *row = connection_statement(frame->connection, "SELECT CAST(? AS TEXT)");
    if (!row)
        return sqlite3_errcode(frame->connection->db);
    cell_bind(row, 1, real);
    int code = statement_next(row) ? frame_encode(frame, cell_of_column(row, 0), value) : SQLITE_OK;
    int ending = sqlite3_reset(row);
    return code == SQLITE_OK ? ending : code;
}

static int display_whole(struct frame *frame, enum arg_type type, int64_t whole,
                         struct typed_number *value)
{
    struct digits digits;
    return frame_encode(frame, cell_bytes(arg_display_whole(type, whole, &digits)), value);
}

/* `value` is NULL at first. */
static int make_value(struct loader *loader, struct frame *frame, enum args_column column,
                      size_t row, struct typed_number *value)
{
    const struct frame *fields = loader->fields;
    int64_t set = frame_value(fields, row, ARG_SET).number;
    int64_t typed_key = frame_value(fields, row, ARG_TYPED_KEY).number;
    enum arg_type type = typed_key & ARG_TYPE_MASK;
    struct typed_number whole = frame_value(fields, row, ARG_WHOLE);
    bool is_text = (type == ARG_STRING || type == ARG_JSON) && whole.type != SQLITE_NULL;
    switch (column) {
    case ARGS_ID:
        *value = frame_value(fields, row, ARG_POSITION);
        value->number += (int64_t)((uint64_t)set << ARG_POSITION_BITS);
        return SQLITE_OK;
    case ARGS_FLAT_KEY:
    case ARGS_KEY:
        return look_up(loader, frame, column == ARGS_KEY ? KEYS : FLAT_KEYS, set,
                       typed_key >> ARG_TYPE_BITS, value);
    case ARGS_INT_VALUE:
        *value = type <= ARG_BOOL ? whole : *value;
        return SQLITE_OK;
    case ARGS_VALUE_TYPE:
        return frame_encode(frame, cell_text(arg_type_names[type]), value);
    case ARGS_DISPLAY_VALUE:
        if (type == ARG_REAL)
            return display_real(frame, frame_cell(fields, row, ARG_REAL_VALUE), value);
        if (type <= ARG_BOOL && (type != ARG_INT || whole.type != SQLITE_NULL))
            return display_whole(frame, type, whole.type == SQLITE_NULL ? 0 : whole.number, value);
        break;
    default:
        break;
    }
    return is_text ? look_up(loader, frame, TEXTS, set, whole.number, value) : SQLITE_OK;
}

static int make_block(struct loader *loader, struct frame *frame, enum args_column column,
                      size_t block)
{
    struct typed_number values[BLOCK_ROWS];
    int code = connection_must_stop(frame->connection) ? SQLITE_INTERRUPT : SQLITE_OK;
    for (size_t i = 0; i < DICTIONARIES && code == SQLITE_OK; i++)
        code = key_map_reserve(frame->connection, &loader->known[i], BLOCK_ROWS);
    for (size_t i = 0; i < frame_block_rows(frame, block) && code == SQLITE_OK; i++) {
        values[i] = (struct typed_number){NULL_NUMBER, SQLITE_NULL};
        code = make_value(loader, frame, column, (block << BLOCK_SHIFT) + i, &values[i]);
    }
    return code == SQLITE_OK ? frame_set_values(frame, column, block, values, 1) : code;
}

static int load(void *context, struct frame *frame, uint64_t columns, size_t first, size_t end)
{
    struct loader *loader = context;
    int code = store_begin_reading(loader->store, &frame->error);
    if (code != SQLITE_OK)
        return code;
    for (size_t block = first; block < end; block++)
        for (uint64_t rest = frame_unloaded(frame, columns, block); rest && code == SQLITE_OK;
             rest &= rest - 1)
            code = make_block(loader, frame, __builtin_ctzll(rest), block);
    store_failure(loader->store, code, &frame->error);
    store_end_reading(loader->store);
    return code;
}

static void release(void *context)
{
    struct loader *loader = context;
    for (size_t i = 0; i < DICTIONARIES; i++)
        region_free(loader->fields->connection, &loader->known[i].slots);
    frame_release(loader->fields);
    sqlite3_free(loader);
}

static bool take_fields(void *fields, int64_t (*numbers)[BLOCK_ROWS], size_t count)
{
    static const int types[ARG_FIELDS] = {SQLITE_INTEGER, SQLITE_INTEGER, SQLITE_INTEGER,
                                          SQLITE_INTEGER, SQLITE_FLOAT};
    struct frame *frame = fields;
    return !connection_must_stop(frame->connection) &&
           frame_append_numbers(frame, types, numbers, count) == SQLITE_OK;
}

/* NULL if the pages hold anything unusual. */
static struct frame *read_fields(struct store *store)
{
    struct frame *fields = frame_new(store->connection, ARG_FIELDS);
    if (fields && arg_fields_scan(store, take_fields, fields))
        return fields;
    frame_release(fields);
    return NULL;
}

static int open_lazily(struct stored *view, struct frame *fields)
{
    static const struct frame_loader methods = {load, release};
    static const int same[][2] = {{ARGS_SET, ARG_SET}, {ARGS_REAL_VALUE, ARG_REAL_VALUE}};
    struct loader *loader = sqlite3_malloc64(sizeof *loader);
    if (!loader) {
        frame_release(fields);
        return SQLITE_NOMEM;
    }
    *loader = (struct loader){view->store, fields};
    int code = frame_new_lazy(fields->connection, ARGS_COLUMNS, fields->rows, &methods, loader,
                              &view->frame);
    for (size_t i = 0; i < COUNT_OF(same) && code == SQLITE_OK; i++) {
        for (size_t block = 0; block < frame_blocks(fields); block++)
            view->frame->columns[same[i][0]].blocks[block] =
                fields->columns[same[i][1]].blocks[block];
        code = frame_load(view->frame, same[i][0]);
    }
    return code;
}

int args_open(struct stored *view, char **error)
{
    if (view->frame)
        return SQLITE_OK;
    int code = store_begin_reading(view->store, error);
    if (code != SQLITE_OK)
        return code;
    struct frame *fields = read_fields(view->store);
    code = fields ? open_lazily(view, fields) : stored_open(view, error);
    store_end_reading(view->store);
    return code;
}
