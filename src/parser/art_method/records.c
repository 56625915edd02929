/* Method traces of versions 1 to 3. A regular one is the key, a header and records. A streamed one
 * starts with the header, and has the parts of the key among its records, as those of thread 0.
 *
 *     header   "SLOW" | version (2) | its size (2) | start (8) | in version 3, a record's size (2)
 *     record   thread (2; 1 in version 1) | method and action (4) | a time for each clock (4)
 *
 * Times are in microseconds. Of two, the first is the thread's CPU time. */
#include "parser/art_method/method_trace.h"
#include "parser/format.h"

enum { LAST_VERSION = 3, ONE_CLOCK_BYTES = 8, TWO_CLOCKS_BYTES = 12 };

enum streamed_part {
    STREAMED_METHOD = 1, /* size (2) | its line */
    STREAMED_THREAD,     /* id (2) | size (2) | name */
    STREAMED_KEY,        /* size (4) | the rest of the key */
};

struct record_layout {
    size_t tid_size, event_size;
};

/* The 32 bits start again after 71 minutes. */
static int64_t unwrap(int64_t *last, uint64_t microseconds)
{
    const int64_t period = INT64_C(1) << 32;
    int64_t time = *last - *last % period + (int64_t)microseconds;
    if (time < *last - period / 2)
        time += period;
    *last = time;
    return (int64_t)((uint64_t)time * NS_PER_US);
}

static void add_event(struct method_trace *trace, uint32_t tid, struct bytes record)
{
    struct cursor fields = cursor_over(record);
    struct traced_thread *thread = method_trace_thread(trace, tid);
    const uint64_t method = take_number(&fields, 4);
    struct method_event event = {thread, method & METHOD_ACTION_MASK,
                                 method & ~(uint64_t)METHOD_ACTION_MASK, .cpu_time = NULL_CELL};
    if (record.size >= TWO_CLOCKS_BYTES)
        event.cpu_time = unwrap(&thread->last_cpu_time, take_number(&fields, 4));
    event.time = unwrap(&thread->last_time, take_number(&fields, 4));
    method_trace_add(trace, &event);
}

static void read_regular(struct method_trace *trace, struct cursor records,
                         struct record_layout layout)
{
    int64_t count = 0;
    for (; (size_t)(records.end - records.at) >= layout.tid_size + layout.event_size; count++) {
        const uint32_t tid = (uint32_t)take_number(&records, layout.tid_size);
        const struct bytes record = take_bytes(&records, layout.event_size);
        /* Zeros in place of a part of the file would read as calls. */
        if (!tid && bytes_start_with(record, BYTES("\0\0\0\0\0\0\0\0")))
            import_count(trace->import, STAT_tracemill_art_events_unreadable);
        else
            add_event(trace, tid, record);
    }
    if (records.at < records.end || (count < trace->stated_event_count && !trace->has_overflowed))
        method_trace_cut_off(trace, records.at);
}

static void read_streamed(struct method_trace *trace, struct cursor records,
                          struct record_layout layout)
{
    for (;;) {
        const uint8_t *start = records.at;
        uint32_t tid = (uint32_t)take_number(&records, 2);
        const uint64_t part = tid ? 0 : take_number(&records, 1);
        if (!tid && !records.malformed && (part < STREAMED_METHOD || part > STREAMED_KEY)) {
            method_trace_corrupt(trace, start);
            return;
        }
        if (part == STREAMED_THREAD)
            tid = (uint32_t)take_number(&records, 2);
        const struct bytes body =
            take_bytes(&records, part ? take_number(&records, part == STREAMED_KEY ? 4 : 2)
                                      : layout.event_size);
        if (part == STREAMED_KEY)
            method_key_read(trace, body, false);
        if (records.malformed) {
            method_trace_cut_off(trace, start);
            return;
        }
        if (part == STREAMED_KEY)
            break;
        if (part == STREAMED_METHOD)
            method_key_read_method(trace, body);
        else if (part == STREAMED_THREAD)
            method_key_name_thread(trace, tid, body);
        else
            add_event(trace, tid, body);
    }
    if (records.at < records.end)
        method_trace_corrupt(trace, records.at);
}

static bool scan_records(struct import *import, struct bytes file, struct error *error)
{
    struct method_trace *trace = method_trace_new(import, file);
    const bool is_streamed = bytes_start_with(file, METHOD_TRACE_MAGIC);
    const struct bytes data = is_streamed ? file : method_key_read(trace, file, false);
    struct cursor header = cursor_over(data);
    const struct bytes magic = take_bytes(&header, METHOD_TRACE_MAGIC.size);
    const uint64_t version = take_number(&header, 2) & ~(uint64_t)METHOD_TRACE_STREAMING;
    const uint64_t header_size = take_number(&header, 2);
    const uint64_t start = take_number(&header, 8);
    const size_t tid_size = version == 1 ? 1 : 2;
    const uint64_t record_size =
        version == LAST_VERSION ? take_number(&header, 2) : tid_size + ONE_CLOCK_BYTES;
    if (header.malformed || (header_size > data.size && bytes_equal(magic, METHOD_TRACE_MAGIC))) {
        method_trace_cut_off(trace, data.data ? data.data : file.data + file.size);
        return true;
    }
    if (!bytes_equal(magic, METHOD_TRACE_MAGIC) || record_size < tid_size + ONE_CLOCK_BYTES ||
        header_size < (size_t)((const char *)header.at - data.data))
        return fail(error, "it is an ART method trace whose header is corrupt");
    if (version < 1 || version > LAST_VERSION)
        return fail(error, "it is an ART method trace of version %d, which is not read",
                    (int)version);
    method_trace_start_at(trace, bytes_head(data, header_size), start, NS_PER_US);
    const struct cursor records = cursor_over(bytes_after(data, header_size));
    const struct record_layout layout = {tid_size, record_size - tid_size};
    if (is_streamed)
        read_streamed(trace, records, layout);
    else
        read_regular(trace, records, layout);
    return true;
}

/* Other texts may start with "SLOW", but not with a NUL after it. */
static bool has_records(struct bytes file)
{
    if (bytes_start_with(file, METHOD_TRACE_MAGIC))
        return file.size > METHOD_TRACE_VERSION_AT + 1 && !file.data[METHOD_TRACE_VERSION_AT + 1];
    return bytes_start_with(file, BYTES("*version\n")) ||
           bytes_start_with(file, BYTES("*version\r\n"));
}

const struct trace_format art_method_format = {"art_method", has_records, scan_records,
                                               FILE_PROFILE};
