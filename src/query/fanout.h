/* Runs a callback on many trace databases in worker processes, and hands the rows that it emits
 * to the caller database by database, in the order given. Memory does not grow with the rows, and
 * a database that cannot be read, or crashes its worker, costs only itself. */
#pragma once

#include "base/error.h"
#include "sql/cell.h"
#include "sql/session.h"

struct fanout_rows;

struct fanout {
    const char *const *paths;
    size_t count;
    unsigned jobs;                     /* 0: one for each core. */
    const struct sql_options *options; /* May be NULL. */
    void *context;                     /* Workers see it as it was when they were forked. */

    /* In a worker, with a session on paths[index]. */
    bool (*work)(void *context, size_t index, struct sql_session *session, struct fanout_rows *rows,
                 struct error *error);

    /* In the caller: each row of a database, and then its end. `failure` is NULL if all went well;
     * otherwise the rows may be incomplete. Returning false stops the whole run. */
    bool (*take_row)(void *context, size_t index, const struct cell *cells, int count,
                     struct error *error);
    bool (*take_end)(void *context, size_t index, const char *failure, struct error *error);

    /* In place of `work`, for what needs no session. */
    bool (*work_on_file)(void *context, const char *path, struct fanout_rows *rows,
                         struct error *error);
};

/* False only if a take_ callback stopped it. */
bool fanout_run(const struct fanout *fanout, struct error *error);

/* For `work`: one row, or every row of a statement, whose failure sql_finish() tells. */
void fanout_emit(struct fanout_rows *rows, const struct cell *cells, int count);
void fanout_emit_statement(struct fanout_rows *rows, sqlite3_stmt *statement);
