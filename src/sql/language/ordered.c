/* group_concat(x, ',' ORDER BY y DESC), which SQLite reads only from 3.44 on. It becomes
 *
 *     __in_order('SELECT group_concat(c0, c1)
 *                 FROM (SELECT * FROM __in_order(?) ORDER BY c2 DESC)', x, ',', y)
 *
 * an aggregate that collects each group's values in a frame, and then runs that query on them. */
#include "sql/language/engine.h"
#include "sql/statement.h"

#define IN_ORDER "__in_order"
enum { VALUES_MAX = 12 };

struct item {
    size_t start, end; /* Without what follows a key: COLLATE, ASC, DESC and NULLS. */
    struct bytes manner;
};

struct ordered_call {
    struct token name, close;
    bool is_distinct;
    struct item items[VALUES_MAX];
    size_t count, argument_count;
};

static bool starts_manner(struct token token)
{
    return token_is(token, "COLLATE") || token_is(token, "ASC") || token_is(token, "DESC") ||
           token_is(token, "NULLS");
}

/* Reads up to the next `,`, `)` or ORDER outside inner brackets, and gives that. */
static struct token read_item(struct bytes sql, size_t offset, bool is_key, struct item *item)
{
    struct token token = token_at(sql, offset);
    *item = (struct item){token.start, token.start};
    for (long depth = 0; token.kind != TOKEN_END; token = token_at(sql, token.end)) {
        if (depth == 0 &&
            (token_is(token, ",") || token_is(token, ")") || token_is(token, "ORDER")))
            break;
        depth += token_is(token, "(") - token_is(token, ")");
        if (item->manner.data || (is_key && depth == 0 && starts_manner(token)))
            item->manner = (struct bytes){sql.data + item->end, token.end - item->end};
        else
            item->end = token.end;
    }
    return token;
}

static bool read_call(struct bytes sql, struct token name, struct ordered_call *call)
{
    struct token token = token_at(sql, name.end), first = token_at(sql, token.end);
    if (!(token_is(name, "group_concat") || token_is(name, "string_agg")) || !token_is(token, "("))
        return false;
    *call = (struct ordered_call){name, .is_distinct = token_is(first, "DISTINCT")};
    for (token = call->is_distinct ? first : token; call->count < VALUES_MAX;) {
        token = read_item(sql, token.end, call->argument_count, &call->items[call->count++]);
        if (token_is(token, "ORDER") && !call->argument_count &&
            token_is(token = token_at(sql, token.end), "BY"))
            call->argument_count = call->count;
        else if (!token_is(token, ","))
            break;
    }
    call->close = token;
    return call->argument_count && token_is(token, ")");
}

static char *write_head(const struct ordered_call *call)
{
    sqlite3_str *query = sqlite3_str_new(NULL);
    sqlite3_str_appendf(query, IN_ORDER "('SELECT %.*s(%s", BYTES_FORMAT(call->name.text),
                        call->is_distinct ? "DISTINCT " : "");
    for (size_t i = 0; i < call->count; i++) {
        const char *before = i == call->argument_count ? ") FROM (SELECT * FROM " IN_ORDER
                                                         "(?) ORDER BY "
                             : i ? ", "
                                 : "";
        sqlite3_str_appendf(query, "%sc%d%.*q", before, (int)i,
                            BYTES_FORMAT(call->items[i].manner));
    }
    sqlite3_str_appendall(query, ")'");
    return sqlite3_str_finish(query);
}

/* A result column keeps the name that it would have had. */
static void rewrite(struct text *text, const struct ordered_call *call, bool is_column)
{
    struct place place = text_place(text, call->name.start);
    char *head = write_head(call);
    char *tail = sqlite3_mprintf(is_column ? ") AS \"%.*w\"" : ")",
                                 (int)(call->close.end - call->name.start), call->name.text.data);
    struct text out = {.is_short = !head || !tail};
    text_add_part(&out, text, 0, call->name.start, NULL);
    text_add_words(&out, bytes_of(head), place);
    for (size_t i = 0; i < call->count; i++) {
        text_add_words(&out, BYTES(", "), place);
        text_add_part(&out, text, call->items[i].start, call->items[i].end, NULL);
    }
    text_add_words(&out, bytes_of(tail), place);
    text_add_part(&out, text, call->close.end, text->bytes.count, NULL);
    sqlite3_free(head);
    sqlite3_free(tail);
    text_free(text);
    *text = out;
}

void ordered_rewrite(struct text *text)
{
    long depth = 0;
    bool is_among_columns = false, starts_column = false;
    for (struct token token = token_at(text_bytes(text), 0);
         token.kind != TOKEN_END && !text->is_short;
         token = token_at(text_bytes(text), token.end)) {
        struct ordered_call call;
        if (read_call(text_bytes(text), token, &call)) {
            struct token next = token_at(text_bytes(text), call.close.end);
            rewrite(text, &call,
                    starts_column &&
                        (next.kind == TOKEN_END || token_is(next, ",") || token_is(next, "FROM")));
            token = token_at(text_bytes(text), token.start);
        }
        depth += token_is(token, "(") - token_is(token, ")");
        if (depth == 0 && (token_is(token, "SELECT") || token_is(token, "FROM")))
            is_among_columns = token_is(token, "SELECT");
        starts_column =
            depth == 0 && is_among_columns && (token_is(token, "SELECT") || token_is(token, ","));
    }
}

struct group {
    struct frame *rows;
    struct queries *queries;
    sqlite3_stmt *query;
};

struct queries {
    struct names by_text;
    bool is_running; /* Ours never call the aggregate again, but one that a script wrote might. */
};

static void finalize(void *statement)
{
    sqlite3_finalize(statement);
}

static void release_queries(void *queries)
{
    names_free(&((struct queries *)queries)->by_text, finalize);
}

static bool begin_group(struct connection *connection, struct group *group, struct bytes sql)
{
    static const struct state_kind kind = {sizeof(struct queries), release_queries};
    struct queries *queries = group->queries = connection_state(connection, &kind);
    if (!queries || queries->is_running || !sql.data)
        return false;
    if (!(group->query = names_find(&queries->by_text, 0, sql))) {
        group->query = statement_prepare(connection->db, sql.data);
        if (!group->query || !sqlite3_stmt_readonly(group->query) ||
            !names_add(&queries->by_text, 0, sql, group->query)) {
            sqlite3_finalize(group->query);
            return false;
        }
    }
    return (group->rows = frame_new(connection, VALUES_MAX));
}

static void collect(sqlite3_context *call, int count, sqlite3_value **values)
{
    struct connection *connection = sqlite3_user_data(call);
    struct group *group = count > 1 && count <= VALUES_MAX + 1
                              ? sqlite3_aggregate_context(call, sizeof *group)
                              : NULL;
    if (!group ||
        (!group->rows &&
         !begin_group(connection, group, bytes_of((const char *)sqlite3_value_text(values[0]))))) {
        bool has_cause = sqlite3_errcode(connection->db) == SQLITE_ERROR;
        sqlite3_result_error(
            call, has_cause ? sqlite3_errmsg(connection->db) : "cannot order the aggregate's rows",
            -1);
        return;
    }
    struct cell row[VALUES_MAX];
    for (int i = 0; i < VALUES_MAX; i++)
        row[i] = i + 1 < count ? cell_of_value(values[i + 1]) : CELL_NULL;
    int code = frame_append(group->rows, row);
    if (code != SQLITE_OK)
        sqlite3_result_error_code(call, code);
}

static void conclude(sqlite3_context *call)
{
    const struct group *group = sqlite3_aggregate_context(call, 0);
    if (!group || !group->rows)
        return;
    group->queries->is_running = true;
    sqlite3_bind_pointer(group->query, 1, group->rows, FRAME_POINTER, NULL);
    if (statement_next(group->query))
        sqlite3_result_value(call, sqlite3_column_value(group->query, 0));
    else
        sqlite3_result_error(call, sqlite3_errmsg(sqlite3_context_db_handle(call)), -1);
    sqlite3_reset(group->query);
    sqlite3_clear_bindings(group->query);
    group->queries->is_running = false;
    frame_release(group->rows);
}

int ordered_add(struct connection *connection)
{
    static const char *const arguments[] = {"rows"};
    static const struct frame_source source = {
        {"c0, c1, c2, c3, c4, c5, c6, c7, c8, c9, c10, c11", VALUES_MAX, arguments, 1},
        .compute = frame_table_pointed_rows};
    int code = sqlite3_create_function(connection->db, IN_ORDER, -1, SQLITE_UTF8, connection, NULL,
                                       collect, conclude);
    return code == SQLITE_OK ? frame_table_add(connection, IN_ORDER, &source, NULL) : code;
}
