#include "lab/series.h"

#include "base/hash.h"
#include "base/map.h"
#include "catalog/metric_reader.h"
#include "lab/names.h"
#include "query/json.h"
#include "query/rows.h"

/* A metric while its values arrive, run after run. */
struct family {
    struct metric metric;
    bool is_wanted, is_of_slices;
    int64_t version;             /* Of the definition whose values are taken. */
    const struct story_run *run; /* The last that had a value, */
    bool is_run_outdated;        /* and whether another version gave it. */
};

struct gathering {
    struct series series;
    size_t spare; /* Values of the last run beyond its first. */
    bool is_folded;
};

struct loader {
    const struct runs *runs;
    const struct story *story;
    struct series_query query;
    sqlite3_stmt *kind, *version;
    struct map families, gatherings;
    struct buffer folded;
    const struct story_run *run;
};

static bool takes_run(const struct loader *loader, const struct story_run *run)
{
    const size_t *labels = loader->query.labels;
    return !run->left_out &&
           (run->label == labels[BASE] || run->label == labels[NEW] ||
            (loader->query.between && run->label > labels[BASE] && run->label < labels[NEW]));
}

/* The hash of the file's text when the run was measured, or 0 if that is not known. A file that
 * has been renamed is known by the hash that is wanted. */
static int64_t version_of(const struct loader *loader, const struct family *family,
                          const struct story_run *run)
{
    cells_bind(loader->version, CELLS(cell_integer(run->trace_id), cell_text(family->metric.file),
                                      cell_integer(family->version)));
    int64_t version = catalog_step(loader->runs->catalog, loader->version)
                          ? sqlite3_column_int64(loader->version, 0)
                          : 0;
    sqlite3_reset(loader->version);
    return version;
}

/* That of the latest run, among those that can still be measured if there are any. */
static int64_t current_version(const struct loader *loader, const struct family *family)
{
    int64_t of_pruned = 0;
    for (size_t i = loader->story->runs.count; i-- > 0;) {
        const struct story_run *run = &loader->story->runs.items[i];
        int64_t version = takes_run(loader, run) ? version_of(loader, family, run) : 0;
        if (version && run->database)
            return version;
        of_pruned = of_pruned ? of_pruned : version;
    }
    return of_pruned;
}

static void begin_family(const struct loader *loader, struct family *family, const char *name)
{
    struct metric *metric = &family->metric;
    metric->name = pool_copy(bytes_of(name)).data;
    cells_bind(loader->kind, CELLS(cell_text(name)));
    while (catalog_step(loader->runs->catalog, loader->kind)) {
        enum better better = better_named(column_text(loader->kind, 0));
        metric->better = better == BETTER_COUNT ? BETTER_LOWER : better;
        metric->file = column_copy(loader->kind, 1);
    }
    sqlite3_reset(loader->kind);
    family->is_wanted = filter_takes_metric(loader->runs->filter, name);
    family->is_of_slices = metric_is(metric, "slice.total") || metric_is(metric, "slice.count");
    /* A built-in metric keeps its meaning, however its SQL is spelled. */
    if (metric->file && sqlite3_strglob("built-in/*", metric->file) != 0)
        family->version = current_version(loader, family);
}

static uint32_t run_number(const struct loader *loader)
{
    return (uint32_t)(loader->run - loader->story->runs.items);
}

/* NULL if this run's values of the metric are not to be taken. */
static const struct family *find_family(struct loader *loader, const char *name)
{
    struct family *family =
        map_object(&loader->families, hash_bytes(bytes_of(name), 0), sizeof *family);
    if (!family->metric.name)
        begin_family(loader, family, name);
    if (family->run != loader->run) {
        family->run = loader->run;
        family->is_run_outdated =
            family->version && version_of(loader, family, loader->run) != family->version;
        family->metric.outdated += family->is_run_outdated;
        if (!family->is_run_outdated)
            VEC_PUSH(&family->metric.runs, run_number(loader));
    }
    return family->is_wanted && !family->is_run_outdated ? family : NULL;
}

static void end_run(struct gathering *gathering)
{
    if (gathering->spare == 0)
        return;
    gathering->series.values.count -= gathering->spare;
    double *values = VEC_LAST(&gathering->series.values);
    *values = sample_median(sample_of(values, gathering->spare + 1));
    gathering->spare = 0;
}

static uint64_t key_of(const char *name, struct bytes subject, const char *unit)
{
    return hash_bytes(bytes_of(unit), hash_bytes(subject, hash_bytes(bytes_of(name), 0)));
}

uint64_t series_key_of_slice(struct bytes folded_name)
{
    return key_of("slice.total", folded_name, "ns");
}

static void gather(void *context, const struct metric_value *row)
{
    struct loader *loader = context;
    const struct family *family = find_family(loader, row->name);
    if (!family)
        return;
    bool folds = family->is_of_slices && !loader->query.as_stored;
    struct bytes subject =
        folds ? name_fold(&loader->folded, row->subject) : bytes_of(row->subject);
    uint64_t key = key_of(row->name, subject, row->unit);
    struct gathering *gathering = map_object(&loader->gatherings, key, sizeof *gathering);
    struct series *series = &gathering->series;
    /* A name that is always spelled the same way is shown that way. */
    if (!series->story) {
        *series =
            (struct series){loader->story, &family->metric, pool_copy(bytes_of(row->subject)).data,
                            pool_copy(bytes_of(row->unit)).data, key};
    } else if (folds && !gathering->is_folded && strcmp(series->subject, row->subject) != 0) {
        series->subject = pool_copy(subject).data;
        gathering->is_folded = true;
    }
    if (series->runs.count == 0 || *VEC_LAST(&series->runs) != run_number(loader)) {
        end_run(gathering);
        VEC_PUSH(&series->runs, run_number(loader));
        VEC_PUSH(&series->values, row->value);
    } else if (folds) {
        *VEC_LAST(&series->values) += row->value;
    } else {
        VEC_PUSH(&series->values, row->value);
        gathering->spare++;
    }
}

static int compare_series(const void *a, const void *b)
{
    const struct series *first = a, *second = b;
    int order = strcmp(first->metric->name, second->metric->name);
    order = order ? order : strcmp(first->subject, second->subject);
    return order ? order : strcmp(first->unit, second->unit);
}

series_list series_load(const struct runs *runs, const struct story *story,
                        struct series_query query)
{
    struct loader loader = {
        runs, story, query,
        catalog_prepare(runs->catalog, "SELECT better, file FROM metric_kind WHERE name = ?"),
        catalog_prepare(runs->catalog, "SELECT hash FROM _measured WHERE trace_id = ?1 "
                                       "AND (file = ?2 OR hash = ?3) ORDER BY file != ?2")};
    struct metric_reader *reader = metric_reader_open(runs->catalog);
    VEC_FOR_EACH (run, &story->runs) {
        loader.run = run;
        if (takes_run(&loader, run))
            metric_reader_visit(reader, run->trace_id, gather, &loader);
    }
    metric_reader_close(reader);
    sqlite3_finalize(loader.kind);
    sqlite3_finalize(loader.version);
    series_list list = {0};
    MAP_FOR_EACH (entry, &loader.gatherings) {
        struct gathering *gathering = map_find_object(&loader.gatherings, entry->key);
        end_run(gathering);
        VEC_PUSH(&list, gathering->series);
    }
    VEC_SORT(&list, compare_series);
    map_free(&loader.gatherings);
    return list;
}

bool metric_is(const struct metric *metric, const char *glob)
{
    return sqlite3_strglob(glob, metric->name) == 0;
}

struct sample series_at(const struct series *series, size_t label)
{
    VEC(double) values = {0};
    for (size_t i = 0; i < series->runs.count; i++)
        if (series_run(series, i)->label == label)
            VEC_PUSH(&values, series->values.items[i]);
    return values.count ? sample_of(values.items, values.count) : (struct sample){0};
}

void story_write_name(yajl_gen json, const struct story *story)
{
    json_field(json, "benchmark", cell_text(story->benchmark));
    json_field(json, "story", cell_text(story->name));
    json_field(json, "group", cell_text(story->group));
}

void series_write_name(yajl_gen json, const struct series *series)
{
    json_field(json, "metric", cell_text(series->metric->name));
    json_field(json, "subject", cell_text(series->subject));
    json_field(json, "unit", cell_text(series->unit));
    json_field(json, "better", cell_text(better_names[series->metric->better]));
}
