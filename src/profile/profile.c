#include "profile/profile.h"

#include "base/alloc.h"
#include "profile/selection.h"
#include "query/fanout.h"

/* What a worker sends for each node that counts, from the root on. The root has no parent, mapping
 * or file, and says other things there. */
enum { NODE, PARENT, NAME, MAPPING, SOURCE_FILE, VALUE };
enum { ROOT_SCALE = PARENT, ROOT_HAS_NEGATIVES = MAPPING };

struct received {
    uint32_t node; /* In the sum. */
    int64_t value;
};

struct summing {
    struct profile *profile;
    struct selection selection;
    /* Of the trace that is being received, which counts once it is whole. */
    VEC(struct received) nodes; /* By the worker's numbers. */
    int64_t scale;
    double size; /* Of all that has been counted, in the unit. */
    bool has_negatives;
};

/* More may have been freed than allocated in a range of time, and a pprof file may hold a
 * difference. A picture cannot show that. */
static void emit_tree(struct call_tree *tree, int64_t scale, struct fanout_rows *rows)
{
    bool has_negatives = false;
    for (size_t i = 0; i < tree->nodes.count; i++) {
        has_negatives |= *call_tree_values(tree, i) < 0;
        *call_tree_values(tree, i) = MAX(*call_tree_values(tree, i), 0);
    }
    int64_t *totals = allocated(call_tree_totals(tree));
    char *const *texts = tree->texts.items;
    for (size_t i = 0; i < tree->nodes.count; i++) {
        const struct call_node *node = &tree->nodes.items[i];
        struct cell cells[] = {
            cell_integer((int64_t)i),           cell_integer(node->parent),
            cell_text(texts[node->frame.name]), cell_text(texts[node->frame.mapping]),
            cell_text(texts[node->frame.file]), cell_integer(*call_tree_values(tree, i))};
        if (i == CALL_ROOT) {
            cells[ROOT_SCALE] = cell_integer(scale);
            cells[ROOT_HAS_NEGATIVES] = cell_integer(has_negatives);
        }
        if (i == CALL_ROOT || totals[i * (size_t)tree->value_count])
            fanout_emit(rows, cells, COUNT_OF(cells));
    }
    sqlite3_free(totals);
}

/* The unit in which the trace has the source that is counted, if possible the right one. NULL if it
 * lacks the source. */
static const char *unit_in(struct sql_session *session, const struct profile_choice *choice)
{
    struct profile_sources sources = profile_sources_in(session, choice->measure);
    const char *unit = NULL;
    VEC_FOR_EACH (source, &sources)
        if (strcmp(source->name, choice->counted.name) == 0 &&
            (!unit || strcmp(source->unit, choice->counted.unit) == 0))
            unit = source->unit;
    VEC_FREE(&sources);
    return unit;
}

static bool work(void *context, size_t index, struct sql_session *session, struct fanout_rows *rows,
                 struct error *error)
{
    (void)index;
    const struct profile_choice *choice = &((struct summing *)context)->profile->request.choice;
    const char *unit = choice->counted.name ? unit_in(session, choice) : profile_unit(choice);
    if (!unit || !profile_kind_is_in(choice->kind, session))
        return true;
    if (strcmp(unit, profile_unit(choice)) != 0)
        return fail(error, "it has %s in %s, and the first trace in %s", choice->counted.name, unit,
                    profile_unit(choice));
    struct call_tree tree;
    const int64_t scale = profile_scale_in(session, choice->measure);
    bool is_gathered = profile_gather(session, choice, scale, &tree, error);
    if (is_gathered)
        emit_tree(&tree, scale, rows);
    call_tree_free(&tree);
    return is_gathered;
}

static uint32_t text_of_cell(struct call_tree *tree, struct cell cell)
{
    return call_tree_text(tree, cell_has_text(cell) ? cell.text : NO_BYTES);
}

static void note_sources(struct profile *profile, uint32_t sources)
{
    if (profile->sources == CALL_NO_TEXT)
        profile->sources = sources;
    profile->sources_differ |= sources != CALL_NO_TEXT && sources != profile->sources;
}

static bool take_node(void *context, size_t index, const struct cell *cells, int count,
                      struct error *error)
{
    (void)index, (void)count;
    struct summing *summing = context;
    struct call_tree *tree = &summing->profile->tree;
    struct received received = {CALL_ROOT, cells[VALUE].integer};
    if (cells[NODE].integer == CALL_ROOT) {
        note_sources(summing->profile, text_of_cell(tree, cells[NAME]));
        summing->scale = cells[ROOT_SCALE].integer;
        summing->has_negatives |= cells[ROOT_HAS_NEGATIVES].integer;
    } else {
        received.node = call_tree_child(
            tree, summing->nodes.items[cells[PARENT].integer].node,
            (struct call_frame){text_of_cell(tree, cells[NAME]), text_of_cell(tree, cells[MAPPING]),
                                text_of_cell(tree, cells[SOURCE_FILE]), -1});
    }
    *VEC_AT(&summing->nodes, cells[NODE].integer) = received;
    return tree->code == SQLITE_OK || fail(error, "%s", sqlite3_errstr(tree->code));
}

/* The sums have fractions from the first trace on that has any. */
static bool add_trace(struct summing *summing, enum profile_side side, struct error *error)
{
    struct profile *profile = summing->profile;
    const int64_t scale = MAX(profile->scale, summing->scale);
    VEC_FOR_EACH (received, &summing->nodes)
        summing->size += (double)received->value / (double)summing->scale;
    if (summing->size * (double)scale >= PROFILE_SUM_MAX)
        return fail(error, "%s: " PROFILE_TOO_LARGE, profile->request.target);
    for (size_t i = 0; scale != profile->scale && i < profile->tree.values.count; i++)
        profile->tree.values.items[i] *= scale;
    profile->scale = scale;
    VEC_FOR_EACH (received, &summing->nodes)
        call_tree_values(&profile->tree, received->node)[side] +=
            received->value * (scale / summing->scale);
    profile->traces[side]++;
    return true;
}

static bool take_end(void *context, size_t index, const char *failure, struct error *error)
{
    struct summing *summing = context;
    struct selected_trace *trace = &summing->selection.traces.items[index];
    if (failure && summing->selection.traces.count == 1)
        return fail(error, "%s: %s", trace->name, failure);
    if (failure) {
        profile_tell(trace->name, "%s", failure);
        summing->profile->failures++;
    }
    trace->is_summed = !failure && summing->nodes.count;
    const bool is_added = !trace->is_summed || add_trace(summing, trace->side, error);
    summing->nodes.count = 0;
    return is_added;
}

/* What rounding takes from one node goes to the next, or many small ones would vanish. */
static void scale_base(struct profile *profile)
{
    double factor = (double)profile->traces[SIDE_NEW] / (double)profile->traces[SIDE_BASE],
           owed = 0;
    for (size_t i = 0; i < profile->tree.nodes.count; i++) {
        int64_t *value = &call_tree_values(&profile->tree, i)[SIDE_BASE];
        if (*value == 0)
            continue;
        owed += (double)*value * factor;
        *value = (int64_t)fmin(floor(owed + 0.5), PROFILE_SUM_MAX);
        owed -= (double)*value;
    }
}

static int compare_texts(const struct profile *profile, uint32_t a, uint32_t b)
{
    char *const *texts = profile->tree.texts.items;
    return strcmp(texts[a] ? texts[a] : "", texts[b] ? texts[b] : "");
}

static int compare_nodes(const void *first, const void *second, void *context)
{
    const struct profile *profile = context;
    const struct call_node *a = &profile->tree.nodes.items[*(const uint32_t *)first],
                           *b = &profile->tree.nodes.items[*(const uint32_t *)second];
    if (a->parent != b->parent)
        return COMPARE(a->parent, b->parent);
    int order = compare_texts(profile, a->frame.name, b->frame.name);
    return order ? order : compare_texts(profile, a->frame.mapping, b->frame.mapping);
}

/* Sorted by parent, each node comes after its own. Its place is then the next free one below that.
 */
static void put_in_order(struct profile *profile)
{
    const struct call_node *nodes = profile->tree.nodes.items;
    VEC(uint32_t) sorted = {0};
    uint32_t *below = xcalloc(profile->tree.nodes.count, sizeof *below);
    uint32_t *next_place = xcalloc(profile->tree.nodes.count, sizeof *next_place);
    for (uint32_t node = (uint32_t)profile->tree.nodes.count - 1; node > CALL_ROOT; node--) {
        if (profile_weight(profile, node) > 0) {
            VEC_PUSH(&sorted, node);
            below[nodes[node].parent] += below[node] + 1;
        }
    }
    if (sorted.count)
        qsort_r(sorted.items, sorted.count, sizeof *sorted.items, compare_nodes, profile);
    VEC_PUSH(&profile->order, CALL_ROOT);
    next_place[CALL_ROOT] = 1;
    VEC_FOR_EACH (node, &sorted) {
        uint32_t place = next_place[nodes[*node].parent];
        *VEC_AT(&profile->order, place) = *node;
        next_place[*node] = place + 1;
        next_place[nodes[*node].parent] += below[*node] + 1;
    }
    free(below);
    free(next_place);
    VEC_FREE(&sorted);
}

static bool finish(struct profile *profile, struct error *error)
{
    const struct profile_request *request = &profile->request;
    const struct profile_choice *choice = &request->choice;
    for (int side = 0; side < (profile_is_comparison(profile) ? SIDES : 1); side++)
        if (!profile->traces[side])
            return fail(error, "%s has no %s",
                        request->labels[side] ? request->labels[side] : request->target,
                        choice->counted.name ? choice->counted.name : choice->kind->title);
    if (profile_is_comparison(profile) && profile->traces[SIDE_BASE] != profile->traces[SIDE_NEW])
        scale_base(profile);
    profile->totals = allocated(call_tree_totals(&profile->tree));
    put_in_order(profile);
    if (profile_weight(profile, CALL_ROOT) > 0)
        return true;
    bool is_filtered = choice->process || choice->thread ||
                       (choice->source && !choice->counted.name) || profile_has_range(choice);
    return fail(error, "%s has %s, but %s", request->target, choice->kind->title,
                is_filtered ? "the options pick none that count; --by thread without them shows "
                              "the names"
                            : "by this --measure they add up to 0");
}

static bool sum_traces(struct summing *summing, struct error *error)
{
    VEC(const char *) paths = {0};
    VEC_FOR_EACH (trace, &summing->selection.traces)
        VEC_PUSH(&paths, trace->path);
    const bool is_summed =
        fanout_run(&(struct fanout){paths.items, paths.count, summing->profile->request.jobs,
                                    .context = summing, .work = work, .take_row = take_node,
                                    .take_end = take_end},
                   error);
    VEC_FREE(&paths);
    return is_summed;
}

static void tell_of_sum(const struct summing *summing)
{
    const struct profile *profile = summing->profile;
    const char *target = profile->request.target, *counted = profile->request.choice.counted.name;
    const size_t all = summing->selection.traces.count, lacking = all - profile->traces[SIDE_NEW] -
                                                                  profile->traces[SIDE_BASE] -
                                                                  profile->failures;
    if (profile->sources_differ)
        profile_tell(target, "its traces have different events or heaps; --source picks one");
    if (counted && lacking)
        profile_tell(target, "those without %s are left out (%zu of %zu)", counted, lacking, all);
    if (summing->has_negatives)
        profile_tell(target, "stacks whose sum is negative are left out");
}

bool profile_build(struct profile *profile, const struct profile_request *request,
                   struct error *error)
{
    *profile = (struct profile){*request, .scale = 1};
    struct summing summing = {profile};
    if (call_tree_init(&profile->tree, SIDES) != SQLITE_OK)
        return fail(error, "%s", sqlite3_errstr(profile->tree.code));
    const bool is_built = selection_make(&summing.selection, &profile->request, error) &&
                          sum_traces(&summing, error) && finish(profile, error);
    if (is_built) {
        selection_tell(&summing.selection, request, &profile->request.choice);
        tell_of_sum(&summing);
    }
    selection_free(&summing.selection);
    VEC_FREE(&summing.nodes);
    return is_built;
}

void profile_free(struct profile *profile)
{
    call_tree_free(&profile->tree);
    sqlite3_free(profile->totals);
    VEC_FREE(&profile->order);
}
