/* One dump of a Java heap, while it is put together.
 *
 *     heap_graph.c          reads its packets. Objects come first and what describes them last.
 *     heap_graph_types.c    applies the descriptions: classes, sizes and the names of fields.
 *     heap_graph_walks.c    follows references, for distances from roots and for native sizes.
 *     heap_graph_rows.c     writes the objects and references, which then leave memory.
 *
 * Objects, types, fields and references are named by their index here. Each step is linear. */
#pragma once

#include "model/model.h"

struct heap_object {
    int64_t self_size; /* -1 for one that is referred to but was never described. */
    int64_t native_size;
    uint32_t type; /* Or NO_ID. */
    uint32_t first_reference, reference_count;
    uint32_t data_row;     /* Or NO_ID. */
    int32_t root_distance; /* -1 if it cannot be reached. */
    uint8_t heap_type;
    uint8_t root_type; /* HeapGraphRoot.Type + 1, or 0. */
    bool takes_fields_from_type;
};

struct heap_reference {
    uint32_t set; /* The owner's first reference. */
    uint32_t owner;
    uint32_t owned, field; /* Either may be NO_ID. */
};

struct heap_type {
    int64_t class_row;
    struct bytes message; /* Its HeapGraphType, or absent. The rest is read from that at the end. */
    int64_t object_size;
    uint32_t kind;
    uint32_t superclass;               /* Or NO_ID. */
    uint32_t first_field, field_count; /* In declared_fields. */
    uint32_t declaring;                /* See declaring_type(). */
};

struct heap_field {
    string_id name;
    uint32_t row; /* In _heap_field; NO_ID until the field is described. */
};

struct heap_root {
    uint64_t object_id;
    uint8_t type;
};

struct heap_graph {
    uint32_t upid; /* Both are 0 until the first object or root. */
    int64_t ts;
    int64_t heap_size; /* Or NULL_CELL. */
    uint64_t next_packet_index, last_object_id;
    uint8_t last_heap_type;
    uint32_t internal_field; /* For references that the runtime holds on an object's behalf. */

    VEC(struct heap_object) objects;
    VEC(struct heap_reference) references;
    VEC(struct heap_type) types;
    VEC(struct heap_field) fields;
    VEC(uint32_t) declared_fields;
    VEC(struct heap_root) roots;
    struct map object_indexes, type_indexes, field_indexes; /* Each + 1, by the dump's ids. */
    struct map locations;                                   /* String ids, by the dump's ids. */
    struct map registry_sizes; /* Of NativeAllocationRegistry objects, by index. */
};

/* The index for one of the dump's ids, which is added if it is new. */
uint32_t heap_graph_object(struct heap_graph *graph, uint64_t id);
uint32_t heap_graph_field(struct heap_graph *graph, uint64_t id);

void heap_graph_count_malformed(struct import *import, const struct heap_graph *graph);

/* The object that the owner's field of that name holds, or NO_ID. */
uint32_t heap_graph_follow(const struct heap_graph *graph, uint32_t owner, string_id field);

/* The steps that finish a graph, in this order. */
void heap_graph_apply_types(struct import *import, struct heap_graph *graph);
void heap_graph_note_superclasses(struct import *import, const struct heap_graph *graph);
void heap_graph_measure_distances(struct import *import, struct heap_graph *graph);
void heap_graph_add_native_sizes(struct import *import, struct heap_graph *graph);
void heap_graph_write(struct import *import, const struct heap_graph *graph);

/* The id in heap_graph of that dump, which is added if it is new. */
int64_t heap_graph_row_of(struct import *import, uint32_t upid, int64_t ts);

/* After the last graph. */
void heap_graph_link_superclasses(struct import *import);
