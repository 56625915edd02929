#include "lab/runs.h"

#include "base/hash.h"
#include "base/map.h"
#include "catalog/side_files.h"
#include "lab/phrases.h"
#include "query/rows.h"

/* temp.chosen lists the traces that are runs. */
#define RUNS "(SELECT *, coalesce(label, '') AS run_label FROM trace WHERE id IN chosen) AS run"

/* A source's earlier content still counts if it was the run of another night. */
#define IS_REPLACED                                                                      \
    "superseded AND ((SELECT label FROM trace WHERE source = run.source AND id > run.id" \
    "                 ORDER BY id) IS NULL"                                              \
    "  OR EXISTS (SELECT 1 FROM trace WHERE source = run.source AND label = run.label"   \
    "             AND (id > run.id OR NOT superseded)))"

enum { LISTED_LABELS_BYTES = 700 }; /* What fits in an error. */

static int compare_labels(const void *a, const void *b)
{
    const struct label *first = a, *second = b;
    int order = strcmp(first->recorded_at, second->recorded_at);
    return order ? order : strverscmp(first->name, second->name);
}

static bool choose_traces(struct runs *runs, struct error *error)
{
    struct catalog *catalog = runs->catalog;
    const char *where = runs->filter->where;
    catalog_execute(catalog, "CREATE TEMP TABLE chosen (id INTEGER PRIMARY KEY)");
    sqlite3_stmt *row = catalog_prepare_where(catalog, "id, status != 'skipped'", where);
    size_t count = 0;
    for (; statement_next(row); count++)
        if (sqlite3_column_int(row, 1))
            catalog_run(catalog, "INSERT INTO chosen VALUES (?)", CELLS(cell_of_column(row, 0)));
    if (!row || sqlite3_finalize(row) != SQLITE_OK)
        return fail(error, "--where: %s", sqlite3_errmsg(catalog->db));
    return count || !where || fail(error, "--where picks no trace");
}

/* Side files go without a word, unless a story may have been meant to be judged by them. */
static void pass_over_side_files(struct runs *runs)
{
    struct catalog *catalog = runs->catalog;
    const enum file_kind kind = side_files_find(catalog, runs->filter->where);
    catalog_execute(catalog, "DELETE FROM chosen WHERE id IN (SELECT id FROM side_file)");
    if (kind != FILE_TRACE)
        VEC_PUSH(&runs->notices, pool_printf("There are no traces, so the runs are the %ss.",
                                             file_kind_name(kind)));
    const struct name_list stories = catalog_list(
        catalog, "SELECT story FROM side_file JOIN trace USING (id) "
                 "WHERE kind != 'log' AND story NOT NULL EXCEPT SELECT story FROM " RUNS);
    if (stories.count)
        VEC_PUSH(
            &runs->notices,
            pool_printf("The story %s%s has no %ss, and is not judged; --where can pick it alone.",
                        stories.items[0],
                        stories.count > 1 ? pool_printf(", like %zu more,", stories.count - 1) : "",
                        file_kind_name(kind)));
}

static void pass_over_unlabelled(struct runs *runs)
{
    if (!catalog_run(runs->catalog, "SELECT count(label) FROM " RUNS, NULL, 0))
        return;
    int64_t count = catalog_run(
        runs->catalog, "SELECT count(*) FROM " RUNS " WHERE label IS NULL AND NOT superseded", NULL,
        0);
    catalog_execute(runs->catalog,
                    "DELETE FROM chosen WHERE id IN (SELECT id FROM trace WHERE label IS NULL)");
    if (count)
        VEC_PUSH(&runs->notices,
                 pool_printf("Left out %s with no label; 'tracemill tag' gives one.",
                             spell_count((size_t)count, "trace")));
}

static void load_labels(struct runs *runs)
{
    /* A copy has the date of another night, and a failed trace only that of its file. */
    sqlite3_stmt *row = catalog_query(
        runs->catalog,
        "WITH dated AS (SELECT run_label, recorded_at, 2 * (status = 'failed') +"
        "  (id > min(id) OVER (PARTITION BY ifnull(content_hash, id))) AS doubt FROM " RUNS "),"
        "ranked AS (SELECT *, min(doubt) OVER (PARTITION BY run_label) AS least_doubt,"
        "  row_number() OVER (PARTITION BY run_label, doubt ORDER BY recorded_at) AS place,"
        "  count(*) OVER (PARTITION BY run_label, doubt) AS places FROM dated) "
        "SELECT run_label, ifnull(recorded_at, '') FROM ranked "
        "WHERE doubt = least_doubt AND place = (places + 1) / 2",
        NULL, 0);
    while (catalog_step(runs->catalog, row))
        VEC_PUSH(&runs->labels, (struct label){column_copy(row, 0), column_copy(row, 1)});
    VEC_SORT(&runs->labels, compare_labels);
}

static int compare_runs(const void *a, const void *b)
{
    const struct story_run *first = a, *second = b;
    return first->label != second->label ? COMPARE(first->label, second->label)
                                         : COMPARE(first->trace_id, second->trace_id);
}

static void load_stories(struct runs *runs, const struct map *label_indexes)
{
    enum {
        STORY_NUMBER,
        BENCHMARK,
        STORY,
        ID,
        LABEL,
        SOURCE,
        DATABASE,
        CONTENT,
        LEFT_OUT,
        IS_CONVERTED,
        WENT_WRONG
    };
    /* A failed trace cannot name its benchmark, so it joins the story that its path names. */
    sqlite3_stmt *row = catalog_query(
        runs->catalog,
        "SELECT dense_rank() OVER (ORDER BY suite, story), * FROM ("
        "SELECT coalesce(benchmark,"
        "         iif(status = 'failed', max(benchmark) OVER (PARTITION BY story), NULL)) AS suite,"
        "       story, id, run_label, source, ?2 || '/' || path, ifnull(content_hash, id),"
        "       CASE WHEN " IS_REPLACED " THEN 'superseded: its file has other content now'"
        "            WHEN had_failures THEN 'had failures'"
        "            WHEN status = 'failed' OR (status = 'damaged' AND NOT ?1)"
        "            THEN status || coalesce(': ' || error, '')"
        "            ELSE (SELECT value FROM tag WHERE (trace_id, key) = (id, 'left_out')) END,"
        "       status != 'failed', NOT superseded AND (had_failures OR status != 'ok') "
        "FROM " RUNS ") ORDER BY 1",
        CELLS(cell_integer(runs->filter->include_damaged), cell_text(runs->catalog->folder)));
    while (catalog_step(runs->catalog, row)) {
        if ((size_t)sqlite3_column_int64(row, STORY_NUMBER) > runs->stories.count)
            VEC_PUSH(&runs->stories,
                     (struct story){column_copy(row, BENCHMARK), column_copy(row, STORY)});
        const uint64_t *label =
            map_find(label_indexes, hash_bytes(bytes_of(column_text(row, LABEL)), 0));
        if (label) /* Else a batch has added it since the labels were read. */
            VEC_PUSH(&VEC_LAST(&runs->stories)->runs,
                     (struct story_run){sqlite3_column_int64(row, ID), *label,
                                        column_copy(row, SOURCE), column_copy(row, DATABASE),
                                        column_copy(row, LEFT_OUT),
                                        hash_bytes(column_bytes(row, CONTENT), 0),
                                        sqlite3_column_int(row, IS_CONVERTED),
                                        sqlite3_column_int(row, WENT_WRONG)});
    }
    VEC_FOR_EACH (story, &runs->stories)
        VEC_SORT(&story->runs, compare_runs);
}

bool runs_load(struct catalog *catalog, const struct run_filter *filter, struct runs *runs,
               struct error *error)
{
    *runs = (struct runs){catalog, filter};
    if (!choose_traces(runs, error))
        return false;
    pass_over_side_files(runs);
    pass_over_unlabelled(runs);
    load_labels(runs);
    struct map label_indexes = {0};
    for (size_t i = 0; i < runs->labels.count; i++)
        *map_slot(&label_indexes, hash_bytes(bytes_of(runs->labels.items[i].name), 0)) = i;
    load_stories(runs, &label_indexes);
    map_free(&label_indexes);
    return true;
}

bool runs_find_label(const struct runs *runs, const char *name, size_t *label, struct error *error)
{
    const struct label *labels = runs->labels.items;
    for (*label = 0; *label < runs->labels.count; ++*label)
        if (strcmp(labels[*label].name, name) == 0)
            return true;
    if (runs->labels.count == 0 || (runs->labels.count == 1 && !*labels[0].name))
        return fail(error,
                    "unknown label '%s': no trace has a label; "
                    "'tracemill batch --tag label=NAME' gives one",
                    name);
    struct buffer known = {0};
    size_t left = runs->labels.count;
    for (; left > 0 && known.count < LISTED_LABELS_BYTES; left--)
        buffer_printf(&known, "%s%s", known.count ? ", " : "", labels[left - 1].name);
    if (left)
        buffer_printf(&known, " and %zu earlier", left);
    return fail(error, "unknown label '%s'%s; the labels, latest first, are: %s", name,
                runs->filter->where ? " among the traces that --where picks" : "", known.items);
}

bool filter_takes_metric(const struct run_filter *filter, const char *name)
{
    VEC_FOR_EACH (glob, &filter->metric_globs)
        if (sqlite3_strglob(*glob, name) == 0)
            return true;
    return filter->metric_globs.count == 0;
}

void append_name_part(struct buffer *name, const char *part)
{
    if (part && *part)
        buffer_printf(name, "%s%s", name->count ? "/" : "", part);
}

const char *story_title(const struct story *story)
{
    struct buffer title = {0};
    append_name_part(&title, story->benchmark);
    append_name_part(&title, story->name);
    const char *name = title.count ? title.items : "(no story)";
    return story->group ? pool_printf("%s (%s)", name, story->group) : name;
}
