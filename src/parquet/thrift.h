/* Thrift's compact protocol, for the types that Parquet's metadata needs. */
#pragma once

#include "base/vec.h"
#include "wire/cursor.h"

enum thrift_type {
    THRIFT_TRUE = 1,
    THRIFT_FALSE,
    THRIFT_I32 = 5,
    THRIFT_I64,
    THRIFT_BINARY = 8,
    THRIFT_LIST,
    THRIFT_STRUCT = 12,
};

enum { THRIFT_DEPTH_MAX = 8 };

/* In place of a field's number: an item of the list that was begun. */
enum { THRIFT_ITEM };

/* Set `out`, and it is inside the outermost struct. A struct's fields must come in rising order,
 * less than 16 apart. */
struct thrift_writer {
    struct buffer *out;
    int depth, last_fields[THRIFT_DEPTH_MAX];
};

void thrift_bool(struct thrift_writer *writer, int field, bool value);
void thrift_i32(struct thrift_writer *writer, int field, int32_t value);
void thrift_i64(struct thrift_writer *writer, int field, int64_t value);
void thrift_binary(struct thrift_writer *writer, int field, struct bytes value);
void thrift_list(struct thrift_writer *writer, int field, enum thrift_type items, size_t count);
void thrift_begin(struct thrift_writer *writer, int field);
void thrift_end(struct thrift_writer *writer);

enum { THRIFT_FIELDS_MAX = 16 };

struct thrift_value {
    int64_t number;     /* Or the length of a list. */
    struct bytes bytes; /* A binary, a struct, or the items of a list. */
    bool is_set;
};

struct thrift_struct {
    struct thrift_value fields[THRIFT_FIELDS_MAX];
};

/* Takes a struct off the front of `rest`. False unless it is one that the writer could write. */
bool thrift_read(struct bytes *rest, struct thrift_struct *value);

static inline uint64_t zigzag_of(int64_t value)
{
    return (uint64_t)value << 1 ^ -((uint64_t)value >> 63);
}

static inline int64_t zigzag_value(uint64_t zigzag)
{
    return (int64_t)(zigzag >> 1 ^ -(zigzag & 1));
}
