/* What is found by following the references of a heap graph: root distances and native sizes. */
#include "generated/tables/heap_graph.h"
#include "generated/wire/profiles.h"
#include "parser/profiles/heap_graph.h"

#define REFERENT_FIELD BYTES("java.lang.ref.Reference.referent")

struct queue {
    uint32_t *items;
    size_t count, capacity;
};

static bool is_named(const struct heap_graph *graph, const struct heap_reference *reference,
                     string_id name)
{
    return reference->field != NO_ID && graph->fields.items[reference->field].name == name;
}

uint32_t heap_graph_follow(const struct heap_graph *graph, uint32_t owner, string_id field)
{
    const struct heap_object *object = &graph->objects.items[owner];
    for (uint32_t i = 0; i < object->reference_count; i++) {
        const struct heap_reference *reference =
            &graph->references.items[object->first_reference + i];
        if (is_named(graph, reference, field))
            return reference->owned;
    }
    return NO_ID;
}

static void reach(struct heap_graph *graph, struct queue *queue, uint32_t object, int32_t distance)
{
    if (graph->objects.items[object].root_distance < 0) {
        graph->objects.items[object].root_distance = distance;
        VEC_PUSH(queue, object);
    }
}

/* An object can be a root in several ways. It gets the first of those with the highest rank. */
static void mark_root(struct heap_graph *graph, struct queue *queue, uint32_t index, uint8_t type)
{
    static const uint8_t ranks[HeapGraphRoot_ROOT_JNI_MONITOR + 1] = {
        [HeapGraphRoot_ROOT_STICKY_CLASS] = 3,
        [HeapGraphRoot_ROOT_JNI_GLOBAL] = 2,
        [HeapGraphRoot_ROOT_JNI_LOCAL] = 1,
    };
    struct heap_object *object = &graph->objects.items[index];
    if (!object->root_type || ranks[type] > ranks[object->root_type - 1])
        object->root_type = type + 1;
    reach(graph, queue, index, 0);
}

/* A soft reference does keep its referent, until memory runs short. */
static bool releases_referent(const struct heap_type *type)
{
    return type->kind == HeapGraphType_KIND_WEAK_REFERENCE ||
           type->kind == HeapGraphType_KIND_FINALIZER_REFERENCE ||
           type->kind == HeapGraphType_KIND_PHANTOM_REFERENCE;
}

/* Breadth first, from all roots at once. */
void heap_graph_measure_distances(struct import *import, struct heap_graph *graph)
{
    struct queue queue = {0};
    VEC_FOR_EACH (root, &graph->roots) {
        const uint64_t *known = map_find(&graph->object_indexes, root->object_id);
        if (known)
            mark_root(graph, &queue, (uint32_t)*known - 1, root->type);
    }
    /* The collector never frees what came from the zygote or the boot image. */
    for (uint32_t i = 0; i < graph->objects.count; i++) {
        uint8_t heap = graph->objects.items[i].heap_type;
        if (heap == HeapGraphObject_HEAP_TYPE_ZYGOTE ||
            heap == HeapGraphObject_HEAP_TYPE_BOOT_IMAGE)
            mark_root(graph, &queue, i, HeapGraphRoot_ROOT_VM_INTERNAL);
    }

    const string_id referent = intern(import->db, REFERENT_FIELD);
    for (size_t next = 0; next < queue.count; next++) {
        const struct heap_object *object = &graph->objects.items[queue.items[next]];
        for (uint32_t i = 0; i < object->reference_count; i++) {
            const struct heap_reference *reference =
                &graph->references.items[object->first_reference + i];
            bool is_weak = is_named(graph, reference, referent) &&
                           releases_referent(&graph->types.items[object->type]);
            if (reference->owned != NO_ID && !is_weak)
                reach(graph, &queue, reference->owned, object->root_distance + 1);
        }
    }
    VEC_FREE(&queue);
}

/* Native memory is tied to an object by a Cleaner, whose referent the object is. The cleaner's
 * thunk belongs to a NativeAllocationRegistry, which knows the size. */
void heap_graph_add_native_sizes(struct import *import, struct heap_graph *graph)
{
    struct database *db = import->db;
    const string_id cleaner_class = intern(db, BYTES("sun.misc.Cleaner"));
    const string_id referent_field = intern(db, REFERENT_FIELD);
    const string_id thunk_field = intern(db, BYTES("sun.misc.Cleaner.thunk"));
    const string_id next_field = intern(db, BYTES("sun.misc.Cleaner.next"));
    const string_id registry_field =
        intern(db, BYTES("libcore.util.NativeAllocationRegistry$CleanerThunk.this$0"));
    struct map registries = {0}; /* Indexes + 1, by thunk. */

    for (uint32_t cleaner = 0; cleaner < graph->objects.count; cleaner++) {
        uint32_t type = graph->objects.items[cleaner].type;
        if (type == NO_ID ||
            heap_graph_class_row_at(db, graph->types.items[type].class_row)->name != cleaner_class)
            continue;
        uint32_t referent = heap_graph_follow(graph, cleaner, referent_field);
        uint32_t thunk = heap_graph_follow(graph, cleaner, thunk_field);
        bool has_run = heap_graph_follow(graph, cleaner, next_field) == cleaner;
        if (referent == NO_ID || thunk == NO_ID || has_run)
            continue;
        uint64_t *registry = map_slot(&registries, thunk);
        if (!*registry)
            *registry = (uint64_t)heap_graph_follow(graph, thunk, registry_field) + 1;
        const uint64_t *size = map_find(&graph->registry_sizes, *registry - 1);
        int64_t *total = &graph->objects.items[referent].native_size;
        /* The lowest bit only says whether the memory is from malloc. */
        if (size)
            *total = (int64_t)(*total + (*size & ~UINT64_C(1)));
    }
    map_free(&registries);
}
