/* What is found by following the references of a heap graph: root distances and native sizes. */
#include "model/heap_graph.h"

#define REFERENT_FIELD "java.lang.ref.Reference.referent"

enum { QUEUE_AHEAD = 8 };

static bool is_named(const struct database *db, struct heap_reference reference, string_id name)
{
    return reference.field < HEAP_FIRST_ELEMENT &&
           heap_field_row_at(db, reference.field)->name == name;
}

uint32_t heap_graph_follow(const struct database *db, const struct heap_graph *graph,
                           uint32_t owner, string_id field)
{
    const struct heap_object *object = &graph->objects.items[owner];
    for (uint32_t i = 0; i < object->reference_count; i++) {
        const struct heap_reference reference =
            graph->references.items[object->first_reference + i];
        if (is_named(db, reference, field))
            return reference.owned;
    }
    return NO_ID;
}

void heap_graph_mark_root(struct heap_graph *graph, uint32_t object, enum heap_root_type type)
{
    static const uint8_t ranks[HEAP_ROOT_TYPE_COUNT] = {
        [HEAP_ROOT_STICKY_CLASS] = 3,
        [HEAP_ROOT_JNI_GLOBAL] = 2,
        [HEAP_ROOT_JNI_LOCAL] = 1,
    };
    enum heap_root_type *known = &graph->objects.items[object].root_type;
    if (*known == HEAP_NOT_A_ROOT || ranks[type] > ranks[*known])
        *known = type;
}

/* Breadth first, from all roots at once. */
static void measure_distances(struct database *db, struct heap_graph *graph)
{
    const struct heap_object *objects = graph->objects.items;
    const size_t count = graph->objects.count;
    int32_t *distances = graph->distances = pool_alloc_scattered(count * sizeof *distances);
    uint32_t *queue = pool_alloc(count * sizeof *queue);
    size_t queued = 0;
    for (uint32_t i = 0; i < count; i++) {
        distances[i] = objects[i].root_type == HEAP_NOT_A_ROOT ? -1 : 0;
        if (distances[i] == 0)
            queue[queued++] = i;
    }

    /* A soft reference does keep its referent, until memory runs short. */
    const string_id weak = intern_c(db, "KIND_WEAK_REFERENCE"),
                    finalizer = intern_c(db, "KIND_FINALIZER_REFERENCE"),
                    phantom = intern_c(db, "KIND_PHANTOM_REFERENCE"),
                    referent = intern_c(db, REFERENT_FIELD);
    for (size_t next = 0; next < queued; next++) {
        if (next + 2 * (size_t)QUEUE_AHEAD < queued) {
            PREFETCH(&objects[queue[next + 2 * (size_t)QUEUE_AHEAD]]);
            PREFETCH_BEYOND(graph->references.items,
                            objects[queue[next + QUEUE_AHEAD]].first_reference *
                                sizeof *graph->references.items);
        }
        const struct heap_object *object = &objects[queue[next]];
        if (!object->reference_count)
            continue;
        const int64_t kind = heap_graph_class_row_at(db, object->class_row)->kind;
        const bool releases_referent = kind == weak || kind == finalizer || kind == phantom;
        for (uint32_t i = 0; i < object->reference_count; i++) {
            const struct heap_reference reference =
                graph->references.items[object->first_reference + i];
            if (reference.owned == NO_ID || distances[reference.owned] >= 0 ||
                (releases_referent && is_named(db, reference, referent)))
                continue;
            distances[reference.owned] = distances[queue[next]] + 1;
            queue[queued++] = reference.owned;
        }
    }
    pool_release(queue, count * sizeof *queue);
}

/* Native memory is tied to an object by a Cleaner, whose referent the object is. The cleaner's
 * thunk belongs to a NativeAllocationRegistry, which knows the size. */
static void add_native_sizes(struct database *db, struct heap_graph *graph)
{
    const string_id cleaner_class = intern_c(db, "sun.misc.Cleaner");
    const string_id referent_field = intern_c(db, REFERENT_FIELD);
    const string_id thunk_field = intern_c(db, "sun.misc.Cleaner.thunk");
    const string_id next_field = intern_c(db, "sun.misc.Cleaner.next");
    const string_id registry_field =
        intern_c(db, "libcore.util.NativeAllocationRegistry$CleanerThunk.this$0");
    struct map registries = {0}; /* Indexes + 1, by thunk. */

    for (uint32_t cleaner = 0; cleaner < graph->objects.count; cleaner++) {
        const uint32_t class_row = graph->objects.items[cleaner].class_row;
        if (class_row == NO_ID || heap_graph_class_row_at(db, class_row)->name != cleaner_class)
            continue;
        uint32_t referent = heap_graph_follow(db, graph, cleaner, referent_field);
        uint32_t thunk = heap_graph_follow(db, graph, cleaner, thunk_field);
        bool has_run = heap_graph_follow(db, graph, cleaner, next_field) == cleaner;
        if (referent == NO_ID || thunk == NO_ID || has_run)
            continue;
        uint64_t *registry = map_slot(&registries, thunk);
        if (!*registry)
            *registry = (uint64_t)heap_graph_follow(db, graph, thunk, registry_field) + 1;
        const uint64_t *size = map_find(&graph->registry_sizes, *registry - 1);
        if (size)
            *map_slot(&graph->native_sizes, referent) += *size;
    }
    map_free(&registries);
}

void heap_graph_walk(struct import *import, struct heap_graph *graph)
{
    struct database *db = import->db;
    measure_distances(db, graph);
    if (graph->registry_sizes.count)
        add_native_sizes(db, graph);
    graph->first_object_row = heap_object_row_count(db);
    graph->first_reference_row = heap_reference_row_count(db);
}
