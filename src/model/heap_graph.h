/* One dump of a Java heap. Its importer
 *
 *   1. adds rows to heap_graph_class, fills `objects` and `references`, and marks the roots,
 *   2. calls heap_graph_walk(),
 *   3. puts every object and every reference, each in order, which streams their rows, and
 *   4. calls heap_graph_free().
 *
 * Objects and references are named by their index. Only what the walks need is held here, since a
 * heap has very many of both. Each step is linear. */
#pragma once

#include "generated/tables/heap_graph.h"
#include "model/model.h"

enum heap_root_type {
    HEAP_NOT_A_ROOT,
    /* In the order of HeapGraphRoot.Type. */
    HEAP_ROOT_UNKNOWN,
    HEAP_ROOT_JNI_GLOBAL,
    HEAP_ROOT_JNI_LOCAL,
    HEAP_ROOT_JAVA_FRAME,
    HEAP_ROOT_NATIVE_STACK,
    HEAP_ROOT_STICKY_CLASS,
    HEAP_ROOT_THREAD_BLOCK,
    HEAP_ROOT_MONITOR_USED,
    HEAP_ROOT_THREAD_OBJECT,
    HEAP_ROOT_INTERNED_STRING,
    HEAP_ROOT_FINALIZING,
    HEAP_ROOT_DEBUGGER,
    HEAP_ROOT_REFERENCE_CLEANUP,
    HEAP_ROOT_VM_INTERNAL,
    HEAP_ROOT_JNI_MONITOR,
    HEAP_ROOT_TYPE_COUNT
};

struct heap_object {
    uint32_t class_row; /* NO_ID for one that is referred to but was never described. */
    uint32_t first_reference, reference_count;
    enum heap_root_type root_type;
};

/* An array's elements have no rows in _heap_field. Their field is this plus their index. */
#define HEAP_FIRST_ELEMENT ((uint32_t)INT32_MAX)

struct heap_reference {
    uint32_t owned; /* Or NO_ID. */
    uint32_t field; /* A row of _heap_field, an element, or NO_ID. */
};

struct heap_graph {
    uint32_t upid;
    int64_t ts;
    bool has_short_root_names; /* "JNI_GLOBAL" for "ROOT_JNI_GLOBAL". */
    VEC(struct heap_object) objects;
    VEC(struct heap_reference) references;
    struct map registry_sizes; /* Of NativeAllocationRegistry objects. */

    /* The rest is set by heap_graph_walk(). */
    int32_t *distances; /* From a root, or -1. */
    struct map native_sizes;
    int64_t first_object_row, first_reference_row;
    string_id root_names[HEAP_ROOT_TYPE_COUNT];
};

/* The id in heap_graph of that dump, which is added if it is new. */
int64_t heap_graph_row_of(struct import *import, uint32_t upid, int64_t ts);

/* The id in _heap_field, which is added if it is new. */
uint32_t heap_field_row_of(struct import *import, string_id name, string_id type_name);

/* Ends the conversion if so many objects or references are too many. */
static inline uint32_t heap_graph_index(size_t count)
{
    if (UNLIKELY(count >= INT32_MAX))
        fatal("a Java heap graph has more than %d objects or references", INT32_MAX);
    return (uint32_t)count;
}

/* An object can be a root in several ways. It keeps the first of those that say most. */
void heap_graph_mark_root(struct heap_graph *graph, uint32_t object, enum heap_root_type type);

/* The object that the owner's field of that name holds, or NO_ID. */
uint32_t heap_graph_follow(const struct database *db, const struct heap_graph *graph,
                           uint32_t owner, string_id field);

/* Finds distances from the roots, and native sizes. The graph must not change afterwards. */
void heap_graph_walk(struct import *import, struct heap_graph *graph);

struct heap_object_details {
    int64_t self_size;
    string_id heap_type;
    uint32_t data_row; /* In _heap_object_data, or NO_ID. */
};

void heap_graph_put_object(struct database *db, struct heap_graph *graph, uint32_t index,
                           struct heap_object_details details);

/* `set` is the first of the references that the owner has with this one. */
void heap_graph_put_reference(struct database *db, const struct heap_graph *graph, uint32_t owner,
                              uint32_t set, struct heap_reference reference, string_id type_name);

void heap_graph_free(struct heap_graph *graph);
