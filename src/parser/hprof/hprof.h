/* An HPROF heap dump of the JVM or ART. Numbers are big-endian, and ids have 4 or 8 bytes.
 *
 *     file      "JAVA PROFILE 1.0.N\0" | size of an id (4) | milliseconds since 1970 (8) | records
 *     record    tag (1) | time (4) | size (4) | body
 *
 * Records hold texts, the names of classes, and segments of the heap. A segment is a row of items,
 * which are roots and objects; a class is an object too. An item has a tag but no size. Anything
 * may refer to what comes later, so the file is first listed and then read in the order of its ids:
 *
 *     records.c   lists the texts, classes, roots and objects, and skips what is damaged
 *     objects.c   sorts the objects, and finds one by its id
 *     classes.c   adds the rows of classes and fields
 *     graph.c     makes the model's graph, and puts its rows
 *     values.c    adds what objects hold besides references: numbers, strings and arrays
 *
 * Objects stay in the mapped file. Memory holds about 45 bytes for each, and 8 for a reference. */
#pragma once

#include "model/heap_graph.h"

#include <endian.h>

/* The types of values, with the numbers that the file has for them. */
enum hprof_type {
    HPROF_OBJECT = 2,
    HPROF_BOOLEAN = 4,
    HPROF_CHAR,
    HPROF_FLOAT,
    HPROF_DOUBLE,
    HPROF_BYTE,
    HPROF_SHORT,
    HPROF_INT,
    HPROF_LONG,
    HPROF_TYPES
};

/* Each starts with its tag, its id and a stack's number (4). */
enum hprof_object_tag {
    HPROF_CLASS = 0x20,          /* See struct hprof_class_item. */
    HPROF_INSTANCE = 0x21,       /* class | size (4) | the values of its fields */
    HPROF_OBJECT_ARRAY = 0x22,   /* count (4) | class | elements */
    HPROF_NUMBER_ARRAY = 0x23,   /* count (4) | type (1) | elements */
    HPROF_STRIPPED_ARRAY = 0xc3, /* count (4) | type (1) */
};

enum { HPROF_HEAP_BITS = 16 };

struct hprof_object {
    uint64_t id;
    uint64_t offset : 64 - HPROF_HEAP_BITS, heap : HPROF_HEAP_BITS;
};

struct hprof_root {
    uint64_t id;
    enum heap_root_type type;
};

/* The fields whose values say more than their own row does. */
enum hprof_role {
    ROLE_NONE,
    ROLE_STRING_VALUE,
    ROLE_STRING_OFFSET,
    ROLE_STRING_COUNT,
    ROLE_STRING_CODER,
    ROLE_REGISTRY_SIZE,
    ROLE_COUNT
};

struct hprof_field {
    uint32_t row; /* In _heap_field. */
    uint8_t type, size, role;
};

/* A row of heap_graph_class. Each class's own object has a class to itself, "java.lang.Class<T>",
 * whose fields are the static ones. */
struct hprof_class {
    uint64_t id, name_id;
    const uint8_t *item;    /* Or NULL. */
    const uint8_t *statics; /* Only for the class of a class's object. */
    int64_t instance_size;
    string_id name; /* For the class of a class's object, T. */
    uint32_t first_field, field_count;
    /* Each may be NO_ID. The second is the nearest superclass that has fields. */
    uint32_t superclass, declaring_superclass, object_class;
    bool has_name;
};

/* Divides the ids of some objects into ranges of equal width. */
struct id_ranges {
    uint64_t first_id;
    uint32_t first_range, count;
    unsigned shift;
};

struct hprof {
    struct import *import;
    struct bytes file;
    size_t id_size;
    uint8_t value_sizes[UINT8_MAX + 1]; /* By type, or 0 for a number that is none. */

    struct map texts;         /* The offsets of their records, by id. */
    struct map class_indexes; /* Each + 1, by id. */
    VEC(struct hprof_class) classes;
    VEC(struct hprof_field) fields;
    VEC(struct hprof_root) roots;
    VEC(struct hprof_object) objects;
    VEC(uint64_t) heap_name_ids; /* Of the heaps from 1 on; heap 0 has no name. */

    struct id_ranges all_ids;
    VEC(struct id_ranges) regions; /* One for each range of `all_ids`. */
    VEC(uint32_t) range_starts;    /* The index of each range's first object. */

    uint32_t first_class_row;
    uint32_t array_classes[HPROF_TYPES]; /* By the type of the elements, or NO_ID. */
    string_id type_names[HPROF_TYPES];
    struct heap_graph graph;
};

static ALWAYS_INLINE uint64_t hprof_number(const uint8_t *at, size_t size)
{
    uint16_t two;
    uint32_t four;
    uint64_t eight;
    switch (size) {
    case sizeof eight:
        return be64toh(*(uint64_t *)memcpy(&eight, at, sizeof eight));
    case sizeof four:
        return be32toh(*(uint32_t *)memcpy(&four, at, sizeof four));
    case sizeof two:
        return be16toh(*(uint16_t *)memcpy(&two, at, sizeof two));
    default:
        return *at;
    }
}

static ALWAYS_INLINE uint64_t hprof_id(const struct hprof *dump, const uint8_t *at)
{
    return dump->id_size == 8 ? hprof_number(at, 8) : hprof_number(at, 4);
}

static inline const uint8_t *hprof_at(const struct hprof *dump, size_t offset)
{
    return (const uint8_t *)dump->file.data + offset;
}

/* records.c. False if the file has no heap and is not cut off either. */
bool hprof_list(struct hprof *dump, size_t first_record);

/* Absent if there is none. */
struct bytes hprof_text(const struct hprof *dump, uint64_t id);

/* objects.c. Of objects with one id, the last stays. An index is then the same as in the graph. */
void hprof_sort_objects(struct hprof *dump);
uint32_t hprof_find_object(const struct hprof *dump, uint64_t id); /* Or NO_ID. */

/* classes.c. The first gives a class's index, and adds it if it is new. */
uint32_t hprof_note_class(struct hprof *dump, uint64_t id);
void hprof_describe_classes(struct hprof *dump);

/* After that, these make up a class that the file lacks. */
uint32_t hprof_class_with_id(struct hprof *dump, uint64_t id);
uint32_t hprof_class_of_array(struct hprof *dump, enum hprof_type type);

/* A name from the file's texts, or one that is made from the id. */
struct bytes hprof_name(struct hprof *dump, uint64_t id);

/* graph.c */
void hprof_put_graph(struct hprof *dump);
