/* A method trace of ART or Dalvik: each entry into a method and each exit from one, by thread. Its
 * numbers are little-endian.
 *
 *     records.c   reads versions 1 to 3, in which each event is a record of fixed size
 *     blocks.c    reads versions 4 and 5, in which a thread's events come as blocks of differences
 *     key.c       reads the text that both have: options, and the names of threads and methods
 *     calls.c     turns the events into slices. By then every name has been read. */
#pragma once

#include "base/time_units.h"
#include "model/model.h"
#include "wire/cursor.h"

#define METHOD_TRACE_MAGIC BYTES("SLOW")
#define METHOD_KEY_START BYTES("*version")

enum {
    METHOD_TRACE_HEADER_BYTES = 32,
    METHOD_TRACE_VERSION_AT = 4,
    METHOD_TRACE_STREAMING = 0xf0, /* Added to the version. */
};

/* The low bits of an event's method or time. */
enum method_action { METHOD_ENTERS, METHOD_RETURNS, METHOD_THROWS, METHOD_ACTION_MASK };

struct traced_method {
    string_id name, path; /* The name is NULL_STRING until it is declared. */
    int64_t line;         /* Or NULL_CELL. */
};

struct open_call {
    int64_t slice_id, cpu_time; /* Either may be NULL_CELL. */
};

struct traced_thread {
    uint32_t tid;
    string_id name;
    bool has_row;
    int64_t last_time, last_cpu_time; /* For records.c. */
    int64_t cpu_time;                 /* Of the last event that has been applied. */
    VEC(struct open_call) calls;
};

struct method_trace {
    struct import *import;
    struct bytes file;
    uint32_t lane;
    int64_t start; /* In nanoseconds. Events count from it. */
    struct map methods, threads;
    string_id path_key, line_key;
    struct arg_list args;

    /* From the key. */
    bool has_overflowed, states_microseconds;
    int64_t stated_event_count;
};

/* Both set `malformed` if so many bytes are not left, and the cursor is then at its end. */
static ALWAYS_INLINE struct bytes take_bytes(struct cursor *cursor, size_t size)
{
    const struct bytes rest = {(const char *)cursor->at, (size_t)(cursor->end - cursor->at)};
    cursor->malformed |= size > rest.size;
    cursor->at = size < rest.size ? cursor->at + size : cursor->end;
    return bytes_head(rest, size);
}

static ALWAYS_INLINE uint64_t take_number(struct cursor *cursor, size_t size)
{
    uint64_t value = 0;
    if (!cursor_fixed(cursor, size, &value))
        take_bytes(cursor, size);
    return value;
}

/* calls.c */
struct method_trace *method_trace_new(struct import *import, struct bytes file);
struct traced_method *method_trace_method(struct method_trace *trace, uint64_t id);
struct traced_thread *method_trace_thread(struct method_trace *trace, uint32_t tid);

/* Before the first event, but not for a file that is refused, as it may set a merge's timeline. */
void method_trace_start_at(struct method_trace *trace, struct bytes header, uint64_t start,
                           int64_t unit_ns);

struct method_event {
    struct traced_thread *thread;
    enum method_action action;
    uint64_t method_id;     /* Only an entry needs it. */
    int64_t time, cpu_time; /* In nanoseconds. The second is NULL_CELL without a second clock. */
};

void method_trace_add(struct method_trace *trace, const struct method_event *event);

/* Nothing from `at` on can be read. */
void method_trace_cut_off(const struct method_trace *trace, const void *at);
void method_trace_corrupt(const struct method_trace *trace, const void *at);

/* key.c. Reads from "*version" to "*end", and returns what follows; absent if that line is missing.
 * With `fills_metadata`, the options become rows of `metadata`. */
struct bytes method_key_read(struct method_trace *trace, struct bytes text, bool fills_metadata);

/* A method's line in the key, with and without its id. */
void method_key_read_method(struct method_trace *trace, struct bytes line);
void method_key_describe(struct method_trace *trace, uint64_t id, struct bytes description);

/* A thread keeps its first name. */
void method_key_name_thread(struct method_trace *trace, uint32_t tid, struct bytes name);
