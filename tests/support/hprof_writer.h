/* Writes HPROF heap dumps, for tests and benchmarks. It needs no test framework. */
#pragma once

#include "base/vec.h"

#include <stdio.h>

struct hprof_writer {
    FILE *out;
    size_t id_size;
    struct buffer body; /* Of the next record, which is usually a segment. */
    uint64_t text_count;
};

enum { HPROF_WRITTEN_AT = 1700000000, HPROF_SEGMENT_TAG = 0x1c };

struct hprof_writer hprof_begin(FILE *out, const char *version, size_t id_size);

/* Adds numbers to the body. `sizes` has a digit for each, or 'i' for an id. */
#define HPROF_PUT(writer, sizes, ...) hprof_put(writer, sizes, (const uint64_t[]){__VA_ARGS__})
void hprof_put(struct hprof_writer *writer, const char *sizes, const uint64_t *values);

/* Writes the body as a record. */
void hprof_flush(struct hprof_writer *writer, uint8_t tag);

/* Writes a record at once, ahead of the body, and returns the text's id. */
uint64_t hprof_write_text(struct hprof_writer *writer, struct bytes text);

/* Fields are words such as "Lnext Isize", each after its type's letter in the JVM's descriptors. */
struct written_class {
    uint64_t id;
    const char *name;
    uint64_t superclass;
    uint32_t instance_size;
    const char *fields, *statics;
    uint64_t static_values[8], loader;
};

void hprof_put_class(struct hprof_writer *writer, struct written_class class);

/* Each adds an object to the segment, after writing that if it is full. The elements of an array
 * are for the caller to put. */
#define HPROF_INSTANCE(writer, id, class, sizes, ...) \
    hprof_put_instance(writer, id, class, sizes, (const uint64_t[]){__VA_ARGS__})
void hprof_put_instance(struct hprof_writer *writer, uint64_t id, uint64_t class, const char *sizes,
                        const uint64_t *values);
void hprof_begin_object_array(struct hprof_writer *writer, uint64_t id, uint64_t class,
                              size_t count);
void hprof_begin_number_array(struct hprof_writer *writer, uint64_t id, char type, size_t count);

/* Ends the last segment. False if any writing failed. */
bool hprof_end(struct hprof_writer *writer);
