/* Finds the place that a failure of SQLite's belongs to, and what might mend it. */
#include "sql/language/engine.h"
#include "sql/language/outline.h"
#include "sql/other_modules.h"

enum { VIEW_DEPTH_MAX = 40 };

void explain_unknown(struct sql_session *session, struct bytes name)
{
    struct fault *fault = &session->fault;
    const struct sql_module *module = outline_find_definition(session->options.library, name);
    struct bytes other = module ? NO_BYTES : other_module_defining(name);
    if (module)
        fault_hint(fault, "%.*s is defined by a module: INCLUDE PERFETTO MODULE %s;",
                   BYTES_FORMAT(name), module->name);
    else if (other.data)
        fault_hint(fault,
                   "%.*s is defined by Perfetto's module %.*s, which is not built "
                   "in. " OTHER_MODULES_ADVICE,
                   BYTES_FORMAT(name), BYTES_FORMAT(other));
    else if (bytes_start_with(name, BYTES("__intrinsic_")))
        fault_hint(
            fault,
            "The __intrinsic_ names are Perfetto's internals, and tracemill does not have them.");
}

/* The name that a message such as "no such table: main.x" ends with. */
static struct bytes subject_of(const char *message)
{
    const char *colon = strstr(message, ": "), *dot = colon ? strrchr(colon, '.') : NULL;
    return colon ? bytes_of(dot ? dot + 1 : colon + 2) : NO_BYTES;
}

/* Whether the innermost brackets around the offset are those of a function call. */
static bool is_among_arguments(struct bytes sql, size_t offset)
{
    LIST(bool) calls = {0};
    struct token before = {0};
    FOR_EACH_TOKEN (token, bytes_head(sql, offset)) {
        struct token next = token_at(sql, token.end);
        if (token_is(token, "(") &&
            !LIST_PUSH(&calls, before.kind == TOKEN_WORD && !token_is(before, "OVER") &&
                                   !token_is(next, "SELECT") && !token_is(next, "WITH")))
            break;
        calls.count -= calls.count && token_is(token, ")");
        before = token;
    }
    bool is_call = calls.count && calls.items[calls.count - 1];
    LIST_FREE(&calls);
    return is_call;
}

static void add_hint(struct sql_session *session, int code, struct bytes sql, size_t offset)
{
    struct fault *fault = &session->fault;
    struct bytes message = bytes_of(fault_message(fault));
    if (bytes_start_with(message, BYTES("no such table: ")) ||
        bytes_start_with(message, BYTES("no such function: ")))
        explain_unknown(session, subject_of(message.data));
    else if (bytes_end_with(message, BYTES("syntax error")) &&
             token_is(token_at(sql, offset), "ORDER") && is_among_arguments(sql, offset))
        fault_hint(fault,
                   "ORDER BY inside an aggregate needs SQLite 3.44, and this is %s. Order the rows "
                   "in a subquery.",
                   sqlite3_libversion());
    else if (code == SQLITE_READONLY || bytes_end_with(message, BYTES("may not be modified")) ||
             bytes_end_with(message, BYTES("because it is a view")))
        fault_hint(fault, "A query never changes the database. Copy the rows into a table of your "
                          "own with CREATE TABLE ... AS.");
}

static bool is_view(const struct object *object)
{
    return object && !object->is_busy && token_is(object->head.form, "VIEW") &&
           object->head.kind != STATEMENT_TABLE;
}

/* Tries each view that the text names, until `is_inside` has added the steps within one. */
static bool
search_views(struct sql_session *session, const struct text *text, int depth, struct names *tried,
             bool (*is_inside)(struct sql_session *, const struct text *, int, struct names *))
{
    FOR_EACH_TOKEN (token, text_bytes(text)) {
        struct object *view =
            token_is_name(token) ? object_find(session, SPACE_RELATION, token_name(token)) : NULL;
        if (depth == VIEW_DEPTH_MAX || !is_view(view) || names_find(tried, 0, token_name(token)) ||
            !names_add(tried, 0, token_name(token), view) ||
            !is_inside(session, &view->body, depth + 1, tried))
            continue;
        fault_blame(&session->fault, "view", view->name, "read");
        fault_add_step(&session->fault, text_place(text, token.start));
        return true;
    }
    return false;
}

static bool find_culprit(struct sql_session *session, const struct text *text, int depth,
                         struct names *tried)
{
    struct token token = token_named(text_bytes(text), bytes_of(session->fault.culprit));
    if (token.kind == TOKEN_END)
        return search_views(session, text, depth, tried, find_culprit);
    fault_add_step(&session->fault, text_place(text, token.start));
    return true;
}

/* An object that the text uses has failed, and the fault has the steps up to there. */
static bool explain_caller(struct sql_session *session, const struct text *text)
{
    struct names tried = {0};
    if (!session->fault.culprit || !find_culprit(session, text, 0, &tried))
        fault_add_step(&session->fault, text_place(text, 0));
    names_free(&tried, NULL);
    return false;
}

static void set_message(struct sql_session *session)
{
    struct connection *connection = &session->connection;
    const struct place nowhere = {0};
    if (connection->stop && *connection->stop)
        fault_at(&session->fault, nowhere, "interrupted");
    else if (connection_must_stop(connection))
        fault_at(&session->fault, nowhere, "stopped at the time limit of %g s",
                 session->options.timeout);
    else
        fault_at(&session->fault, nowhere, "%s", sqlite3_errmsg(connection->db));
}

static void add_first_step(struct sql_session *session, const struct text *text, int code,
                           int offset)
{
    struct bytes sql = text_bytes(text), subject = subject_of(fault_message(&session->fault));
    struct token token = offset >= 0 ? token_at(sql, (size_t)offset) : token_named(sql, subject);
    size_t start = token.kind != TOKEN_END                                      ? token.start
                   : strcmp(fault_message(&session->fault), "incomplete input") ? 0
                                                                                : sql.size;
    fault_add_step(&session->fault, text_place(text, start));
    add_hint(session, code, sql, start);
}

static bool has_same_mistake(struct sql_session *session, const struct text *text, int depth,
                             struct names *tried)
{
    sqlite3 *db = session->connection.db;
    struct fault fault = session->fault;
    session->fault = (struct fault){0};
    sqlite3_stmt *statement = NULL;
    int code = sqlite3_prepare_v2(db, text_bytes(text).data, -1, &statement, NULL);
    int offset = sqlite3_error_offset(db);
    fault_clear(&session->fault);
    session->fault = fault;
    bool is_same = code != SQLITE_OK && strcmp(sqlite3_errmsg(db), fault_message(&fault)) == 0;
    sqlite3_finalize(statement);
    if (is_same && !search_views(session, text, depth, tried, has_same_mistake))
        add_first_step(session, text, code, offset);
    return is_same;
}

bool explain_prepare(struct sql_session *session, const struct text *text)
{
    if (session->fault.is_set)
        return explain_caller(session, text);
    sqlite3 *db = session->connection.db;
    int code = sqlite3_errcode(db), offset = sqlite3_error_offset(db);
    set_message(session);
    /* For a mistake inside a view, SQLite's offset is into the text of that view. */
    struct names tried = {0};
    if (!search_views(session, text, 0, &tried, has_same_mistake))
        add_first_step(session, text, code, offset);
    names_free(&tried, NULL);
    return false;
}

bool explain_run(struct sql_session *session, const struct text *text)
{
    if (session->fault.is_set)
        return explain_caller(session, text);
    int code = sqlite3_errcode(session->connection.db);
    set_message(session);
    add_first_step(session, text, code, -1);
    return false;
}

int explain_to_sqlite(struct object *object, const char *kind, const char *verb, char **error)
{
    struct sql_session *session = object->session;
    fault_blame(&session->fault, kind, object->name, verb);
    *error = sqlite3_mprintf("%s", fault_message(&session->fault));
    return connection_must_stop(&session->connection) ? SQLITE_INTERRUPT : SQLITE_ERROR;
}
