#include "profile/profile.h"

#include "base/alloc.h"
#include "base/units.h"
#include "catalog/catalog.h"
#include "query/fanout.h"
#include "query/open.h"
#include "query/trace_database.h"

#include <math.h>
#include <sys/stat.h>

/* What a worker sends for each node that counts, from the root on. */
enum { NODE, PARENT, NAME, MAPPING, SOURCE_FILE, VALUE };

struct received {
    uint32_t node; /* In the sum. */
    int64_t value;
};

struct summing {
    struct profile *profile;
    VEC(const char *) paths; /* Those of SIDE_NEW first. */
    VEC(const char *) names; /* What the user calls them. */
    size_t new_count;
    struct trace_database converted;
    VEC(struct received)
    received; /* By the worker's numbers. They count once the trace is whole. */
};

static void tell(const char *subject, const char *message)
{
    fputs("tracemill: ", stderr);
    print_printable(stderr, bytes_of(subject));
    fputs(": ", stderr);
    print_printable(stderr, bytes_of(message));
    fputs("\n", stderr);
}

static bool select_side(struct catalog *catalog, const char *where, const char *label,
                        const char *more, struct catalog_selection *selection, struct error *error)
{
    /* The user's condition may end in a comment. */
    char *condition = allocated(sqlite3_mprintf("(%s\n) AND (%Q IS NULL OR label = %Q) AND %s",
                                                where ? where : "1", label, label, more));
    bool is_selected = catalog_select(catalog, condition, selection, error);
    sqlite3_free(condition);
    return is_selected;
}

static bool add_side(struct summing *summing, struct catalog *catalog, const char *label,
                     struct error *error)
{
    const struct profile_request *request = &summing->profile->request;
    struct catalog_selection all, damaged;
    if (!select_side(catalog, request->where, label, "1", &all, error) ||
        !select_side(catalog, request->where, label, "status = 'damaged'", &damaged, error))
        return false;
    if (!all.paths.count)
        return fail(error, "%s has no converted trace%s%s%s", request->target,
                    label ? " with the label " : "", label ? label : "",
                    request->where ? " that --where picks" : "");
    if (damaged.paths.count) {
        struct error note;
        fail(&note,
             "damaged traces count too (%zu of %zu); --where \"status = 'ok'\" leaves them out",
             damaged.paths.count, all.paths.count);
        tell(label ? label : request->target, note.message);
    }
    for (size_t i = 0; i < all.paths.count; i++) {
        VEC_PUSH(&summing->paths, all.paths.items[i]);
        VEC_PUSH(&summing->names, all.traces.items[i].source);
    }
    return true;
}

static bool find_traces(struct summing *summing, struct error *error)
{
    const struct profile_request *request = &summing->profile->request;
    struct stat status;
    if (stat(request->target, &status) == 0 && S_ISDIR(status.st_mode)) {
        struct catalog *catalog = catalog_open(request->target, CATALOG_READ, error);
        bool is_found = catalog && add_side(summing, catalog, request->labels[SIDE_NEW], error);
        summing->new_count = summing->paths.count;
        if (is_found && request->labels[SIDE_BASE])
            is_found = add_side(summing, catalog, request->labels[SIDE_BASE], error);
        catalog_close(catalog);
        return is_found;
    }
    if (request->where || request->labels[SIDE_BASE])
        return fail(error,
                    "--where, --base and --new pick among a folder's traces, and %s is no folder",
                    request->target);
    if (!trace_database_get(&summing->converted, request->target, NULL, error))
        return false;
    VEC_PUSH(&summing->paths, summing->converted.path);
    VEC_PUSH(&summing->names, request->target);
    summing->new_count = 1;
    return true;
}

const struct profile_measure *profile_measure_named(const struct profile_kind *kind,
                                                    const char *name)
{
    const struct profile_measure *measure = kind->measures;
    while (name && measure->name && strcmp(measure->name, name) != 0)
        measure++;
    return measure->name ? measure : NULL;
}

/* A kind may be chosen for the user if it can do all that was asked. */
static bool suits(const struct profile_kind *kind, const struct profile_request *request)
{
    return profile_measure_named(kind, request->measure_name) &&
           (kind->has_threads || !request->choice.thread) &&
           (kind->has_sources || !request->choice.source);
}

/* Goes by the first trace that has anything suitable. Its other kinds go to `others`. */
static bool choose_kind(struct summing *summing, struct buffer *others, struct error *error)
{
    struct profile_request *request = &summing->profile->request;
    struct profile_choice *choice = &request->choice;
    bool any_opened = false;
    for (size_t i = 0; i < summing->paths.count && !(any_opened && choice->kind); i++) {
        struct sql_session *session = query_open_database(summing->paths.items[i], NULL, error);
        any_opened |= session != NULL;
        others->count = 0;
        for (const struct profile_kind *kind = profile_kinds; session && kind->name; kind++) {
            if (!profile_kind_is_in(kind, session))
                continue;
            if (!choice->kind && suits(kind, request))
                choice->kind = kind;
            if (kind != choice->kind)
                buffer_printf(others, "%s--kind %s", others->count ? ", " : "; it has ",
                              kind->name);
        }
        sql_close(session);
    }
    if (any_opened && !choice->kind)
        return others->count ? fail(error, "%s has nothing that suits these options%s",
                                    request->target, others->items)
                             : fail(error,
                                    "%s has no CPU samples, heapprofd allocations, heap "
                                    "graphs or slices",
                                    request->target);
    if (any_opened)
        choice->measure = profile_measure_named(choice->kind, request->measure_name);
    return any_opened;
}

/* More may have been freed than allocated in a range of time. A picture cannot show that. */
static void emit_tree(struct call_tree *tree, struct fanout_rows *rows)
{
    for (size_t i = 0; i < tree->nodes.count; i++)
        *call_tree_values(tree, i) = MAX(*call_tree_values(tree, i), 0);
    int64_t *totals = allocated(call_tree_totals(tree));
    char *const *texts = tree->texts.items;
    for (size_t i = 0; i < tree->nodes.count; i++) {
        const struct call_node *node = &tree->nodes.items[i];
        if (i == CALL_ROOT || totals[i * (size_t)tree->value_count])
            fanout_emit(rows, CELLS(cell_integer((int64_t)i), cell_integer(node->parent),
                                    cell_text(texts[node->frame.name]),
                                    cell_text(texts[node->frame.mapping]),
                                    cell_text(texts[node->frame.file]),
                                    cell_integer(*call_tree_values(tree, i))));
    }
    sqlite3_free(totals);
}

static bool work(void *context, size_t index, struct sql_session *session, struct fanout_rows *rows,
                 struct error *error)
{
    (void)index;
    const struct profile_choice *choice = &((struct summing *)context)->profile->request.choice;
    if (!profile_kind_is_in(choice->kind, session))
        return true;
    struct call_tree tree;
    bool is_gathered = profile_gather(session, choice, &tree, error);
    if (is_gathered)
        emit_tree(&tree, rows);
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
    if (cells[NODE].integer == CALL_ROOT)
        note_sources(summing->profile, text_of_cell(tree, cells[NAME]));
    else
        received.node = call_tree_child(
            tree, summing->received.items[cells[PARENT].integer].node,
            (struct call_frame){text_of_cell(tree, cells[NAME]), text_of_cell(tree, cells[MAPPING]),
                                text_of_cell(tree, cells[SOURCE_FILE]), -1});
    *VEC_AT(&summing->received, cells[NODE].integer) = received;
    return tree->code == SQLITE_OK || fail(error, "%s", sqlite3_errstr(tree->code));
}

static bool take_end(void *context, size_t index, const char *failure, struct error *error)
{
    struct summing *summing = context;
    struct profile *profile = summing->profile;
    enum profile_side side = index < summing->new_count ? SIDE_NEW : SIDE_BASE;
    if (failure && summing->paths.count == 1)
        return fail(error, "%s: %s", summing->names.items[index], failure);
    if (failure) {
        tell(summing->names.items[index], failure);
        profile->failures++;
    } else if (summing->received.count) {
        profile->traces[side]++;
        VEC_FOR_EACH (received, &summing->received)
            call_tree_values(&profile->tree, received->node)[side] += received->value;
    }
    summing->received.count = 0;
    return true;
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
        *value = (int64_t)fmin(floor(owed + 0.5), 0x1p62);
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

static bool finish(struct profile *profile, const char *others, struct error *error)
{
    const struct profile_request *request = &profile->request;
    const struct profile_choice *choice = &request->choice;
    for (int side = 0; side < (profile_is_comparison(profile) ? SIDES : 1); side++)
        if (!profile->traces[side])
            return fail(error, "%s has no %s%s",
                        request->labels[side] ? request->labels[side] : request->target,
                        choice->kind->title, request->labels[side] ? "" : others);
    if (profile_is_comparison(profile) && profile->traces[SIDE_BASE] != profile->traces[SIDE_NEW])
        scale_base(profile);
    profile->totals = allocated(call_tree_totals(&profile->tree));
    put_in_order(profile);
    if (profile_weight(profile, CALL_ROOT) > 0)
        return true;
    bool is_filtered = choice->process || choice->thread || choice->source || choice->from > 0 ||
                       isfinite(choice->to);
    return fail(error, "%s has %s, but %s", request->target, choice->kind->title,
                is_filtered ? "the options pick none that count; --by thread without them shows "
                              "the names"
                            : "by this --measure they add up to 0");
}

bool profile_build(struct profile *profile, const struct profile_request *request,
                   struct error *error)
{
    *profile = (struct profile){*request};
    struct summing summing = {profile};
    struct buffer others = {0};
    if (call_tree_init(&profile->tree, SIDES) != SQLITE_OK)
        return fail(error, "%s", sqlite3_errstr(profile->tree.code));
    bool is_summed = find_traces(&summing, error) && choose_kind(&summing, &others, error) &&
                     fanout_run(&(struct fanout){summing.paths.items, summing.paths.count,
                                                 request->jobs, .context = &summing, .work = work,
                                                 .take_row = take_node, .take_end = take_end},
                                error);
    trace_database_release(&summing.converted);
    if (!is_summed || !finish(profile, others.count ? others.items : "", error))
        return false;
    if (profile->sources_differ)
        tell(request->target, "its traces have different events or heaps; --source picks one");
    if (!request->choice.kind && others.count) {
        struct error note;
        fail(&note, "showing its %s%s too", profile->request.choice.kind->title, others.items);
        tell(request->target, note.message);
    }
    return true;
}

void profile_free(struct profile *profile)
{
    call_tree_free(&profile->tree);
    sqlite3_free(profile->totals);
    VEC_FREE(&profile->order);
}
