#include "export/retire.h"

#include "base/alloc.h"
#include "export/draft.h"
#include "export/threads.h"
#include "parquet/reader.h"
#include "query/rows.h"

/* One of the files that an old one becomes. */
struct heir {
    const char *folder;
    struct draft draft;
    struct parquet_rows rows;
    int64_t file;
};

struct old_file {
    int64_t id, table_id;
    const char *table, *folder;
    bool needs_rewriting;
    const char *moves_to;        /* The folder that takes it as it is, or NULL. */
    struct parquet_schema grown; /* Empty if it keeps its columns. */

    VEC(struct heir) heirs; /* The first takes its place. */
    struct map places;      /* By the id of a trace that leaves: its heir, or DROPPED. */
    char *failure;
};

#define DROPPED UINT64_MAX

struct retirement {
    struct lake *lake;
    VEC(struct old_file) files;
};

static int compare_departures(const void *first, const void *second)
{
    const struct departure *a = first, *b = second;
    return a->file != b->file ? COMPARE(a->file, b->file)
                              : strcmp(a->folder ? a->folder : "", b->folder ? b->folder : "");
}

static struct old_file describe(const struct export_run *run, int64_t id,
                                const struct departure *departures, size_t count)
{
    enum { TABLE_ID, TABLE, FOLDER, PIECES };
    struct catalog *ledger = run->lake.ledger;
    struct old_file file = {id};
    bool leaves_whole = false;
    for (sqlite3_stmt *row = catalog_query(
             ledger,
             "SELECT t.id, name, folder, (SELECT count(*) FROM lake_piece WHERE file = ?1) "
             "FROM lake_file f JOIN lake_table t ON t.id = of_table WHERE f.id = ?1",
             CELLS(cell_integer(id)));
         catalog_step(ledger, row);) {
        file.table_id = sqlite3_column_int64(row, TABLE_ID);
        file.table = column_copy(row, TABLE);
        file.folder = column_copy(row, FOLDER);
        leaves_whole = count && sqlite3_column_int64(row, PIECES) == (int64_t)count &&
                       !compare_departures(departures, departures + count - 1);
    }
    const struct export_table *table = export_tables_find(&run->tables, bytes_of(file.table));
    if (table->has_grown)
        file.grown = export_table_schema(table);
    const char *destination = count ? departures->folder : NULL;
    file.needs_rewriting = !leaves_whole || (table->has_grown && destination);
    file.moves_to = file.needs_rewriting ? NULL : destination;
    VEC_PUSH(&file.heirs, (struct heir){file.folder, .file = file.id});
    for (size_t i = 0; i < count; i++) {
        const struct departure *it = &departures[i];
        if (it->folder && strcmp(it->folder, VEC_LAST(&file.heirs)->folder) != 0)
            VEC_PUSH(&file.heirs, (struct heir){it->folder});
        *map_slot(&file.places, (uint64_t)it->trace_id) =
            it->folder ? file.heirs.count - 1 : DROPPED;
    }
    return file;
}

/* For each field of `to`, its place in `from`, or -1. In pool memory. */
static const ptrdiff_t *match_fields(struct parquet_schema from, struct parquet_schema to)
{
    ptrdiff_t *places = pool_alloc(to.count * sizeof *places);
    for (size_t i = 0; i < to.count; i++) {
        places[i] = (ptrdiff_t)from.count - 1;
        while (places[i] >= 0 && strcmp(from.fields[places[i]].name, to.fields[i].name) != 0)
            places[i]--;
    }
    return places;
}

static void write_gathered(struct old_file *file, struct parquet_group *group)
{
    VEC_FOR_EACH (heir, &file->heirs) {
        draft_add(&heir->draft, &heir->rows, group);
        parquet_rows_free(&heir->rows);
    }
}

/* All heirs together gather no more rows than one row group has. */
static bool share_rows(struct old_file *file, struct parquet_reader *reader, struct error *error)
{
    const struct parquet_schema schema = file->heirs.items[0].draft.writer.schema;
    const ptrdiff_t *sources = match_fields(parquet_reader_schema(reader), schema);
    struct parquet_group group = {0};
    size_t gathered = 0;
    for (const struct cell *row; (row = parquet_read_row(reader));) {
        const uint64_t *place = map_find(&file->places, (uint64_t)row[0].integer);
        if (place && *place == DROPPED)
            continue;
        struct parquet_rows *rows = &file->heirs.items[place ? *place : 0].rows;
        if (!rows->columns)
            *rows = parquet_rows_new(schema);
        for (size_t i = 0; i < schema.count; i++)
            parquet_rows_add(rows, i, sources[i] < 0 ? CELL_NULL : row[sources[i]]);
        if (++gathered == PARQUET_GROUP_ROWS || parquet_rows_are_full(rows)) {
            write_gathered(file, &group);
            gathered = 0;
        }
    }
    write_gathered(file, &group);
    parquet_group_free(&group);
    return parquet_reader_check(reader, error);
}

static void rewrite(void *context, size_t index)
{
    const struct retirement *retirement = context;
    struct old_file *file = &retirement->files.items[index];
    if (!file->needs_rewriting)
        return;
    struct error error;
    char *name = lake_file_path(file->table, file->folder, file->id);
    char *path = lake_full_path(retirement->lake, name);
    struct parquet_reader *reader = parquet_reader_open(path, &error);
    if (reader)
        VEC_FOR_EACH (heir, &file->heirs)
            draft_begin(&heir->draft, retirement->lake,
                        file->grown.count ? file->grown : parquet_reader_schema(reader));
    bool is_done = (reader && share_rows(file, reader, &error)) ||
                   fail(&error, "%s; remove it to have its traces exported again", error.message);
    VEC_FOR_EACH (heir, &file->heirs)
        is_done = is_done && (!heir->draft.path || draft_finish(&heir->draft, &error));
    file->failure = is_done ? NULL : xstrdup(error.message);
    free(name);
    free(path);
}

/* The old file changes before any new one appears, so that no row is ever there twice. */
static void replace(struct lake *lake, struct old_file *file)
{
    const struct draft *rest = &file->heirs.items[0].draft;
    struct cell id = cell_integer(file->id);
    char *path = lake_file_path(file->table, file->folder, file->id);
    if (rest->path) {
        lake_move(lake, rest->path, path);
        catalog_run(lake->ledger, "UPDATE lake_file SET bytes = ? WHERE id = ?",
                    CELLS(cell_integer(rest->writer.bytes), id));
    } else if (file->moves_to) {
        char *new_path = lake_file_path(file->table, file->moves_to, file->id);
        lake_move(lake, path, new_path);
        catalog_run(lake->ledger, "UPDATE lake_file SET folder = ? WHERE id = ?",
                    CELLS(cell_text(file->moves_to), id));
        VEC_LAST(&file->heirs)->file = file->id;
        free(new_path);
    } else {
        lake_remove(lake, path);
        catalog_run(lake->ledger, "DELETE FROM lake_file WHERE id = ?", CELLS(id));
    }
    free(path);
}

static void record(struct lake *lake, struct old_file *file)
{
    replace(lake, file);
    VEC_FOR_EACH (heir, &file->heirs)
        if (!heir->file)
            heir->file = draft_submit(&heir->draft, file->table_id, file->table, heir->folder);
    MAP_FOR_EACH (place, &file->places)
        catalog_run(lake->ledger,
                    "UPDATE lake_piece SET file = ?1, stamp = iif(?1 IS NULL, NULL, stamp) "
                    "WHERE of_trace = ?2 AND of_table = ?3",
                    CELLS(place->value == DROPPED
                              ? CELL_NULL
                              : cell_integer(file->heirs.items[place->value].file),
                          cell_integer((int64_t)place->key), cell_integer(file->table_id)));
}

static void list_files(const struct export_run *run, struct departures *departures,
                       struct retirement *retirement)
{
    struct map is_listed = {0};
    VEC_SORT(departures, compare_departures);
    for (size_t first = 0, end = 0; first < departures->count; first = end) {
        const int64_t id = departures->items[first].file;
        while (end < departures->count && departures->items[end].file == id)
            end++;
        VEC_PUSH(&retirement->files, describe(run, id, departures->items + first, end - first));
        map_slot(&is_listed, (uint64_t)id);
    }
    VEC_FOR_EACH (table, &run->tables) {
        if (!table->has_grown)
            continue;
        for (sqlite3_stmt *row =
                 catalog_query(run->lake.ledger, "SELECT id FROM lake_file WHERE of_table = ?",
                               CELLS(cell_integer(table->id)));
             catalog_step(run->lake.ledger, row);)
            if (!map_find(&is_listed, (uint64_t)sqlite3_column_int64(row, 0)))
                VEC_PUSH(&retirement->files, describe(run, sqlite3_column_int64(row, 0), NULL, 0));
    }
}

bool retire(struct export_run *run, struct departures *departures, struct error *error)
{
    struct retirement retirement = {&run->lake};
    list_files(run, departures, &retirement);
    threads_run(run, run->budget.slots, retirement.files.count, rewrite, &retirement);
    bool is_done = true;
    VEC_FOR_EACH (file, &retirement.files) {
        is_done = is_done && (!file->failure || fail(error, "%s", file->failure));
        if (is_done)
            record(&run->lake, file);
        VEC_FOR_EACH (heir, &file->heirs)
            draft_free(&heir->draft);
        free(file->failure);
    }
    return is_done;
}
