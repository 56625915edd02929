#include "lab/nesting.h"

#include "base/map.h"
#include "lab/names.h"
#include "storage/open.h"

#define EXPLAINED_SHARE 0.75 /* Of a parent's loss. */
#define NAME_OF_SLICE "ifnull(s.name, '')" AND_MACHINE("track")

/* A name of slices that regressed. */
struct suspect {
    struct finding *finding;
    double total;      /* Its time in the trace. */
    struct map inside; /* By suspect: how much of that one's time lies directly in this one. */
    struct suspect *cause;
};

static void measure_nesting(sqlite3 *db, const struct map *suspects)
{
    enum { ID, PARENT, DUR, NAME };
    VEC(struct suspect *) innermost = {0}; /* By slice: the suspect that it is, or lies in. */
    struct buffer folded = {0};
    sqlite3_stmt *row =
        statement_prepare(db, "SELECT s.id, ifnull(s.parent_id, s.id), max(dur, 0), " NAME_OF_SLICE
                              " FROM slice s LEFT JOIN track ON track.id = track_id ORDER BY s.id");
    while (statement_next(row)) {
        struct suspect *outer = *VEC_AT(&innermost, (uint32_t)sqlite3_column_int(row, PARENT));
        struct suspect *own = map_find_object(
            suspects, series_key_of_slice(name_fold(&folded, column_text(row, NAME))));
        *VEC_AT(&innermost, (uint32_t)sqlite3_column_int(row, ID)) = own ? own : outer;
        if (own)
            own->total += sqlite3_column_double(row, DUR);
        if (own && outer && own != outer)
            *map_slot(&outer->inside, (uintptr_t)own) += (uint64_t)sqlite3_column_int64(row, DUR);
    }
    sqlite3_finalize(row);
    VEC_FREE(&innermost);
}

static struct suspect *root_cause(struct suspect *suspect)
{
    while (suspect->cause)
        suspect = suspect->cause;
    return suspect;
}

/* A child's loss is taken to be spread evenly over its time. */
static void find_cause(struct suspect *parent)
{
    struct suspect *cause = NULL;
    double explained = 0, most = 0;
    MAP_FOR_EACH (entry, &parent->inside) {
        struct suspect *child = (struct suspect *)(uintptr_t)entry->key;
        if (entry->value == 0 || root_cause(child) == parent)
            continue;
        double loss = finding_shift(child->finding) * (double)entry->value / child->total;
        explained += loss;
        if (loss > most) {
            most = loss;
            cause = child;
        }
    }
    if (explained >= EXPLAINED_SHARE * finding_shift(parent->finding))
        parent->cause = cause;
}

static sqlite3 *open_a_run(const struct story *story, size_t label)
{
    struct error error;
    sqlite3 *db = NULL;
    VEC_FOR_EACH (run, &story->runs)
        if (!db && run->label == label && run->database && !run->left_out)
            db = database_open_readonly(run->database, &error);
    return db;
}

void fold_parents(struct finding *findings, size_t count, size_t new_label)
{
    struct map by_key = {0};
    VEC(struct suspect *) suspects = {0};
    for (struct finding *finding = findings; finding < findings + count; finding++) {
        if (finding->difference->verdict == VERDICT_REGRESSED &&
            metric_is(finding->series->metric, "slice.total")) {
            VEC_PUSH(&suspects, map_object(&by_key, finding->series->key, sizeof(struct suspect)));
            (*VEC_LAST(&suspects))->finding = finding;
        }
    }
    sqlite3 *db = suspects.count > 1 ? open_a_run(findings->series->story, new_label) : NULL;
    if (!db)
        return;
    measure_nesting(db, &by_key);
    sqlite3_close(db);
    VEC_FOR_EACH (suspect, &suspects)
        find_cause(*suspect);
    VEC_FOR_EACH (suspect, &suspects)
        if ((*suspect)->cause)
            (*suspect)->finding->explained_by = root_cause(*suspect)->finding->series;
}
