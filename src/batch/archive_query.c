#include "batch/archive_query.h"

#include "base/alloc.h"
#include "base/units.h"
#include "batch/catalog.h"
#include "query/fanout.h"
#include "query/functions.h"
#include "query/result_table.h"
#include "query/script.h"
#include "query/spelling.h"

#include <sys/stat.h>

enum { FAILURES_SHOWN_MAX = 20 };

struct run {
    const struct query_options *options;
    struct catalog_selection selection;
    char *catalog_path; /* NULL for a single database. */
    int added;          /* The columns before the query's own. */
    int count;
    char **names;
    struct cell *row;
    struct output *output; /* Rows go here if there is one, or else to the result table. */
    struct result_table result;
    size_t failures;
};

static void name_columns(struct run *run, sqlite3_stmt *statement)
{
    static const char *const added[] = {"trace_id", "source"};
    run->added = run->catalog_path ? COUNT_OF(added) : 0;
    run->count = run->added + sqlite3_column_count(statement);
    run->names = xcalloc((size_t)run->count + 1, sizeof *run->names);
    run->row = xcalloc((size_t)run->count + 1, sizeof *run->row);
    for (int i = 0; i < run->count; i++)
        append_unique_name(run->names, i,
                           i < run->added ? added[i]
                                          : sqlite3_column_name(statement, i - run->added));
}

/* Learns the columns from the first database that opens, and so reports bad SQL only once. */
static bool probe(struct run *run, const struct catalog_selection *among, struct error *error)
{
    sqlite3 *db = NULL;
    fail(error, "%s holds no converted trace", run->options->target);
    for (size_t i = 0; i < among->paths.count && !db; i++)
        db = query_open_database(among->paths.items[i], error);
    sqlite3_stmt *statement = db ? script_prepare(db, run->options->sql, error) : NULL;
    if (statement)
        name_columns(run, statement);
    sqlite3_finalize(statement);
    sqlite3_close(db);
    return statement && (run->count > run->added || fail(error, "the query has no columns"));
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
    catalog_close(catalog);
    if (all.paths.count)
        fputs("tracemill: --where picks no trace\n", stderr);
    return is_chosen && probe(run, all.paths.count ? &all : &run->selection, error);
}

static bool work(void *context, size_t index, sqlite3 *db, struct fanout_rows *rows,
                 struct error *error)
{
    (void)index;
    const struct run *run = context;
    sqlite3_stmt *statement = script_prepare(db, run->options->sql, error);
    bool is_done = statement &&
                   (sqlite3_column_count(statement) == run->count - run->added ||
                    fail(error, "the query has other columns here than in the first trace")) &&
                   fanout_emit_statement(rows, statement, error);
    sqlite3_finalize(statement);
    return is_done;
}

static bool take_row(void *context, size_t index, const struct cell *cells, int count,
                     struct error *error)
{
    struct run *run = context;
    if (run->added) {
        run->row[0] = cell_integer(run->selection.traces.items[index].id);
        run->row[1] = cell_text(run->selection.traces.items[index].source);
    }
    memcpy(run->row + run->added, cells, (size_t)count * sizeof *cells);
    if (!run->output)
        return result_table_add(&run->result, run->row, run->count, error);
    output_row(run->output, run->row);
    return !ferror(stdout) || fail_errno(error, "cannot write to standard output");
}

static bool take_end(void *context, size_t index, const char *failure, struct error *error)
{
    struct run *run = context;
    if (failure && !run->catalog_path)
        return fail(error, "%s", failure);
    if (failure && run->failures++ < FAILURES_SHOWN_MAX) {
        fputs("tracemill: ", stderr);
        print_printable(stderr, bytes_of(run->selection.traces.items[index].source));
        fputs(": ", stderr);
        print_printable(stderr, bytes_of(failure));
        fputc('\n', stderr);
    }
    return true;
}

static bool gather(struct run *run, struct error *error)
{
    const struct fanout fanout = {.paths = run->selection.paths.items,
                                  .count = run->selection.paths.count,
                                  .jobs = run->options->jobs,
                                  .context = run,
                                  .work = work,
                                  .take_row = take_row,
                                  .take_end = take_end};
    return fanout_run(&fanout, error);
}

static bool print_rows(struct run *run, struct error *error)
{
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
    char *sql = allocated(sqlite3_mprintf("ATTACH %Q AS catalog", run->catalog_path));
    sqlite3_busy_timeout(db, QUERY_BUSY_MILLISECONDS);
    int code = sqlite3_exec(db, sql, NULL, NULL, NULL);
    sqlite3_free(sql);
    return code == SQLITE_OK || fail(error, "%s: %s", run->catalog_path, sqlite3_errmsg(db));
}

/* Without `out`, it only checks the SQL. */
static bool run_then(const struct run *run, sqlite3 *db, FILE *out, struct error *error)
{
    if (!attach_catalog(run, db, error))
        return false;
    sqlite3_set_authorizer(db, spare_catalog, NULL);
    sqlite3_stmt *statement = script_prepare(db, run->options->then, error);
    bool is_done =
        statement && (!out || output_statement(out, run->options->format, statement, error));
    sqlite3_finalize(statement);
    return is_done || fail(error, "--then: %s", error->message);
}

/* A slip in --then should show before the long part, so it is first tried on no rows. */
static bool try_then(const struct run *run, struct error *error)
{
    struct result_table empty;
    bool is_sound =
        result_table_open(&empty, NULL, (const char *const *)run->names, run->count, error) &&
        result_table_finish(&empty, error) && run_then(run, empty.db, NULL, error);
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
                   (!options->then || run_then(run, run->result.db, stdout, error));
    result_table_close(&run->result);
    return is_done;
}

static bool print_one_database(const struct query_options *options, struct error *error)
{
    sqlite3 *db = query_open_any(options->target, error);
    sqlite3_stmt *statement = db ? script_prepare(db, options->sql, error) : NULL;
    bool is_done = statement && output_statement(stdout, options->format, statement, error);
    sqlite3_finalize(statement);
    sqlite3_close(db);
    return is_done;
}

bool query_run(const struct query_options *options, struct error *error)
{
    struct stat status;
    if (stat(options->target, &status) != 0)
        return fail_errno(error, "cannot open %s", options->target);
    bool is_archive = S_ISDIR(status.st_mode), is_collected = options->then || options->store;
    if (!is_archive && options->where)
        return fail(error, "--where picks among a folder's traces, and %s is a file",
                    options->target);
    if (!is_archive && !is_collected)
        return print_one_database(options, error);
    struct run run = {.options = options};
    if (!is_archive)
        VEC_PUSH(&run.selection.paths, options->target);
    bool is_done = (is_archive ? choose_traces(&run, error) : probe(&run, &run.selection, error)) &&
                   (is_collected ? collect_rows(&run, error) : print_rows(&run, error));
    for (int i = 0; i < run.count; i++)
        free(run.names[i]);
    free(run.names);
    free(run.row);
    free(run.catalog_path);
    return is_done && (!run.failures || fail(error, "the query failed on %zu of %zu traces",
                                             run.failures, run.selection.paths.count));
}
