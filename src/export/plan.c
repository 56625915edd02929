#include "export/plan.h"

#include "base/alloc.h"
#include "base/units.h"
#include "export/draft.h"
#include "export/label.h"
#include "export/retire.h"
#include "query/rows.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#define EMPTY_FILE "empty.parquet"

static bool is_missing(const struct lake *lake, const char *path)
{
    char *full_path = lake_full_path(lake, path);
    bool is_gone = access(full_path, F_OK) != 0 && errno == ENOENT;
    free(full_path);
    return is_gone;
}

/* Removing its folder is how a user takes a table out of the lake. */
static void forget_removed_tables(const struct lake *lake)
{
    struct name_list names = catalog_list(lake->ledger, "SELECT name FROM lake_table");
    VEC_FOR_EACH (name, &names)
        if (is_missing(lake, *name))
            catalog_execute(
                lake->ledger,
                "DELETE FROM lake_table WHERE name = %Q;"
                "DELETE FROM lake_file WHERE of_table NOT IN (SELECT id FROM lake_table);"
                "DELETE FROM lake_piece WHERE of_table NOT IN (SELECT id FROM lake_table)",
                *name);
}

static bool check_file(const struct lake *lake, sqlite3_stmt *row, struct name_list *lost,
                       struct error *error)
{
    enum { ID, TABLE, FOLDER, SIZE };
    char *name = lake_file_path(column_text(row, TABLE), column_text(row, FOLDER),
                                sqlite3_column_int64(row, ID));
    char *path = lake_full_path(lake, name);
    struct stat status;
    bool is_sound = true;
    if (stat(path, &status) == 0)
        is_sound = status.st_size == sqlite3_column_int64(row, SIZE) ||
                   fail(error, "%s has changed; remove it to have its traces exported again", path);
    else if (errno == ENOENT)
        VEC_PUSH(lost, column_copy(row, ID));
    else
        is_sound = fail_errno(error, "%s", path);
    free(name);
    free(path);
    return is_sound;
}

static bool check_files(const struct lake *lake, struct error *error)
{
    struct name_list lost = {0};
    bool is_sound = true;
    for (sqlite3_stmt *row = catalog_query(lake->ledger,
                                           "SELECT f.id, name, folder, bytes FROM lake_file f "
                                           "JOIN lake_table t ON t.id = of_table",
                                           NULL, 0);
         catalog_step(lake->ledger, row);)
        is_sound = is_sound && check_file(lake, row, &lost, error);
    VEC_FOR_EACH (id, &lost)
        catalog_execute(lake->ledger,
                        "UPDATE lake_piece SET stamp = NULL, file = NULL WHERE file = %s;"
                        "DELETE FROM lake_file WHERE id = %s",
                        *id, *id);
    return is_sound;
}

/* Gaining columns is the one change that loses none of the rows which only the lake still has. */
static bool compare_columns(const struct lake *lake, struct export_table *table,
                            struct bytes in_lake, struct error *error)
{
    table->has_grown = !bytes_equal(in_lake, bytes_of(export_table_columns(table)));
    const struct bytes lost = table->has_grown ? export_table_lacks(table, in_lake) : NO_BYTES;
    return !lost.data ||
           fail(error,
                "%s/%s has the column %.*s, which that table does not have now" ERROR_NEXT_LINE
                "%s, or remove that folder, which loses its rows of pruned traces",
                lake->folder, table->name, BYTES_FORMAT(lost),
                table->module ? "export to a new lake"
                              : "use the tracemill that wrote it, or export to a new lake");
}

static bool learn_tables(struct export_run *run, struct error *error)
{
    enum { ID, NAME, COLUMNS, FINGERPRINT };
    const struct lake *lake = &run->lake;
    bool is_sound = true;
    VEC_FOR_EACH (table, &run->tables) {
        table->id = 0;
        table->has_grown = false;
    }
    for (sqlite3_stmt *row = catalog_query(
             lake->ledger, "SELECT id, name, columns, fingerprint FROM lake_table", NULL, 0);
         catalog_step(lake->ledger, row);) {
        struct export_table *table = export_tables_find(&run->tables, column_bytes(row, NAME));
        if (!table) {
            VEC_PUSH(&run->tables, (struct export_table){column_copy(row, NAME)});
            table = VEC_LAST(&run->tables);
        }
        table->id = sqlite3_column_int64(row, ID);
        if (table->fields.count)
            is_sound = is_sound && compare_columns(lake, table, column_bytes(row, COLUMNS), error);
        else
            table->fingerprint = sqlite3_column_int64(row, FINGERPRINT);
    }
    return is_sound;
}

/* It lets a table be read that has no rows. */
static bool ensure_empty_file(struct lake *lake, const struct export_table *table,
                              struct error *error)
{
    char *path = xasprintf("%s/%s" EMPTY_FILE, table->name,
                           table->origin == FROM_DATABASE ? LABEL_OF_NO_ROWS : "");
    struct draft draft;
    draft_begin(&draft, lake, export_table_schema(table));
    bool is_done = !(table->has_grown || is_missing(lake, path)) || draft_finish(&draft, error);
    if (is_done && draft.path)
        lake_move(lake, draft.path, path);
    draft_free(&draft);
    free(path);
    return is_done;
}

static void ensure_alias(const struct lake *lake, const struct export_table *table)
{
    char *path = lake_full_path(lake, table->alias);
    struct error warning;
    if (symlink(table->name, path) != 0 && errno != EEXIST) {
        fail_errno(&warning, "warning: cannot make %s a link to %s", path, table->name);
        print_error(warning.message);
    }
    free(path);
}

static bool enter_table(struct lake *lake, struct export_table *table, struct error *error)
{
    if (!table->id && !is_missing(lake, table->name))
        return fail(error,
                    "%s/%s exists, and %s/" LAKE_STATE " does not say what it holds; "
                    "export to another folder",
                    lake->folder, table->name, lake->folder);
    table->id =
        catalog_run(lake->ledger,
                    "INSERT INTO lake_table (name, columns, fingerprint) VALUES (?, ?2, ?3) "
                    "ON CONFLICT DO UPDATE SET columns = ?2, fingerprint = ?3 RETURNING id",
                    CELLS(cell_text(table->name), cell_text(export_table_columns(table)),
                          cell_integer(table->fingerprint)));
    if (table->has_grown) /* A piece is then stale wherever its database may have more. */
        catalog_run(lake->ledger,
                    "UPDATE lake_piece SET stamp = 0 WHERE of_table = ? AND stamp NOT NULL",
                    CELLS(cell_integer(table->id)));
    return ensure_empty_file(lake, table, error);
}

/* A row that only said that its source could not be read leaves the catalog once it can be. */
static void drop_unread(struct export_run *run, struct departures *departures)
{
    struct catalog *ledger = run->lake.ledger;
    VEC(int64_t) gone = {0};
    for (sqlite3_stmt *row = catalog_query(
             ledger, "SELECT id, source FROM lake_trace WHERE content_hash = ''", NULL, 0);
         catalog_step(ledger, row);)
        if (source_has_read(&run->source, column_text(row, 1)))
            VEC_PUSH(&gone, sqlite3_column_int64(row, 0));
    VEC_FOR_EACH (id, &gone) {
        for (sqlite3_stmt *row = catalog_query(
                 ledger, "SELECT file FROM lake_piece WHERE of_trace = ? AND file NOT NULL",
                 CELLS(cell_integer(*id)));
             catalog_step(ledger, row);)
            VEC_PUSH(departures, (struct departure){sqlite3_column_int64(row, 0), *id});
        catalog_run(ledger, "DELETE FROM lake_trace WHERE id = ?", CELLS(cell_integer(*id)));
    }
}

static void find_traces(struct export_run *run)
{
    VEC_FOR_EACH (trace, &run->source.traces)
        trace->id = catalog_run(run->lake.ledger,
                                "SELECT id FROM lake_trace WHERE source = ? AND content_hash = ?",
                                CELLS(cell_text(trace->source), cell_text(trace->content_hash)));
}

/* A trace keeps its catalog's id unless another has that. All shards come to the same ids. */
static void enter_traces(struct export_run *run)
{
    int64_t renumbered = 0;
    for (int is_second_choice = 0; is_second_choice <= 1; is_second_choice++) {
        VEC_FOR_EACH (trace, &run->source.traces) {
            if (trace->id || !trace->is_selected)
                continue;
            trace->id = catalog_run(
                run->lake.ledger, "INSERT OR IGNORE INTO lake_trace VALUES (?, ?, ?) RETURNING id",
                CELLS(is_second_choice ? CELL_NULL : cell_integer(trace->catalog_id),
                      cell_text(trace->source), cell_text(trace->content_hash)));
            renumbered += is_second_choice;
        }
    }
    if (renumbered && !run->source.database)
        fprintf(stderr,
                "tracemill: %s traces get another trace_id than in their catalog, "
                "as the lake has given theirs to others\n",
                format_count(renumbered).text);
}

struct comparison {
    struct export_run *run;
    struct map tables; /* By id: the place in the run's. */
    struct departures departures;
};

/* A piece whose database is gone stays as it is, since nothing could take its place. */
static bool can_export(const struct export_trace *trace, const struct export_table *table)
{
    return table->origin != FROM_DATABASE || trace->database;
}

/* Gives whether it has to be exported again. */
static bool compare_piece(struct comparison *comparison, struct export_trace *trace,
                          const struct export_table *table, sqlite3_stmt *row)
{
    enum { STAMP = 1, FILE_ID, FOLDER };
    if (sqlite3_column_type(row, STAMP) == SQLITE_NULL)
        return true;
    int64_t file = sqlite3_column_int64(row, FILE_ID);
    bool is_stale = sqlite3_column_int64(row, STAMP) != piece_stamp(trace, table) &&
                    can_export(trace, table) &&
                    (table->origin != FROM_DATABASE || access(trace->database, R_OK) == 0);
    bool is_misplaced = file && strcmp(column_text(row, FOLDER), piece_folder(trace, table)) != 0;
    if (file && (is_stale || is_misplaced))
        VEC_PUSH(&comparison->departures,
                 (struct departure){file, trace->id, is_stale ? NULL : piece_folder(trace, table)});
    trace->is_relabelled |= is_misplaced;
    trace->is_in_lake |= !is_stale && table->origin == FROM_DATABASE;
    return is_stale;
}

static void compare_trace(struct comparison *comparison, struct export_trace *trace)
{
    const struct export_tables *tables = &comparison->run->tables;
    struct catalog *ledger = comparison->run->lake.ledger;
    bool *is_due = trace->is_due = pool_alloc(tables->count * sizeof *is_due);
    for (size_t i = 0; i < tables->count; i++)
        is_due[i] = trace->is_selected && tables->items[i].is_asked;
    trace->is_in_lake = false;
    VEC(int64_t) stale = {0};
    for (sqlite3_stmt *row =
             catalog_query(ledger,
                           "SELECT p.of_table, stamp, file, folder FROM lake_piece p "
                           "LEFT JOIN lake_file f ON f.id = file WHERE of_trace = ?",
                           CELLS(cell_integer(trace->id)));
         catalog_step(ledger, row);) {
        size_t i = *map_slot(&comparison->tables, (uint64_t)sqlite3_column_int64(row, 0));
        if ((is_due[i] = compare_piece(comparison, trace, &tables->items[i], row)))
            VEC_PUSH(&stale, tables->items[i].id);
    }
    VEC_FOR_EACH (table_id, &stale)
        catalog_run(ledger,
                    "UPDATE lake_piece SET stamp = NULL WHERE of_trace = ? AND of_table = ?",
                    CELLS(cell_integer(trace->id), cell_integer(*table_id)));
    VEC_FREE(&stale);
    bool is_ours = input_share_has(comparison->run->options->share, trace->source);
    for (size_t i = 0; i < tables->count; i++)
        is_due[i] &=
            is_ours && tables->items[i].fields.count && can_export(trace, &tables->items[i]);
}

static bool reconcile(struct export_run *run, struct error *error)
{
    struct lake *lake = &run->lake;
    struct comparison comparison = {run};
    forget_removed_tables(lake);
    if (!check_files(lake, error) || !learn_tables(run, error))
        return false;
    VEC_FOR_EACH (table, &run->tables) {
        const bool is_kept = table->is_asked || (table->id && table->fields.count);
        if (is_kept && !enter_table(lake, table, error))
            return false;
        *map_slot(&comparison.tables, (uint64_t)table->id) = (uint64_t)(table - run->tables.items);
    }
    drop_unread(run, &comparison.departures);
    find_traces(run);
    VEC_FOR_EACH (trace, &run->source.traces)
        compare_trace(&comparison, trace);
    bool has_departures = comparison.departures.count;
    if (!retire(run, &comparison.departures, error))
        return false;
    if (has_departures)
        catalog_execute(lake->ledger,
                        "DELETE FROM lake_piece WHERE of_trace NOT IN (SELECT id FROM lake_trace)");
    enter_traces(run);
    return true;
}

bool plan_export(struct export_run *run, struct error *error)
{
    if (!lake_begin(&run->lake, error))
        return false;
    if (!reconcile(run, error)) {
        lake_roll_back(&run->lake);
        return false;
    }
    if (!lake_commit(&run->lake, error))
        return false;
    VEC_FOR_EACH (table, &run->tables)
        if (table->id && table->alias)
            ensure_alias(&run->lake, table);
    return true;
}

/* Only traces that are in `trace` count: other shards may still be at work on the rest. */
static const char uneven_tables[] =
    "WITH present AS MATERIALIZED (SELECT of_trace FROM lake_piece p "
    "  WHERE of_table = (SELECT id FROM lake_table WHERE name = 'trace') AND stamp NOT NULL "
    "  AND EXISTS (SELECT 1 FROM lake_piece WHERE of_trace = p.of_trace AND of_table NOT IN "
    "    (SELECT id FROM lake_table WHERE name IN ('trace', 'tag', 'metric')))),"
    "filled AS MATERIALIZED (SELECT of_table, count(stamp) AS traces "
    "  FROM present CROSS JOIN lake_piece USING (of_trace) GROUP BY of_table) "
    "SELECT name, ifnull(traces, 0) AS has, (SELECT count(*) FROM present) AS all_traces,"
    "  count(*) OVER () - 1 "
    "FROM lake_table LEFT JOIN filled ON of_table = id WHERE has < all_traces "
    "ORDER BY has, name LIMIT 1";

bool plan_check_evenness(struct export_run *run, struct error *error)
{
    enum { NAME, HAS, ALL, OTHERS };
    if (!lake_begin(&run->lake, error))
        return false;
    for (sqlite3_stmt *row = catalog_query(run->lake.ledger, uneven_tables, NULL, 0);
         catalog_step(run->lake.ledger, row);) {
        fprintf(stderr, "tracemill: warning: %s holds only %s of the lake's %s traces",
                column_text(row, NAME), format_count(sqlite3_column_int64(row, HAS)).text,
                format_count(sqlite3_column_int64(row, ALL)).text);
        if (sqlite3_column_int(row, OTHERS))
            fprintf(stderr, ", and %d more tables lack some", sqlite3_column_int(row, OTHERS));
        fputc('\n', stderr);
    }
    lake_roll_back(&run->lake);
    return true;
}
