#include "archive/query.h"

#include "base/alloc.h"
#include "base/units.h"
#include "catalog/catalog.h"
#include "query/fanout.h"
#include "query/open.h"
#include "query/result_table.h"
#include "query/rows.h"
#include "query/spelling.h"
#include "query/trace_database.h"

#include <sys/stat.h>

#define NO_COLUMNS "the query has no columns"

enum { FAILURES_SHOWN_MAX = 20 };

struct run {
    const struct query_options *options;
    struct catalog_selection selection;
    char *catalog_path; /* NULL for a single database. */
    int added;          /* The columns before the query's own. */
    int count;
    char **names;
    struct cell *row;
    struct output *output; /* Rows go to the first of these three that is set. */
    struct parquet_result *parquet;
    struct result_table result;
    size_t failures;
    struct sql_session *session; /* For a single database, and its statement. */
    sqlite3_stmt *statement;
};

static const struct parquet_field added[] = {{"trace_id", SQLITE_INTEGER}, {"source", SQLITE_TEXT}};

static void name_columns(struct run *run, sqlite3_stmt *statement)
{
    run->added = run->catalog_path ? COUNT_OF(added) : 0;
    run->count = run->added + sqlite3_column_count(statement);
    run->names = xcalloc((size_t)run->count + 1, sizeof *run->names);
    run->row = xcalloc((size_t)run->count + 1, sizeof *run->row);
    for (int i = 0; i < run->count; i++)
        append_unique_name(run->names, i,
                           i < run->added ? added[i].name
                                          : sqlite3_column_name(statement, i - run->added));
}

static sqlite3_stmt *run_script(const struct run *run, struct sql_session *session,
                                struct error *error)
{
    return sql_run(session, run->options->sql_name, run->options->sql, error);
}

static bool learn_columns(struct run *run, sqlite3_stmt *statement, struct error *error)
{
    name_columns(run, statement);
    if (run->parquet)
        parquet_result_begin(run->parquet, (struct parquet_schema){added, COUNT_OF(added)},
                             statement);
    return run->count > run->added || fail(error, NO_COLUMNS);
}

/* A database of an earlier release may lack a table or column that the others have. */
static bool probe_empty(struct run *run)
{
    struct sql_options options = run->options->session;
    options.warn = NULL;
    struct error ignored;
    struct sql_session *session = query_open_empty(&options, &ignored);
    sqlite3_stmt *statement = session ? run_script(run, session, &ignored) : NULL;
    bool is_done = statement && learn_columns(run, statement, &ignored);
    sql_close(session);
    return is_done;
}

/* Learns the columns from the first database that opens, and so reports bad SQL only once. */
static bool probe(struct run *run, const struct catalog_selection *among, struct error *error)
{
    struct sql_session *session = NULL;
    fail(error, "%s holds no converted trace", run->options->target);
    for (size_t i = 0; i < among->paths.count && !session; i++)
        session = query_open_database(among->paths.items[i], &run->options->session, error);
    sqlite3_stmt *statement = session ? run_script(run, session, error) : NULL;
    bool is_done = statement ? learn_columns(run, statement, error) : session && probe_empty(run);
    sql_close(session);
    return is_done;
}

static void tell_of_pruned(struct catalog *catalog, const struct run *run)
{
    sqlite3_stmt *row = catalog_prepare_where(catalog, "total(pruned)", run->options->where);
    int64_t pruned = statement_next(row) ? sqlite3_column_int64(row, 0) : 0;
    sqlite3_finalize(row);
    if (pruned)
        fprintf(stderr, "tracemill: left out %s of %s traces, whose databases were pruned\n",
                format_count(pruned).text,
                format_count(pruned + (int64_t)run->selection.paths.count).text);
}

static bool choose_traces(struct run *run, struct error *error)
{
    struct catalog *catalog = catalog_open(run->options->target, CATALOG_READ, error);
    if (!catalog)
        return false;
    run->catalog_path = xstrdup(sqlite3_db_filename(catalog->db, "main"));
    struct catalog_selection all = {0};
    bool is_chosen = catalog_select(catalog, run->options->where, &run->selection, error) &&
                     (run->selection.paths.count || catalog_select(catalog, NULL, &all, error));
    if (is_chosen)
        tell_of_pruned(catalog, run);
    catalog_close(catalog);
    if (all.paths.count)
        fputs("tracemill: --where picks no trace\n", stderr);
    return is_chosen && probe(run, all.paths.count ? &all : &run->selection, error);
}

static bool work(void *context, size_t index, struct sql_session *session, struct fanout_rows *rows,
                 struct error *error)
{
    (void)index;
    const struct run *run = context;
    sqlite3_stmt *statement = run_script(run, session, error);
    if (!statement)
        return false;
    if (sqlite3_column_count(statement) != run->count - run->added)
        return fail(error, "the query has other columns here than in the first trace");
    fanout_emit_statement(rows, statement);
    return sql_finish(session, error);
}

static bool take_row(void *context, size_t index, const struct cell *cells, int count,
                     struct error *error)
{
    struct run *run = context;
    run->row[0] = cell_integer(run->selection.traces.items[index].id);
    run->row[1] = cell_text(run->selection.traces.items[index].source);
    memcpy(run->row + run->added, cells, (size_t)count * sizeof *cells);
    if (run->output)
        output_row(run->output, run->row);
    else if (run->parquet)
        parquet_result_add(run->parquet, run->row);
    else
        return result_table_add(&run->result, run->row, run->count, error);
    return !ferror(stdout) || fail_errno(error, "cannot write to standard output");
}

static bool take_end(void *context, size_t index, const char *failure, struct error *error)
{
    struct run *run = context;
    if (failure && run->failures++ < FAILURES_SHOWN_MAX) {
        /* The way to the mistake is the same each time, so only the first has it. */
        struct bytes rest = bytes_of(failure);
        struct bytes shown = run->failures == 1 ? rest : bytes_split(&rest, ERROR_NEXT_LINE[0]);
        fail(error, "%s: %.*s", run->selection.traces.items[index].source, BYTES_FORMAT(shown));
        print_error(error->message);
    }
    return true;
}

static bool gather_one(struct run *run, struct error *error)
{
    while (statement_next(run->statement))
        if (!result_table_add(&run->result, cells_of_row(run->statement, run->row), run->count,
                              error))
            return false;
    return sql_finish(run->session, error);
}

static bool gather(struct run *run, struct error *error)
{
    if (run->session)
        return gather_one(run, error);
    struct sql_options options = run->options->session;
    options.warn = NULL; /* The probe has given them. */
    const struct fanout fanout = {.paths = run->selection.paths.items,
                                  .count = run->selection.paths.count,
                                  .jobs = run->options->conversion.jobs,
                                  .options = &options,
                                  .context = run,
                                  .work = work,
                                  .take_row = take_row,
                                  .take_end = take_end};
    return fanout_run(&fanout, error);
}

static bool print_rows(struct run *run, struct error *error)
{
    if (run->parquet)
        return parquet_result_end(run->parquet, gather(run, error));
    run->output =
        output_open(stdout, run->options->format, (const char *const *)run->names, run->count);
    bool is_done = gather(run, error);
    output_close(run->output);
    return is_done;
}

static int spare_catalog(void *context, int action, const char *table, const char *detail,
                         const char *database, const char *trigger)
{
    (void)context, (void)table, (void)detail, (void)trigger;
    bool is_change = action != SQLITE_READ && database && strcmp(database, "catalog") == 0;
    return is_change ? SQLITE_DENY : SQLITE_OK;
}

/* Lets --then join the catalog's tables. */
static bool attach_catalog(const struct run *run, sqlite3 *db, struct error *error)
{
    if (!run->catalog_path)
        return true;
    sqlite3_busy_timeout(db, QUERY_BUSY_MILLISECONDS);
    return statements_run(db, error, "ATTACH %Q AS catalog", run->catalog_path) ||
           fail(error, "%s: %s", run->catalog_path, error->message);
}

static bool print_statement(const struct run *run, struct sql_session *session,
                            sqlite3_stmt *statement, struct error *error)
{
    struct parquet_result *parquet = run->options->parquet;
    if (parquet) {
        parquet_result_take(parquet, statement);
        bool has_columns = sqlite3_column_count(statement) || fail(error, NO_COLUMNS);
        return parquet_result_end(parquet, sql_finish(session, error) && has_columns);
    }
    output_statement(stdout, run->options->format, statement, error);
    return sql_finish(session, error);
}

/* A trial only checks the SQL. */
static bool run_then(const struct run *run, struct result_table *result, bool is_trial,
                     struct error *error)
{
    if (!attach_catalog(run, result->db, error))
        return false;
    struct sql_options options = run->options->session;
    options.may_write = run->options->store;
    options.warn = is_trial ? options.warn : NULL;
    struct sql_session *session = sql_open(result_table_take(result), &options, error);
    if (!session)
        return false;
    sqlite3_set_authorizer(sql_database(session), spare_catalog, NULL);
    sqlite3_stmt *statement = sql_run(session, "--then", run->options->then, error);
    bool is_done = statement && (is_trial || print_statement(run, session, statement, error));
    sql_close(session);
    return is_done;
}

/* A slip in --then should show before the long part, so it is first tried on no rows. */
static bool try_then(const struct run *run, struct error *error)
{
    struct result_table empty;
    bool is_sound =
        result_table_open(&empty, NULL, (const char *const *)run->names, run->count, error) &&
        result_table_finish(&empty, error) && run_then(run, &empty, true, error);
    result_table_close(&empty);
    return is_sound;
}

static bool collect_rows(struct run *run, struct error *error)
{
    const struct query_options *options = run->options;
    if (options->then && !try_then(run, error))
        return false;
    bool is_done = result_table_open(&run->result, options->store, (const char *const *)run->names,
                                     run->count, error) &&
                   gather(run, error) && result_table_finish(&run->result, error) &&
                   (!options->then || run_then(run, &run->result, false, error));
    result_table_close(&run->result);
    return is_done;
}

static bool query_file(struct run *run, bool is_collected, struct error *error)
{
    const struct query_options *options = run->options;
    if (options->where)
        return fail(error, "--where picks among a folder's traces, and %s is not a folder",
                    options->target);
    struct trace_database database;
    if (trace_database_get(&database, options->target, &options->conversion, error))
        run->session = query_open_any(database.path, &options->session, error);
    trace_database_release(&database); /* What is open stays readable. */
    run->statement = run->session ? run_script(run, run->session, error) : NULL;
    bool is_done =
        run->statement &&
        (is_collected ? learn_columns(run, run->statement, error) && collect_rows(run, error)
                      : print_statement(run, run->session, run->statement, error));
    sql_close(run->session);
    return is_done;
}

bool query_run(const struct query_options *options, struct error *error)
{
    struct stat status;
    bool is_archive = stat(options->target, &status) == 0 && S_ISDIR(status.st_mode);
    bool is_collected = options->then || options->store;
    struct run run = {.options = options, .parquet = is_collected ? NULL : options->parquet};
    bool is_done = !is_archive
                       ? query_file(&run, is_collected, error)
                       : choose_traces(&run, error) &&
                             (is_collected ? collect_rows(&run, error) : print_rows(&run, error));
    for (int i = 0; i < run.count; i++)
        free(run.names[i]);
    free(run.names);
    free(run.row);
    free(run.catalog_path);
    return is_done && (!run.failures || fail(error, "the query failed on %zu of %zu traces",
                                             run.failures, run.selection.paths.count));
}
