#include "parser/fuchsia/record.h"

#include <endian.h>

enum { INLINE_STRING = 0x8000 };

void record_fail(struct record *record, enum stat_name fault)
{
    if (!record->has_fault)
        record->fault = fault;
    record->has_fault = true;
}

struct bytes record_bytes(struct record *record, size_t size)
{
    if (ROUND_UP(size, WORD_BYTES) > record->rest.size)
        record_fail(record, STAT_fuchsia_record_read_error);
    if (record->has_fault)
        return BYTES("");
    struct bytes bytes = bytes_head(record->rest, size);
    record->rest = bytes_after(record->rest, ROUND_UP(size, WORD_BYTES));
    return bytes;
}

uint64_t record_word(struct record *record)
{
    uint64_t word = 0;
    struct bytes bytes = record_bytes(record, WORD_BYTES);
    memcpy(&word, bytes.data, bytes.size);
    return le64toh(word);
}

/* The two halves are scaled and rounded apart, which gives the same times as Perfetto. */
int64_t record_time(struct record *record)
{
    const uint64_t ns_per_second = 1000000000, rate = record->provider->ticks_per_second;
    uint64_t ticks = record_word(record);
    int64_t ns = 0;
    if (rate && !__builtin_mul_overflow(ticks >> 32, (ns_per_second << 32) / rate, &ns) &&
        !__builtin_add_overflow(ns, (ticks & UINT32_MAX) * ns_per_second / rate, &ns))
        return ns;
    record_fail(record, STAT_fuchsia_timestamp_overflow);
    return 0;
}

string_id record_string(struct record *record, uint32_t reference)
{
    if (!reference || reference & INLINE_STRING)
        return intern(record->db, record_bytes(record, reference & (INLINE_STRING - 1)));
    const uint64_t *id = map_find(&record->provider->strings, reference);
    if (!id)
        record_fail(record, STAT_fuchsia_invalid_string_ref);
    return id ? (string_id)*id : NULL_STRING;
}

struct fuchsia_thread record_thread(struct record *record, uint32_t reference)
{
    struct fuchsia_thread thread = {0};
    if (reference) {
        const struct fuchsia_thread *known = map_find_object(&record->provider->threads, reference);
        return known ? *known : thread;
    }
    thread.pid = (int64_t)record_word(record);
    thread.tid = (int64_t)record_word(record);
    return thread;
}

static struct arg read_value(struct record *record, uint64_t header, enum value_type type)
{
    uint32_t small = bit_field(header, 32, 63);
    switch (type) {
    case VALUE_INT32:
        return (struct arg){.type = ARG_INT, .value = (int32_t)small};
    case VALUE_UINT32:
        return (struct arg){.type = ARG_INT, .value = small};
    case VALUE_BOOL:
        return (struct arg){.type = ARG_BOOL, .value = small != 0};
    case VALUE_INT64:
    case VALUE_UINT64:
    case VALUE_OBJECT_ID:
        return (struct arg){.type = ARG_INT, .value = (int64_t)record_word(record)};
    case VALUE_DOUBLE:
        return (struct arg){.type = ARG_REAL, .value = (int64_t)record_word(record)};
    case VALUE_POINTER:
        return (struct arg){.type = ARG_POINTER, .value = (int64_t)record_word(record)};
    case VALUE_STRING:
        return (struct arg){.type = ARG_STRING, .value = record_string(record, small & UINT16_MAX)};
    default:
        return (struct arg){.type = ARG_STRING,
                            .value = intern_c(record->db, type == VALUE_NULL ? "null" : "unknown")};
    }
}

void record_args(struct record *record, size_t count, struct record_args *args)
{
    args->count = count;
    for (size_t i = 0; i < count; i++) {
        struct bytes start = record->rest;
        uint64_t header = record_word(record);
        string_id name = record_string(record, bit_field(header, 16, 31));
        args->types[i] = bit_field(header, 0, 3);
        args->items[i] = read_value(record, header, args->types[i]);
        args->items[i].key = args->items[i].flat_key = name;
        record->rest = bytes_after(start, (size_t)bit_field(header, 4, 15) * WORD_BYTES);
    }
}

int64_t record_find_arg(struct record *record, const struct record_args *args, const char *name,
                        enum value_type type, int64_t otherwise)
{
    for (size_t i = args->count; i-- > 0;) {
        if (!bytes_equal(text_of(record->db, args->items[i].key), bytes_of(name)))
            continue;
        if (args->types[i] != type)
            record_fail(record, STAT_fuchsia_invalid_event_arg_type);
        return args->items[i].value;
    }
    return otherwise;
}
