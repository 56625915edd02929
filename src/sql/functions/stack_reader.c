#include "sql/functions/stack_reader.h"

#include "base/file.h"
#include "sql/functions/demangle.h"
#include "sql/statement.h"

/* The statement at its first row, to be reset after use, or NULL. */
static sqlite3_stmt *look_up(struct stack_reader *reader, const char *sql, int64_t id)
{
    sqlite3_stmt *row = connection_statement(reader->connection, sql);
    if (!call_tree_check(reader->tree, row ? sqlite3_bind_int64(row, 1, id) : SQLITE_ERROR))
        return NULL;
    if (statement_next(row))
        return row;
    call_tree_check(reader->tree, sqlite3_reset(row));
    call_tree_check(reader->tree, SQLITE_NOTFOUND);
    return NULL;
}

enum { FRAME_NAME, FRAME_MAPPING, FRAME_PC, FRAME_SYMBOLS };

static const char listed_frame[] =
    "SELECT ifnull(f.deobfuscated_name, f.name), m.name, rel_pc, symbol_set_id "
    "FROM main.stack_profile_frame f LEFT JOIN main.stack_profile_mapping m ON m.id = mapping "
    "WHERE f.id = ?";

static const char resolved_frame[] =
    "SELECT coalesce(f.deobfuscated_name, r.name, f.name), m.name, ifnull(r.rel_pc, f.rel_pc),"
    "  symbol_set_id "
    "FROM main.stack_profile_frame f LEFT JOIN main.resolved_frame r ON r.id = f.id "
    "LEFT JOIN main.stack_profile_mapping m ON m.id = iif(r.id IS NULL, f.mapping, r.mapping) "
    "WHERE f.id = ?";

/* `file` may be NULL, and `line` -1. */
static uint32_t name_of(struct stack_reader *reader, const char *symbol, sqlite3_stmt *frame,
                        const char *file, int64_t line)
{
    if (!reader->readable)
        return call_tree_text(reader->tree, bytes_of(symbol));
    sqlite3_str *name = sqlite3_str_new(NULL);
    const int64_t pc = sqlite3_column_int64(frame, FRAME_PC);
    const char *path = column_text(frame, FRAME_MAPPING);
    const bool has_place = pc || (path && strchr(path, '/'));
    if (symbol && *symbol && !(has_place && strcmp(symbol, "[unknown]") == 0)) {
        if (!demangle_append(name, symbol))
            sqlite3_str_appendall(name, symbol);
    } else if (file && *file && !pc) {
        sqlite3_str_appendf(name, line < 0 ? "[anonymous %s]" : "[anonymous %s:%lld]",
                            path_name(file), line);
    } else {
        sqlite3_str_appendall(name, path && *path ? path_name(path) : "[unknown]");
        if (pc)
            sqlite3_str_appendf(name, "+0x%llx", pc);
    }
    return call_tree_built_text(reader->tree, name);
}

static void add_function(struct stack_reader *reader, struct call_frame function)
{
    if (!LIST_PUSH(&reader->functions, function))
        call_tree_check(reader->tree, SQLITE_NOMEM);
}

/* A set of symbols is a run of rows, and has the id of the first. */
static void read_symbols(struct stack_reader *reader, sqlite3_stmt *frame, uint32_t mapping)
{
    int64_t set = sqlite3_column_int64(frame, FRAME_SYMBOLS);
    sqlite3_stmt *row = look_up(reader,
                                "SELECT symbol_set_id, name, source_file, ifnull(line_number, -1) "
                                "FROM main.stack_profile_symbol WHERE id >= ? ORDER BY id",
                                set);
    for (bool more = row; more && sqlite3_column_int64(row, 0) == set; more = statement_next(row))
        add_function(
            reader, (struct call_frame){name_of(reader, column_text(row, 1), frame,
                                                column_text(row, 2), sqlite3_column_int64(row, 3)),
                                        mapping, call_tree_text(reader->tree, column_bytes(row, 2)),
                                        sqlite3_column_int64(row, 3)});
    call_tree_check(reader->tree, sqlite3_reset(row));
}

static struct frame_run read_frame(struct stack_reader *reader, int64_t id)
{
    size_t first = reader->functions.count;
    sqlite3_stmt *frame = look_up(reader, reader->readable ? resolved_frame : listed_frame, id);
    if (!frame)
        return (struct frame_run){0};
    uint32_t mapping = call_tree_text(reader->tree, column_bytes(frame, FRAME_MAPPING));
    if (sqlite3_column_type(frame, FRAME_SYMBOLS) != SQLITE_NULL)
        read_symbols(reader, frame, mapping);
    if (reader->functions.count == first)
        add_function(reader, (struct call_frame){
                                 name_of(reader, column_text(frame, FRAME_NAME), frame, NULL, -1),
                                 mapping, CALL_NO_TEXT, -1});
    sqlite3_reset(frame);
    return (struct frame_run){first, reader->functions.count - first};
}

uint32_t stack_reader_frame(struct stack_reader *reader, uint32_t above, int64_t frame_id)
{
    uint32_t number = id_map_number(&reader->frame_numbers, (uint64_t)frame_id);
    bool known =
        number < reader->frame_runs.count ||
        (number != ID_NONE && LIST_PUSH(&reader->frame_runs, read_frame(reader, frame_id)));
    if (!call_tree_check(reader->tree, known ? SQLITE_OK : SQLITE_NOMEM))
        return CALL_ROOT;
    struct frame_run run = reader->frame_runs.items[number];
    while (run.count--)
        above =
            call_tree_child(reader->tree, above, reader->functions.items[run.first + run.count]);
    return above;
}

static uint64_t callsite_key(uint32_t above, int64_t id)
{
    return (uint64_t)above << 32 | (uint32_t)id;
}

/* Lists the callsite and its callers as unread, up to one that is known, and gives its node. */
static uint32_t climb(struct stack_reader *reader, uint32_t above, int64_t id)
{
    while (id >= 0 && reader->tree->code == SQLITE_OK) {
        uint32_t number = id_map_find(&reader->callsite_numbers, callsite_key(above, id));
        if (number != ID_NONE)
            return reader->callsite_nodes.items[number];
        /* Callers come first. Holding to that ends the climb in a damaged file too. */
        sqlite3_stmt *row = look_up(reader,
                                    "SELECT frame_id, iif(parent_id < id, parent_id, -1) "
                                    "FROM main.stack_profile_callsite WHERE id = ?",
                                    id);
        if (!row)
            break;
        if (!LIST_PUSH(&reader->unread, (struct unread_callsite){id, sqlite3_column_int64(row, 0)}))
            call_tree_check(reader->tree, SQLITE_NOMEM);
        id = sqlite3_column_int64(row, 1);
        sqlite3_reset(row);
    }
    return above;
}

uint32_t stack_reader_callsite(struct stack_reader *reader, uint32_t above, int64_t callsite_id)
{
    uint32_t node = climb(reader, above, callsite_id);
    while (reader->unread.count && reader->tree->code == SQLITE_OK) {
        struct unread_callsite callsite = reader->unread.items[--reader->unread.count];
        node = stack_reader_frame(reader, node, callsite.frame_id);
        if (!LIST_PUSH(&reader->callsite_nodes, node) ||
            id_map_number(&reader->callsite_numbers, callsite_key(above, callsite.id)) == ID_NONE)
            call_tree_check(reader->tree, SQLITE_NOMEM);
    }
    return node;
}

void stack_reader_free(struct stack_reader *reader)
{
    id_map_free(&reader->callsite_numbers);
    id_map_free(&reader->frame_numbers);
    LIST_FREE(&reader->callsite_nodes);
    LIST_FREE(&reader->frame_runs);
    LIST_FREE(&reader->functions);
    LIST_FREE(&reader->unread);
}
