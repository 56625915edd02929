#include "sql/frame/frame_table.h"

#include "sql/frame/plan.h"

struct module {
    struct connection *connection;
    const struct frame_source *source;
    frame_table_creator *create;
    void *context;
    size_t users; /* SQLite and each table. SQLite 3.40 lets go before it disconnects the last. */
};

struct table {
    sqlite3_vtab base;
    struct module *module;
    void *context;
    struct planner planner;
    struct cursor *newest; /* Or NULL, if that has been closed. */
    struct cursor *spare;  /* A closed cursor, kept for its memory. */
};

struct argument {
    sqlite3_value *value; /* NULL if it was left out. */
    struct frame *frame;  /* What it points to. Holding on to it keeps its address its own. */
    bool is_pointer;
};

struct cursor {
    sqlite3_vtab_cursor base;
    struct search search;
    struct frame *frame;
    int column_count;            /* Those that both the frame and the table have. */
    bool is_partial;             /* The frame has only the rows of one key. */
    struct argument arguments[]; /* Those that the frame was computed from. */
};

static struct table *table_of(const struct cursor *cursor)
{
    return (struct table *)cursor->base.pVtab;
}

static void free_cursor(const struct table *table, struct cursor *cursor)
{
    if (cursor)
        search_free(&cursor->search, table->module->connection);
    sqlite3_free(cursor);
}

static void leave_module(struct module *module)
{
    if (--module->users == 0)
        sqlite3_free(module);
}

static int disconnect(sqlite3_vtab *base)
{
    struct table *table = (struct table *)base;
    if (table->module->create && table->module->source->release)
        table->module->source->release(table->context);
    free_cursor(table, table->spare);
    LIST_FREE(&table->planner.plans);
    sqlite3_free(table->planner.columns);
    leave_module(table->module);
    sqlite3_free(table);
    return SQLITE_OK;
}

static int declare(sqlite3 *db, struct planner *planner, char **error)
{
    planner->columns =
        sqlite3_malloc64((size_t)(planner->shape.column_count + 1) * sizeof *planner->columns);
    if (!planner->columns)
        return SQLITE_NOMEM;
    declaration_read(&planner->shape, planner->columns);
    return declaration_send(db, &planner->shape, planner->columns, error);
}

static int connect(sqlite3 *db, void *data, int count, const char *const *words,
                   sqlite3_vtab **made, char **error)
{
    struct module *module = data;
    struct table *table = sqlite3_malloc64(sizeof *table);
    if (!table)
        return SQLITE_NOMEM;
    *table = (struct table){{0}, module, module->context, {module->source->shape}};
    int code = module->create ? module->create(module->connection, count - 3, words + 3,
                                               &table->context, error)
                              : SQLITE_OK;
    if (code != SQLITE_OK) {
        sqlite3_free(table);
        return code;
    }
    module->users++;
    if (module->source->describe)
        code = module->source->describe(table->context, &table->planner.shape, error);
    if (code == SQLITE_OK)
        code = declare(db, &table->planner, error);
    if (code == SQLITE_OK)
        *made = &table->base;
    else
        disconnect(&table->base);
    return code;
}

static int choose_plan(sqlite3_vtab *base, sqlite3_index_info *info)
{
    return planner_choose(&((struct table *)base)->planner, info, &base->zErrMsg);
}

static size_t arguments_size(const struct table *table)
{
    return (size_t)table->planner.shape.argument_count * sizeof(struct argument);
}

static int open_cursor(sqlite3_vtab *base, sqlite3_vtab_cursor **made)
{
    struct table *table = (struct table *)base;
    struct cursor *cursor = table->spare;
    if (!cursor) {
        size_t size = sizeof *cursor + arguments_size(table);
        if (!(cursor = sqlite3_malloc64(size)))
            return SQLITE_NOMEM;
        memset(cursor, 0, size);
    }
    table->spare = NULL;
    table->newest = cursor;
    *made = &cursor->base;
    return SQLITE_OK;
}

static void forget_rows(struct cursor *cursor)
{
    for (int i = 0; i < table_of(cursor)->planner.shape.argument_count; i++) {
        sqlite3_value_free(cursor->arguments[i].value);
        frame_release(cursor->arguments[i].frame);
        cursor->arguments[i] = (struct argument){0};
    }
    frame_release(cursor->frame);
    cursor->frame = NULL;
    cursor->is_partial = false;
}

/* Each run of a correlated subquery opens a cursor and then closes the last run's. The new one
 * inherits the rows, and so their indexes. */
static int close_cursor(sqlite3_vtab_cursor *base)
{
    struct cursor *cursor = (struct cursor *)base;
    struct table *table = table_of(cursor);
    struct cursor *heir = table->newest;
    table->newest = NULL;
    if (heir && heir != cursor && !heir->frame && !cursor->is_partial) {
        heir->frame = cursor->frame;
        cursor->frame = NULL;
        memcpy(heir->arguments, cursor->arguments, arguments_size(table));
        memset(cursor->arguments, 0, arguments_size(table));
    }
    forget_rows(cursor);
    free_cursor(table, table->spare);
    table->spare = cursor;
    return SQLITE_OK;
}

static bool is_same_argument(struct argument kept, sqlite3_value *value)
{
    if (!kept.value || !value)
        return !kept.value && !value;
    struct cell old = cell_of_value(kept.value), new = cell_of_value(value);
    if (old.type != new.type)
        return false;
    if (new.type == SQLITE_NULL) /* A pointer reads as NULL, but has a subtype. */
        return kept.frame ? kept.frame == sqlite3_value_pointer(value, FRAME_POINTER)
                          : !kept.is_pointer && !sqlite3_value_subtype(value);
    return cell_has_text(new) ? bytes_equal(old.text, new.text) : old.integer == new.integer;
}

static bool has_rows_for(const struct cursor *cursor, sqlite3_value **values, int count)
{
    for (int i = 0; cursor->frame && i < table_of(cursor)->planner.shape.argument_count; i++)
        if (!is_same_argument(cursor->arguments[i], i < count ? values[i] : NULL))
            return false;
    return cursor->frame;
}

static int keep_arguments(struct cursor *cursor, sqlite3_value **values, int count)
{
    for (int i = 0; i < count; i++) {
        struct frame *frame = sqlite3_value_pointer(values[i], FRAME_POINTER);
        cursor->arguments[i] =
            (struct argument){sqlite3_value_dup(values[i]), frame ? frame_retain(frame) : NULL,
                              sqlite3_value_subtype(values[i]) != 0};
        if (!cursor->arguments[i].value)
            return SQLITE_NOMEM;
    }
    return SQLITE_OK;
}

static int compute_rows(struct cursor *cursor, sqlite3_value **values, int count, char **error)
{
    struct table *table = table_of(cursor);
    const struct module *module = table->module;
    forget_rows(cursor);
    table->newest = NULL; /* The source may read this table itself. */
    LIST(sqlite3_value *) all = {0};
    int code = keep_arguments(cursor, values, count);
    for (int i = 0; count < table->planner.shape.argument_count &&
                    i < table->planner.shape.argument_count && code == SQLITE_OK;
         i++)
        code = LIST_PUSH(&all, i < count ? values[i] : NULL) ? SQLITE_OK : SQLITE_NOMEM;
    struct frame *frame = NULL;
    if (code == SQLITE_OK)
        code = module->source->compute(module->connection, table->context,
                                       all.count ? all.items : values, &frame, error);
    LIST_FREE(&all);
    cursor->frame = frame;
    if (code == SQLITE_OK)
        code = frame_seal(frame);
    if (code != SQLITE_OK)
        forget_rows(cursor);
    else if (!table->planner.shape.argument_count)
        table->planner.shape.rows = frame->rows + 1;
    return code;
}

static int find_rows(struct cursor *cursor, sqlite3_value **values, int count, int key_term,
                     char **error)
{
    const struct table *table = table_of(cursor);
    const struct module *module = table->module;
    if (cursor->is_partial)
        forget_rows(cursor);
    if (has_rows_for(cursor, values, count))
        return SQLITE_OK;
    if (key_term >= 0) {
        int code = module->source->seek(module->connection, table->context,
                                        values[count + key_term], &cursor->frame, error);
        cursor->is_partial = cursor->frame;
        if (code != SQLITE_OK || cursor->is_partial)
            return code == SQLITE_OK ? frame_seal(cursor->frame) : code;
    }
    return compute_rows(cursor, values, count, error);
}

/* Takes over `error`, which may be NULL. */
static COLD int report(const struct cursor *cursor, int code, char *error)
{
    struct table *table = table_of(cursor);
    if (!error && cursor->frame)
        error = frame_take_error(cursor->frame);
    if (!error && (code == SQLITE_FULL || code == SQLITE_CANTOPEN))
        error = sqlite3_mprintf(code == SQLITE_FULL ? "no room for scratch data in %s"
                                                    : "cannot write scratch data in %s",
                                region_folder(table->module->connection));
    sqlite3_free(table->base.zErrMsg);
    table->base.zErrMsg = error;
    return code;
}

static int filter(sqlite3_vtab_cursor *base, int number, const char *text, int count,
                  sqlite3_value **values)
{
    (void)text, (void)count;
    struct cursor *cursor = (struct cursor *)base;
    const struct planner *planner = &table_of(cursor)->planner;
    char *error = NULL;
    const struct plan *plan = &planner->plans.items[number];
    int code = find_rows(cursor, values, plan->argument_count, plan->key_term, &error);
    if (code != SQLITE_OK)
        return report(cursor, code, error);
    plan = &planner->plans.items[number]; /* The source's own statements may have added plans. */
    struct frame *frame = cursor->frame;
    cursor->column_count = MIN(frame->column_count, planner->shape.column_count);
    frame->companions = plan->companions;
    if (frame->rows && plan->greatest_column >= frame->column_count)
        code = SQLITE_RANGE;
    else if (plan->least_column < 0)
        code = frame_number_rows(frame);
    if (code == SQLITE_OK)
        code = search_begin(&cursor->search, frame, &plan->request, values + plan->argument_count);
    return code == SQLITE_OK ? code : report(cursor, code, NULL);
}

static int next(sqlite3_vtab_cursor *base)
{
    struct cursor *cursor = (struct cursor *)base;
    int code = search_next(&cursor->search);
    return code == SQLITE_OK ? code : report(cursor, code, NULL);
}

static int is_over(sqlite3_vtab_cursor *base)
{
    return ((const struct cursor *)base)->search.is_over;
}

static NOINLINE int any_column(const struct cursor *cursor, sqlite3_context *call, int index)
{
    const struct frame_shape *shape = &table_of(cursor)->planner.shape;
    size_t row = cursor->search.row;
    int argument = index - shape->column_count;
    if (argument == shape->argument_count) {
        sqlite3_result_int64(call, (int64_t)row);
    } else if (argument >= 0 && cursor->arguments[argument].value) {
        sqlite3_result_value(call, cursor->arguments[argument].value);
    } else if (index < cursor->column_count) {
        int code = frame_reach(cursor->frame, row, index);
        if (code != SQLITE_OK)
            return report(cursor, code, NULL);
        cell_return(call, frame_cell(cursor->frame, row, index));
    }
    return SQLITE_OK;
}

/* Queries spend much of their time here, so the common cases come first. */
static int column(sqlite3_vtab_cursor *base, sqlite3_context *call, int index)
{
    const struct cursor *cursor = (struct cursor *)base;
    if (UNLIKELY(index >= cursor->column_count))
        return any_column(cursor, call, index);
    const struct block *block = frame_block(cursor->frame, cursor->search.row, index);
    if (block->type != SQLITE_INTEGER && block->type != SQLITE_TEXT)
        return any_column(cursor, call, index);
    int64_t number = block_number(block, cursor->search.row % BLOCK_ROWS);
    if (number == NULL_NUMBER)
        return SQLITE_OK;
    if (block->type == SQLITE_INTEGER) {
        sqlite3_result_int64(call, number);
    } else {
        const struct bytes *text = (const struct bytes *)cursor->frame->texts.data + number;
        sqlite3_result_text(call, text->data, (int)text->size, SQLITE_TRANSIENT);
    }
    return SQLITE_OK;
}

static int rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *id)
{
    const struct cursor *cursor = (struct cursor *)base;
    const struct frame_shape *shape = &table_of(cursor)->planner.shape;
    size_t row = cursor->search.row;
    int code =
        shape->has_own_rowid ? frame_reach(cursor->frame, row, shape->rowid_column) : SQLITE_OK;
    if (code != SQLITE_OK)
        return report(cursor, code, NULL);
    *id = shape->has_own_rowid ? frame_value(cursor->frame, row, shape->rowid_column).number
                               : (int64_t)row + 1;
    return SQLITE_OK;
}

static const sqlite3_module methods = {.xCreate = connect,
                                       .xConnect = connect,
                                       .xBestIndex = choose_plan,
                                       .xDisconnect = disconnect,
                                       .xDestroy = disconnect,
                                       .xOpen = open_cursor,
                                       .xClose = close_cursor,
                                       .xFilter = filter,
                                       .xNext = next,
                                       .xEof = is_over,
                                       .xColumn = column,
                                       .xRowid = rowid};

static void release_module(void *data)
{
    struct module *module = data;
    if (!module->create && module->source->release)
        module->source->release(module->context);
    leave_module(module);
}

static int add(const char *name, struct module wanted)
{
    struct module *module = sqlite3_malloc64(sizeof *module);
    if (!module) {
        if (!wanted.create && wanted.source->release)
            wanted.source->release(wanted.context);
        return SQLITE_NOMEM;
    }
    *module = wanted;
    module->users = 1;
    return sqlite3_create_module_v2(wanted.connection->db, name, &methods, module, release_module);
}

int frame_table_add(struct connection *connection, const char *name,
                    const struct frame_source *source, void *context)
{
    return add(name, (struct module){connection, source, NULL, context});
}

int frame_module_add(struct connection *connection, const char *name,
                     const struct frame_source *source, frame_table_creator *create)
{
    return add(name, (struct module){connection, source, create, NULL});
}

int frame_table_pointed_rows(struct connection *connection, void *context,
                             sqlite3_value **arguments, struct frame **rows, char **error)
{
    (void)connection, (void)context;
    struct frame *pointed = sqlite3_value_pointer(arguments[0], FRAME_POINTER);
    if (!pointed) {
        *error = sqlite3_mprintf("the argument of this table must be a call of its function");
        return SQLITE_ERROR;
    }
    *rows = frame_retain(pointed);
    return SQLITE_OK;
}
