/* Reads the parts of one record of a Fuchsia trace. A record is 64-bit little-endian words, of
 * which the first is a header of bit fields. After a fault, reads give zeros. */
#pragma once

#include "parser/fuchsia/event.h"

enum { WORD_BYTES = 8 };

/* One writer's tables, which its records refer to by index. */
struct provider {
    struct map strings, threads;
    uint64_t ticks_per_second;
};

struct record {
    struct database *db;
    struct provider *provider;
    uint64_t header;
    struct bytes rest;
    bool has_fault;
    enum stat_name fault; /* The first. */
};

enum value_type {
    VALUE_NULL,
    VALUE_INT32,
    VALUE_UINT32,
    VALUE_INT64,
    VALUE_UINT64,
    VALUE_DOUBLE,
    VALUE_STRING,
    VALUE_POINTER,
    VALUE_OBJECT_ID,
    VALUE_BOOL,
};

struct record_args {
    size_t count;
    struct arg items[FUCHSIA_ARGS_MAX];
    enum value_type types[FUCHSIA_ARGS_MAX];
};

static inline uint32_t bit_field(uint64_t word, unsigned first, unsigned last)
{
    return (uint32_t)(word >> first & (((uint64_t)2 << (last - first)) - 1));
}

void record_fail(struct record *record, enum stat_name fault);

uint64_t record_word(struct record *record);
struct bytes record_bytes(struct record *record, size_t size);
int64_t record_time(struct record *record);

/* A reference is an index into the provider's table, or says that the value follows. */
string_id record_string(struct record *record, uint32_t reference);
struct fuchsia_thread record_thread(struct record *record, uint32_t reference);

void record_args(struct record *record, size_t count, struct record_args *args);

/* The value of the last argument with that name. One of another type is a fault. */
int64_t record_find_arg(struct record *record, const struct record_args *args, const char *name,
                        enum value_type type, int64_t otherwise);
