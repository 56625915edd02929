#include "export/source.h"

#include "base/alloc.h"
#include "base/file.h"
#include "base/hash.h"
#include "batch/worker/describe.h"
#include "catalog/labels.h"
#include "catalog/store.h"
#include "export/label.h"
#include "query/rows.h"
#include "storage/open.h"

#include <fcntl.h>
#include <unistd.h>

#define HASHED_BYTES (256 * KIB)

enum { BYTES_PER_ROW = 24 }; /* Roughly, in a database. */

static uint64_t hash_columns(sqlite3_stmt *row, int first, uint64_t hash)
{
    for (int i = first; i < sqlite3_column_count(row); i++) {
        struct cell cell = cell_of_column(row, i);
        hash = cell_has_text(cell) ? hash_bytes(cell.text, hash) : key_mix(hash, cell.integer);
        hash = key_mix(hash, (uint64_t)cell.type);
    }
    return hash;
}

static int64_t hash_rows(const struct catalog *catalog, sqlite3_stmt *row, int64_t hash)
{
    while (row && catalog_step(catalog, row))
        hash = (int64_t)hash_columns(row, 0, (uint64_t)hash);
    return hash;
}

/* A database in an archive is the same trace whichever of the two is named. */
static void find_archive(struct source *source)
{
    char *traces = path_folder(source->database), *folder = path_folder(traces);
    if (strcmp(path_name(traces), STORE_TRACES) == 0 &&
        (source->catalog = catalog_open(folder, CATALOG_READ, &(struct error){0})))
        source->only_id = catalog_run(source->catalog,
                                      "SELECT id FROM trace WHERE path = '" STORE_TRACES "/' || ?",
                                      CELLS(cell_text(path_name(source->database))));
    if (!source->only_id) {
        catalog_close(source->catalog);
        source->catalog = NULL;
    }
    free(traces);
    free(folder);
}

static bool check_condition(struct catalog *catalog, const char *where, struct error *error)
{
    sqlite3_stmt *row = catalog_prepare_where(catalog, "id", where);
    bool is_sound = row || fail(error, "--where: %s", sqlite3_errmsg(catalog->db));
    sqlite3_finalize(row);
    return is_sound;
}

bool source_open(struct source *source, const struct export_options *options, struct error *error)
{
    const char *target = options->target;
    struct stat status;
    if (stat(target, &status) != 0)
        return fail_errno(error, "%s", target);
    if (S_ISDIR(status.st_mode))
        return (source->catalog = catalog_open(target, CATALOG_READ, error)) &&
               check_condition(source->catalog, options->where, error);
    if (options->where)
        return fail(error, "--where picks among a folder's traces, and %s is not a folder", target);
    sqlite3 *db = database_open_readonly(target, error);
    if (!db)
        return fail(error, "%s" ERROR_NEXT_LINE "export takes what 'batch' or 'convert' wrote",
                    error->message);
    sqlite3_close(db);
    if (!(source->database = realpath(target, NULL)))
        return fail_errno(error, "%s", target);
    find_archive(source);
    return true;
}

void source_close(struct source *source)
{
    catalog_close(source->catalog);
    free(source->database);
}

/* A database that has no catalog. */
struct lone {
    struct description description;
    const char *format;
    uint64_t trace_hash; /* The same for each conversion of a trace. */
    uint64_t file_hash;
    int64_t trace_bytes, bytes;
};

static bool hash_file(const char *path, struct lone *lone, struct error *error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    char *block = xmalloc(HASHED_BYTES);
    ssize_t size = -1;
    for (; fd >= 0 && (size = read(fd, block, HASHED_BYTES)) > 0; lone->bytes += size)
        lone->file_hash = hash_bytes((struct bytes){block, (size_t)size}, lone->file_hash);
    bool is_read = size == 0 || fail_errno(error, "cannot read %s", path);
    if (fd >= 0)
        close(fd);
    free(block);
    return is_read;
}

static bool describe_lone(const char *path, struct lone *lone, struct error *error)
{
    enum { FORMAT, BYTES };
    sqlite3 *db = database_open_readonly(path, error);
    if (!db)
        return false;
    describe_stored(db, &lone->description);
    sqlite3_stmt *row = statement_prepare(
        db, "SELECT min(str_value) FILTER (WHERE name = 'trace_type'),"
            "  sum(int_value) FILTER (WHERE name = 'trace_size_bytes'),"
            "  ifnull(min(str_value) FILTER (WHERE name = 'trace_uuid'),"
            "    (SELECT start_ts || ' ' || end_ts FROM trace_bounds)) FROM metadata");
    if (statement_next(row)) {
        lone->format = column_copy(row, FORMAT);
        lone->trace_bytes = sqlite3_column_int64(row, BYTES);
        lone->trace_hash = hash_columns(row, BYTES, 0);
    }
    sqlite3_finalize(row);
    sqlite3_close(db);
    return hash_file(path, lone, error);
}

static int64_t enter_lone(struct catalog *catalog, const char *path, const struct lone *lone)
{
    const struct description *description = &lone->description;
    const char *damage = description->status == STATUS_OK ? NULL : description->error.message;
    int64_t id = catalog_run(
        catalog,
        "INSERT INTO trace (source, file, content_hash, status, error, format, trace_bytes,"
        "  database_bytes, file_stamp, recorded_at) "
        "VALUES (?1, ?1, printf('%016x', ?2), ?3, ?4, ?5, ?6, ?7, ?8,"
        "  strftime('%Y-%m-%d %H:%M:%f', nullif(?9, 0) / 1000.0, 'unixepoch')) "
        "ON CONFLICT DO UPDATE SET (status, error, database_bytes, file_stamp) = (?3, ?4, ?7, ?8) "
        "RETURNING id",
        CELLS(cell_text(path), cell_integer((int64_t)lone->trace_hash),
              cell_text(status_name(description->status)), cell_text(damage),
              cell_text(lone->format), cell_integer(lone->trace_bytes), cell_integer(lone->bytes),
              cell_integer((int64_t)lone->file_hash), cell_integer(description->recorded_ms)));
    catalog_run(catalog, "UPDATE trace SET superseded = id != ? WHERE source = ?",
                CELLS(cell_integer(id), cell_text(path)));
    catalog_run(catalog, "UPDATE _numbering SET last_final_id = (SELECT max(id) FROM trace)", NULL,
                0);
    struct labeller labeller = labeller_begin(&(struct labels){0}, catalog);
    for (size_t i = 0; i + 1 < description->fact_count; i += 2)
        labeller_take_fact(&labeller, id, description->facts[i], description->facts[i + 1]);
    return id;
}

/* A copy of one that is known is no new trace. If that was moved here, its row follows. */
static int64_t find_original(struct catalog *ledger, const char *path, const struct lone *lone)
{
    int64_t id = 0;
    const char *original = NULL;
    for (sqlite3_stmt *row = catalog_query(
             ledger, "SELECT id, source FROM trace WHERE file_stamp = ? AND source != ?",
             CELLS(cell_integer((int64_t)lone->file_hash), cell_text(path)));
         catalog_step(ledger, row);) {
        id = sqlite3_column_int64(row, 0);
        original = column_copy(row, 1);
    }
    if (original && access(original, F_OK) != 0)
        catalog_execute(
            ledger,
            "UPDATE OR IGNORE lake_trace SET source = %Q WHERE (source, content_hash) = "
            "  (SELECT source, content_hash FROM trace WHERE id = %lld);"
            "UPDATE OR IGNORE trace SET source = %Q, file = %Q WHERE id = %lld",
            path, (long long)id, path, path, (long long)id);
    return id;
}

static bool adopt_lone(struct source *source, struct lake *lake, struct error *error)
{
    struct lone lone = {0};
    bool is_done = describe_lone(source->database, &lone, error) && lake_begin(lake, error);
    if (is_done && !(source->only_id = find_original(lake->ledger, source->database, &lone)))
        source->only_id = enter_lone(lake->ledger, source->database, &lone);
    description_free(&lone.description);
    return is_done && lake_commit(lake, error) &&
           (source->catalog = catalog_open(lake->state, CATALOG_READ, error));
}

bool source_has_read(const struct source *source, const char *name)
{
    static const char is_unread[] = "SELECT 1 FROM trace WHERE source = ? AND content_hash IS NULL";
    static const char is_known[] =
        "SELECT count(*) FROM trace WHERE source = ?1 OR " SOURCE_IS_BELOW("?1");
    return !source->database && !catalog_run(source->catalog, is_unread, CELLS(cell_text(name))) &&
           catalog_run(source->catalog, is_known, CELLS(cell_text(name)));
}

/* Of two columns of one name, the first is taken. A user can tag a trace with any text for these
 * two, which `tag` then holds. */
static const char trace_row[] =
    "SELECT ? AS id, iif(typeof(run_index) = 'integer', run_index, NULL) AS run_index,"
    "  iif(typeof(had_failures) = 'integer', had_failures, NULL) AS had_failures, * "
    "FROM trace WHERE id = ?";

sqlite3_stmt *source_rows(const struct source *source, const struct export_trace *trace,
                          enum origin origin)
{
    struct catalog *catalog = source->catalog;
    struct cell id = cell_integer(trace->catalog_id);
    if (origin == FROM_TRACE)
        return catalog_query(catalog, trace_row, CELLS(cell_integer(trace->id), id));
    if (origin == FROM_TAG)
        return catalog_query(catalog, "SELECT key, value FROM tag WHERE trace_id = ?", CELLS(id));
    return catalog_run(catalog, "SELECT 1 FROM sqlite_schema WHERE name = 'metric'", NULL, 0)
               ? catalog_query(catalog,
                               "SELECT name, subject, value, unit FROM metric WHERE trace_id = ?",
                               CELLS(id))
               : NULL;
}

/* Unpacking every metric of an archive would take longer than all else in a rerun. */
static int64_t stamp_metrics(const struct source *source, const struct export_trace *trace)
{
    static const char *const packed[] = {
        "SELECT kinds, lines FROM _metric_sheet WHERE trace_id = ?",
        "SELECT name, subject, value, unit FROM _metric_row WHERE trace_id = ?"};
    struct catalog *catalog = source->catalog;
    if (!database_has_table(catalog->db, "_metric_sheet"))
        return hash_rows(catalog, source_rows(source, trace, FROM_METRIC), 0);
    int64_t stamp = 0;
    for (size_t i = 0; i < COUNT_OF(packed); i++)
        stamp = hash_rows(catalog,
                          catalog_query(catalog, packed[i], CELLS(cell_integer(trace->catalog_id))),
                          stamp);
    return stamp;
}

/* The time that a conversion took tells it from another of the same version. */
static const char listing[] =
    "SELECT id, source, ifnull(content_hash, ''), ?1 || '/' || path, label, pruned,"
    "  id > (SELECT last_final_id FROM _numbering), ifnull(row_count, database_bytes / ?2),"
    "  database_bytes, converter_version, row_count, seconds, iif(seconds IS NULL, file_stamp, 0) "
    "FROM trace WHERE ?3 = 0 OR source = (SELECT source FROM trace WHERE id = ?3) ORDER BY id";
enum { ID, SOURCE, HASH, PATH, LABEL, IS_PRUNED, IS_UNFINISHED, ROWS, SIZE, CONVERSION };

static void add_trace(struct source *source, sqlite3_stmt *row, bool is_selected)
{
    struct export_trace trace = {.catalog_id = sqlite3_column_int64(row, ID),
                                 .source = column_copy(row, SOURCE),
                                 .content_hash = column_copy(row, HASH),
                                 .database = column_copy(row, PATH),
                                 .label = column_copy(row, LABEL),
                                 .rows = sqlite3_column_int64(row, ROWS),
                                 .bytes = sqlite3_column_int64(row, SIZE),
                                 .is_selected = is_selected,
                                 .is_pruned = sqlite3_column_int(row, IS_PRUNED)};
    if (trace.catalog_id == source->only_id)
        trace.database = source->database;
    trace.folder = label_folder(trace.label, &trace.has_exact_folder);
    trace.stamps[FROM_DATABASE] = (int64_t)hash_columns(row, CONVERSION, 0);
    VEC_PUSH(&source->traces, trace);
}

static bool select_ids(const struct source *source, const char *where, struct map *ids,
                       struct error *error)
{
    if (source->only_id) {
        map_slot(ids, (uint64_t)source->only_id);
        return true;
    }
    sqlite3_stmt *row = catalog_prepare_where(source->catalog, "id", where);
    while (statement_next(row))
        map_slot(ids, (uint64_t)sqlite3_column_int64(row, 0));
    return (row && sqlite3_finalize(row) == SQLITE_OK) ||
           fail(error, "--where: %s", sqlite3_errmsg(source->catalog->db));
}

bool source_list(struct source *source, const char *where, struct lake *lake, struct error *error)
{
    if (!source->catalog && !adopt_lone(source, lake, error))
        return false;
    struct catalog *catalog = source->catalog;
    struct map selected = {0};
    catalog_execute(catalog, "BEGIN");
    bool is_done = select_ids(source, where, &selected, error);
    for (sqlite3_stmt *row =
             catalog_query(catalog, listing,
                           CELLS(cell_text(catalog->folder), cell_integer(BYTES_PER_ROW),
                                 cell_integer(source->only_id)));
         catalog_step(catalog, row);) {
        bool is_selected = map_find(&selected, (uint64_t)sqlite3_column_int64(row, ID));
        if (sqlite3_column_int(row, IS_UNFINISHED))
            source->unfinished += is_selected;
        else
            add_trace(source, row, is_selected);
    }
    VEC_FOR_EACH (trace, &source->traces) {
        trace->stamps[FROM_METRIC] = stamp_metrics(source, trace);
        for (enum origin origin = FROM_TAG; origin < ORIGINS; origin++)
            trace->stamps[origin] = hash_rows(catalog, source_rows(source, trace, origin), 0);
    }
    catalog_execute(catalog, "COMMIT");
    return is_done;
}
