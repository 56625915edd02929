/* One dump of a Java heap, while its packets are read.
 *
 *     heap_graph.c          reads them. Objects come first and what describes them last.
 *     heap_graph_types.c    applies the descriptions: classes, sizes and the names of fields.
 *
 * Objects, types, fields and references are named by their index here. Each step is linear. */
#pragma once

#include "model/heap_graph.h"

/* What the model's object of the same index does not hold. */
struct dumped_object {
    int64_t self_size; /* -1 for one that is referred to but was never described. */
    uint32_t type;     /* Or NO_ID. */
    uint32_t data_row; /* Or NO_ID. */
    uint8_t heap_type;
    bool takes_fields_from_type;
};

/* The references of one message. */
struct reference_set {
    uint32_t owner, count;
};

struct heap_type {
    uint32_t class_row;
    struct bytes message; /* Its HeapGraphType, or absent. The rest is read from that at the end. */
    int64_t object_size;
    uint32_t kind;
    uint32_t superclass;               /* Or NO_ID. */
    uint32_t first_field, field_count; /* In declared_fields. */
    uint32_t declaring;                /* See declaring_type(). */
};

struct heap_root {
    uint64_t object_id;
    enum heap_root_type type;
};

struct java_dump {
    /* Its upid and ts are 0 until the first object or root. Until the types are applied, the field
     * of a reference is an index into `field_rows`. */
    struct heap_graph graph;
    int64_t heap_size; /* Or NULL_CELL. */
    uint64_t next_packet_index, last_object_id;
    uint8_t last_heap_type;
    uint32_t internal_field; /* For references that the runtime holds on an object's behalf. */

    VEC(struct dumped_object) objects;
    VEC(struct reference_set) sets;
    VEC(struct heap_type) types;
    VEC(uint32_t) field_rows; /* In _heap_field; NO_ID until the field is described. */
    VEC(uint32_t) declared_fields;
    VEC(struct heap_root) roots;
    struct map object_indexes, type_indexes, field_indexes; /* Each + 1, by the dump's ids. */
    struct map locations;                                   /* String ids, by the dump's ids. */
};

/* The index for one of the dump's ids, which is added if it is new. */
uint32_t java_dump_object(struct java_dump *dump, uint64_t id);
uint32_t java_dump_field(struct java_dump *dump, uint64_t id);

void java_dump_count_malformed(struct import *import, const struct java_dump *dump);

/* The first steps that finish a dump, in this order. */
void java_dump_apply_types(struct import *import, struct java_dump *dump);
void java_dump_note_superclasses(struct import *import, const struct java_dump *dump);

/* After the last dump. */
void java_dumps_link_superclasses(struct import *import);
