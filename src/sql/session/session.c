#include "sql/session.h"

#include "base/units.h"
#include "sql/functions/functions.h"
#include "sql/language/engine.h"
#include "sql/operators/operators.h"
#include "sql/statement.h"
#include "sql/tables/tables.h"

#include <stdlib.h>

enum { STEPS_BETWEEN_CHECKS = 20000 };

static int check_stop(void *connection)
{
    return connection_must_stop(connection);
}

static bool furnish(struct sql_session *session)
{
    struct connection *connection = &session->connection;
    if (!session->options.library &&
        !(session->options.library = session->own_library = sql_library_new()))
        return fault_no_memory(&session->fault);
    if (functions_add(connection) != SQLITE_OK || tables_add(connection) != SQLITE_OK ||
        operators_add(connection) != SQLITE_OK || listing_add(session) != SQLITE_OK ||
        memoize_add(session) != SQLITE_OK || ordered_add(connection) != SQLITE_OK)
        return explain_run(session, &(struct text){0});
    session->prelude = sql_library_find(session->options.library, BYTES("prelude"));
    return relation_survey(session) && include_module(session, session->prelude, (struct place){0});
}

struct sql_session *sql_open(sqlite3 *db, const struct sql_options *options, struct error *error)
{
    struct sql_session *session = calloc(1, sizeof *session);
    if (!session) {
        sqlite3_close(db);
        fail(error, "out of memory");
        return NULL;
    }
    if (options)
        session->options = *options;
    session->connection =
        (struct connection){.db = db,
                            .memory_budget = session->options.memory ? session->options.memory
                                                                     : CONNECTION_MEMORY_DEFAULT,
                            .scratch = session->options.scratch};
    if (!furnish(session)) {
        fault_report(&session->fault, error);
        sql_close(session);
        return NULL;
    }
    session->connection.stop = session->options.stop;
    if (session->options.stop || session->options.timeout > 0)
        sqlite3_progress_handler(db, STEPS_BETWEEN_CHECKS, check_stop, &session->connection);
    return session;
}

static void end_script(struct sql_session *session)
{
    execute_end(session, SQLITE_OK);
    fault_clear(&session->fault);
    struct source *source = session->script.source;
    if (source && session->is_script_needed) {
        source->earlier = session->sources;
        session->sources = source;
    } else {
        source_free(source);
    }
    session->script = (struct script){0};
    session->is_script_needed = false;
}

void sql_close(struct sql_session *session)
{
    if (!session)
        return;
    end_script(session);
    while (session->last)
        object_unregister(session->last);
    connection_close(&session->connection);
    while (session->sources) {
        struct source *source = session->sources;
        session->sources = source->earlier;
        source_free(source);
    }
    names_free(&session->names, NULL);
    LIST_FREE(&session->inclusions);
    sql_library_free(session->own_library);
    free(session);
}

sqlite3 *sql_database(const struct sql_session *session)
{
    return session->connection.db;
}

struct connection *sql_connection(struct sql_session *session)
{
    return &session->connection;
}

bool sql_begin(struct sql_session *session, const char *name, const char *script,
               struct error *error)
{
    end_script(session);
    session->connection.deadline =
        session->options.timeout > 0 ? monotonic_seconds() + session->options.timeout : 0;
    session->script.source = source_new(name, bytes_of(script));
    return session->script.source || fail(error, "out of memory");
}

bool sql_has_next(const struct sql_session *session)
{
    struct bytes script = session->script.source->sql;
    struct token token = token_at(script, session->script.offset);
    while (token_is(token, ";"))
        token = token_at(script, token.end);
    return token.kind != TOKEN_END;
}

bool sql_next(struct sql_session *session, sqlite3_stmt **statement, struct error *error)
{
    bool is_done = execute_rest(session) && execute_next(session);
    *statement = session->statement;
    return is_done || fault_report(&session->fault, error);
}

bool sql_finish(struct sql_session *session, struct error *error)
{
    return execute_end(session, sqlite3_reset(session->statement)) ||
           fault_report(&session->fault, error);
}

/* The statement that gives the rows: the last one, unless only INCLUDEs follow a query. */
static struct span find_query(struct bytes script)
{
    struct span query = {script.size, script.size};
    for (struct span span = statement_at(script, 0); span.end > span.start;
         span = statement_at(script, span.end)) {
        struct token first = token_at(script, span.start);
        if (token_is(first, "CREATE") || token_is(first, "DROP"))
            query = (struct span){script.size, script.size};
        else if (!token_is(first, "INCLUDE"))
            query = span;
    }
    return query;
}

static bool run_to_query(struct sql_session *session)
{
    struct script *script = &session->script;
    struct span query = find_query(script->source->sql);
    while (sql_has_next(session)) {
        if (statement_at(script->source->sql, script->offset).start == query.start)
            script->offset = query.end;
        else if (!execute_next(session) || !execute_rest(session))
            return false;
    }
    script->offset = query.start;
    return !sql_has_next(session) || execute_next(session);
}

sqlite3_stmt *sql_run(struct sql_session *session, const char *name, const char *script,
                      struct error *error)
{
    if (!sql_begin(session, name, script, error) ||
        (!sql_has_next(session) && !fail(error, "%s: the query is empty", name)))
        return NULL;
    bool is_done = run_to_query(session);
    /* SQLite passes over a pragma that it does not know. */
    if (is_done && !session->statement &&
        !(session->statement = statement_prepare(session->connection.db, "PRAGMA no_rows")))
        is_done = fault_no_memory(&session->fault);
    if (!is_done)
        fault_report(&session->fault, error);
    return session->statement;
}
