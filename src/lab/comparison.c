#include "lab/comparison.h"

#include "query/json.h"

#include <math.h>

enum { BASE, NEW, SIDES };

/* How a story's runs fall on the two sides. */
struct attendance {
    size_t recorded[SIDES], counted[SIDES];
    bool any_converted;
};

static struct attendance take_attendance(const struct story *story, const size_t labels[SIDES],
                                         struct comparison *comparison)
{
    struct attendance attendance = {0};
    VEC_FOR_EACH (run, &story->runs) {
        if (run->label != labels[BASE] && run->label != labels[NEW])
            continue;
        for (int side = BASE; side < SIDES; side++) {
            attendance.recorded[side] += run->label == labels[side];
            attendance.counted[side] += run->label == labels[side] && !run->left_out;
        }
        attendance.any_converted |= run->is_converted;
        if (run->left_out)
            VEC_PUSH(&comparison->left_out, run);
    }
    return attendance;
}

/* The part of the findings that belongs to a story. */
struct chapter {
    const struct story *story;
    struct attendance attendance;
    size_t start, end;
};

/* Why the story cannot be judged, or NULL if it can. */
static const char *find_problem(const struct comparison *comparison, const struct chapter *chapter)
{
    size_t runs_needed = SIZE_MAX;
    for (size_t i = chapter->start; i < chapter->end; i++) {
        const struct difference *difference = comparison->findings.items[i].difference;
        if (difference->verdict != VERDICT_UNKNOWN)
            return NULL;
        runs_needed = MIN(runs_needed, difference->runs_needed);
    }
    const size_t *counted = chapter->attendance.counted;
    int lacking = counted[BASE] && !counted[NEW] ? NEW : BASE;
    const char *label = lacking == BASE ? comparison->base : comparison->new;
    struct buffer problem = {0};
    if (chapter->attendance.recorded[lacking] == 0)
        buffer_printf(&problem, "missing from %s", label);
    else if (counted[lacking] == 0)
        buffer_printf(&problem, "every run of %s was left out", label);
    else if (chapter->start == chapter->end)
        buffer_printf(&problem, "it has no metric to compare");
    else if (MIN(counted[BASE], counted[NEW]) >= runs_needed)
        buffer_printf(&problem, "too few of its runs have the same metrics");
    else
        buffer_printf(&problem, "too few runs (%zu and %zu); it needs %zu a side", counted[BASE],
                      counted[NEW], runs_needed);
    return problem.items;
}

static void judge_findings(struct comparison *comparison, const size_t labels[SIDES])
{
    size_t count = comparison->findings.count, family = 0;
    struct difference *differences = pool_alloc(count * sizeof *differences);
    for (size_t i = 0; i < count; i++) {
        const struct series *series = comparison->findings.items[i].series;
        const struct series *previous = comparison->findings.items[i ? i - 1 : 0].series;
        family += series->story != previous->story || strcmp(series->metric, previous->metric) != 0;
        differences[i] =
            (struct difference){series_at(series, labels[BASE]), series_at(series, labels[NEW]),
                                series->better, family};
        comparison->findings.items[i].difference = &differences[i];
    }
    judge_differences(differences, count, comparison->threshold);
    for (size_t i = 0; i < count; i++)
        comparison->verdict_counts[differences[i].verdict]++;
}

/* Within a verdict, larger is listed earlier. */
static double weight_of(const struct difference *difference)
{
    if (isnan(difference->change))
        return -INFINITY;
    double worsening =
        difference->better == BETTER_HIGHER ? -difference->change : difference->change;
    bool by_size = difference->verdict == VERDICT_IMPROVED || difference->better == BETTER_NEITHER;
    return by_size ? fabs(worsening) : worsening;
}

/* Of two with one verdict, what was tested comes before what had too few runs, and what can be
 * better or worse before what cannot. */
static int rank_of(const struct difference *difference)
{
    return 4 * (int)difference->verdict + 2 * (difference->better == BETTER_NEITHER) +
           (isnan(difference->q) != 0);
}

static int compare_findings(const void *a, const void *b)
{
    const struct difference *first = ((const struct finding *)a)->difference;
    const struct difference *second = ((const struct finding *)b)->difference;
    int order = COMPARE(rank_of(first), rank_of(second));
    order = order ? order : COMPARE(weight_of(second), weight_of(first));
    return order ? order : COMPARE(first, second);
}

struct comparison comparison_of(const struct runs *runs, size_t base, size_t new, double threshold)
{
    const size_t labels[SIDES] = {base, new};
    struct comparison comparison = {runs->labels.items[base].name, runs->labels.items[new].name,
                                    threshold};
    VEC(struct chapter) chapters = {0};
    VEC_FOR_EACH (story, &runs->stories) {
        struct chapter chapter = {story, take_attendance(story, labels, &comparison),
                                  comparison.findings.count};
        series_list list = series_load(runs, story, labels);
        VEC_FOR_EACH (series, &list)
            VEC_PUSH(&comparison.findings, (struct finding){series});
        chapter.end = comparison.findings.count;
        if (chapter.attendance.recorded[BASE] || chapter.attendance.recorded[NEW])
            VEC_PUSH(&chapters, chapter);
    }
    judge_findings(&comparison, labels);
    VEC_FOR_EACH (chapter, &chapters) {
        /* Unreadable files that name no story are not one, unless there is nothing else. */
        bool is_story = chapter->story->name || chapter->attendance.any_converted ||
                        comparison.findings.count == 0;
        const char *problem = is_story ? find_problem(&comparison, chapter) : NULL;
        if (problem)
            VEC_PUSH(&comparison.gaps, (struct gap){chapter->story, problem});
    }
    VEC_SORT(&comparison.findings, compare_findings);
    return comparison;
}

const char *finding_note(const struct finding *finding)
{
    const struct difference *difference = finding->difference;
    if (difference->base.count == 0 || difference->new.count == 0)
        return difference->base.count ? "only in base" : "only in new";
    if (difference->verdict == VERDICT_SAME)
        return difference->is_real ? "changed, but neither way is better" : NULL;
    if (difference->verdict != VERDICT_UNKNOWN)
        return NULL;
    struct buffer note = {0};
    buffer_printf(&note, "needs %zu runs a side", difference->runs_needed);
    return note.items;
}

static void write_values(yajl_gen json, const char *key, struct sample sample)
{
    json_array_field(json, key);
    for (size_t i = 0; i < sample.count; i++)
        json_cell(json, cell_real(sample.values[i]));
    yajl_gen_array_close(json);
}

void comparison_write_findings(yajl_gen json, const struct comparison *comparison)
{
    yajl_gen_array_open(json);
    VEC_FOR_EACH (finding, &comparison->findings) {
        const struct difference *difference = finding->difference;
        struct interval interval = change_interval(difference);
        yajl_gen_map_open(json);
        series_write_name(json, finding->series);
        json_field(json, "base", cell_real(difference->base_median));
        json_field(json, "new", cell_real(difference->new_median));
        json_field(json, "change", cell_real(difference->change));
        json_field(json, "change_low", cell_real(interval.low));
        json_field(json, "change_high", cell_real(interval.high));
        json_field(json, "p", cell_real(difference->p));
        json_field(json, "q", cell_real(difference->q));
        json_field(json, "verdict", cell_text(verdict_names[difference->verdict]));
        json_field(json, "runs_needed",
                   difference->runs_needed ? cell_integer((int64_t)difference->runs_needed)
                                           : CELL_NULL);
        json_field(json, "note", cell_text(finding_note(finding)));
        write_values(json, "base_values", difference->base);
        write_values(json, "new_values", difference->new);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
}
