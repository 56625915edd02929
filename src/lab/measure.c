#include "lab/measure.h"

#include "base/alloc.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/map.h"
#include "base/units.h"
#include "catalog/metric_store.h"
#include "catalog/side_files.h"
#include "lab/verdict.h"
#include "query/fanout.h"
#include "query/open.h"
#include "query/rows.h"
#include "query/trace_database.h"

#define COMMIT_SECONDS 2.0 /* The most work that an interruption loses. */

static const char schema[] = "CREATE TABLE IF NOT EXISTS metric_kind (\n"
                             "  name TEXT PRIMARY KEY,\n"
                             "  better TEXT NOT NULL, -- lower, higher or neither\n"
                             "  file TEXT NOT NULL    -- the definition that gives it\n"
                             ") WITHOUT ROWID;\n"
                             "CREATE TABLE IF NOT EXISTS _measured (\n"
                             "  trace_id INTEGER NOT NULL REFERENCES trace,\n"
                             "  file TEXT NOT NULL,\n"
                             "  hash INTEGER NOT NULL,\n"
                             "  PRIMARY KEY (trace_id, file)\n"
                             ") WITHOUT ROWID;";

/* A worker's row is a metric row, then the index of its definition. */
enum { ROW_DEFINITION = METRIC_COLUMNS, ROW_CELLS };

struct job {
    struct catalog *catalog;
    struct measurement *measurement;
    struct catalog_selection pending;
    VEC(bool) is_due; /* For each pending trace, for each definition. */

    struct metric_writer writer;
    bool is_trace_open;
    struct map claimed; /* The names that the open trace has had from each definition. */
    double committed_at;
};

static bool is_due(const struct job *job, size_t trace, const struct definition *definition)
{
    const definitions *all = &job->measurement->definitions;
    return job->is_due.items[trace * all->count + (size_t)(definition - all->items)];
}

static bool has_tables(struct catalog *catalog)
{
    return catalog_run(catalog,
                       "SELECT count(*) = 3 FROM sqlite_schema "
                       "WHERE name IN ('metric', 'metric_kind', '_measured')",
                       NULL, 0);
}

static void find_pending(struct job *job)
{
    const struct measurement *wanted = job->measurement;
    job->pending.traces.count = job->pending.paths.count = job->is_due.count = 0;
    side_files_find(job->catalog, wanted->where);
    sqlite3_stmt *row =
        catalog_query(job->catalog,
                      "SELECT id, source, ?1 || '/' || path FROM trace "
                      "WHERE path NOT NULL AND (?2 IS NULL OR label IN (?2, ?3)) "
                      "AND id NOT IN (SELECT id FROM side_file) ORDER BY id",
                      CELLS(cell_text(job->catalog->folder), cell_text(wanted->labels[0]),
                            cell_text(wanted->labels[1])));
    while (catalog_step(job->catalog, row)) {
        int64_t id = sqlite3_column_int64(row, 0);
        bool any_due = false;
        VEC_FOR_EACH (definition, &wanted->definitions) {
            bool is_measured = catalog_run(
                job->catalog, "SELECT 1 FROM _measured WHERE (trace_id, file, hash) = (?, ?, ?)",
                CELLS(cell_integer(id), cell_text(definition->file),
                      cell_integer(definition->hash)));
            VEC_PUSH(&job->is_due, !is_measured);
            any_due |= !is_measured;
        }
        if (!any_due) {
            job->is_due.count -= wanted->definitions.count;
            continue;
        }
        VEC_PUSH(&job->pending.traces, (struct catalog_trace){id, column_copy(row, 1)});
        VEC_PUSH(&job->pending.paths, column_copy(row, 2));
    }
}

struct sender {
    struct fanout_rows *rows;
    int64_t definition;
};

static void send_row(void *context, const struct cell *metric)
{
    const struct sender *sender = context;
    struct cell row[ROW_CELLS] = {[ROW_DEFINITION] = cell_integer(sender->definition)};
    memcpy(row, metric, METRIC_COLUMNS * sizeof *row);
    fanout_emit(sender->rows, row, ROW_CELLS);
}

static bool measure_trace(void *context, size_t trace, struct sql_session *shared,
                          struct fanout_rows *rows, struct error *error)
{
    const struct job *job = context;
    VEC_FOR_EACH (definition, &job->measurement->definitions) {
        struct sender sender = {rows, definition - job->measurement->definitions.items};
        if (!is_due(job, trace, definition))
            continue;
        struct sql_options options = job->measurement->sql;
        options.warn = NULL; /* definitions_add_file() has given them once. */
        struct sql_session *session =
            definition->is_from_user
                ? query_open_database(job->pending.paths.items[trace], &options, error)
                : shared;
        bool is_done = session && definition_run(definition, session, send_row, &sender, error);
        if (session != shared)
            sql_close(session);
        if (!is_done)
            return false;
    }
    return true;
}

/* A trace's old rows are edited where they are staged, so that they outlive a failure. */
static void open_trace(struct job *job, size_t trace)
{
    if (job->is_trace_open)
        return;
    job->is_trace_open = true;
    map_clear(&job->claimed);
    catalog_execute(job->catalog, "SAVEPOINT trace");
    struct cell id = cell_integer(job->pending.traces.items[trace].id);
    metric_writer_stage(&job->writer, "main", id.integer);
    VEC_FOR_EACH (definition, &job->measurement->definitions) {
        if (!is_due(job, trace, definition))
            continue;
        catalog_run(job->catalog,
                    "DELETE FROM staged_metric "
                    "WHERE name IN (SELECT name FROM metric_kind WHERE file = ?)",
                    CELLS(cell_text(definition->file)));
        catalog_run(job->catalog, "REPLACE INTO _measured VALUES (?, ?, ?)",
                    CELLS(id, cell_text(definition->file), cell_integer(definition->hash)));
    }
}

/* Makes the row's definition the one that gives its name. It may take the name over from a file
 * that is no longer in use, as after a rename. */
static bool claim_name(struct job *job, const struct cell *row, struct error *error)
{
    const definitions *all = &job->measurement->definitions;
    const char *file = all->items[row[ROW_DEFINITION].integer].file;
    struct cell name = row[METRIC_NAME];
    if (catalog_run(job->catalog, "DELETE FROM staged_metric WHERE name = ? RETURNING 1",
                    CELLS(name))) {
        VEC_FOR_EACH (other, all)
            if (catalog_run(job->catalog, "SELECT 1 FROM metric_kind WHERE (name, file) = (?, ?)",
                            CELLS(name, cell_text(other->file))))
                return fail(error, "both %s and %s define the metric %.*s", other->file, file,
                            BYTES_FORMAT(name.text));
        catalog_run(job->catalog,
                    "DELETE FROM _measured "
                    "WHERE file = (SELECT file FROM metric_kind WHERE name = ?1 AND file != ?2) "
                    "AND trace_id IN (SELECT id FROM trace WHERE path NOT NULL)",
                    CELLS(name, cell_text(file)));
    }
    catalog_run(job->catalog, "REPLACE INTO metric_kind VALUES (?, ?, ?)",
                CELLS(name, cell_text(better_names[row[METRIC_BETTER].integer]), cell_text(file)));
    return true;
}

static bool store_row(void *context, size_t trace, const struct cell *row, int count,
                      struct error *error)
{
    (void)count;
    struct job *job = context;
    open_trace(job, trace);
    uint64_t claim = hash_bytes(row[METRIC_NAME].text, (uint64_t)row[ROW_DEFINITION].integer);
    if ((*map_slot(&job->claimed, claim))++ == 0 && !claim_name(job, row, error))
        return false;
    catalog_run(job->catalog, "INSERT INTO staged_metric VALUES (?, ?, ?, ?)",
                CELLS(row[METRIC_NAME], row[METRIC_SUBJECT], row[METRIC_VALUE], row[METRIC_UNIT]));
    return true;
}

static bool close_trace(void *context, size_t trace, const char *failure, struct error *error)
{
    struct job *job = context;
    open_trace(job, trace);
    job->is_trace_open = false;
    if (!failure)
        metric_writer_store(&job->writer, job->pending.traces.items[trace].id);
    catalog_execute(job->catalog, failure ? "ROLLBACK TO trace; RELEASE trace" : "RELEASE trace");
    if (failure) {
        fail(error, "cannot measure %s: %s", job->pending.traces.items[trace].source, failure);
        job->measurement->warn(error);
    }
    ++*(failure ? &job->measurement->failed : &job->measurement->measured);
    if (monotonic_seconds() - job->committed_at > COMMIT_SECONDS) {
        catalog_execute(job->catalog, "COMMIT; BEGIN IMMEDIATE");
        job->committed_at = monotonic_seconds();
    }
    return true;
}

/* Returns the job's catalog, or closes it and returns NULL. */
static struct catalog *measure_pending(struct job *job, struct error *error)
{
    catalog_execute(job->catalog, "BEGIN IMMEDIATE; %s", schema);
    job->writer = metric_writer_open(job->catalog);
    job->committed_at = monotonic_seconds();
    find_pending(job);
    const struct fanout fanout = {.paths = job->pending.paths.items,
                                  .count = job->pending.paths.count,
                                  .jobs = job->measurement->jobs,
                                  .context = job,
                                  .work = measure_trace,
                                  .take_row = store_row,
                                  .take_end = close_trace};
    bool done = fanout_run(&fanout, error);
    metric_writer_close(&job->writer);
    catalog_execute(job->catalog, done ? "COMMIT" : "ROLLBACK");
    if (done)
        return job->catalog;
    catalog_close(job->catalog);
    return NULL;
}

struct catalog *measure_archive(const char *folder, struct measurement *measurement,
                                struct error *error)
{
    struct job job = {catalog_open(folder, CATALOG_READ, error), measurement};
    if (!job.catalog)
        return NULL;
    if (job.catalog->format == CATALOG_FORMAT && has_tables(job.catalog)) {
        find_pending(&job);
        if (job.pending.paths.count == 0)
            return job.catalog;
    }
    bool is_writable = catalog_is_writable(job.catalog);
    catalog_close(job.catalog);
    if (!is_writable) {
        fail(error, "%s is read-only, so what is measured now is not kept", folder);
        measurement->warn(error);
    }
    job.catalog = catalog_open(folder, is_writable ? CATALOG_WRITE : CATALOG_COPY, error);
    return job.catalog ? measure_pending(&job, error) : NULL;
}

struct catalog *measure_files(const struct measured_file *files, size_t count,
                              struct measurement *measurement, struct error *error)
{
    struct catalog *catalog = catalog_open_temporary("");
    for (size_t i = 0; i < count; i++) {
        char *path = realpath(files[i].database, NULL);
        catalog_execute(
            catalog,
            "INSERT INTO trace (source, file, path, label, status) VALUES (%Q, '', %Q, %Q, 'ok')",
            files[i].source, path ? path + 1 : files[i].database, files[i].label);
        free(path);
    }
    return measure_pending(&(struct job){catalog, measurement}, error);
}

struct catalog *measure_database(const char *path, struct measurement *measurement,
                                 struct error *error)
{
    struct trace_database database;
    struct catalog *catalog =
        trace_database_get(&database, path, &(struct convert_options){.jobs = measurement->jobs},
                           error)
            ? measure_files(&(struct measured_file){path, database.path}, 1, measurement, error)
            : NULL;
    trace_database_release(&database);
    return catalog;
}
