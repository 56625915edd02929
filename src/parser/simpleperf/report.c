/* What `simpleperf report-sample --protobuf` writes, and Android Studio saves:
 *
 *     "SIMPLEPERF" | a 16-bit version | records, each after its 32-bit size | a size of 0
 *
 * Samples name their files, symbols and events by number, and the lists of those come last. */
#include "model/frames.h"
#include "model/samples.h"
#include "model/threads.h"
#include "parser/format.h"
#include "parser/text.h"
#include "parser/trace_time.h"
#include "wire/fields.h"

#define MAGIC BYTES("SIMPLEPERF")
#define TASK_BYTES (2 * MIB)

enum { VERSION = 1 };

/* Field numbers, from simpleperf's cmd_report_sample.proto. */
enum { RECORD_SAMPLE = 1, RECORD_LOSSES, RECORD_FILE, RECORD_THREAD, RECORD_META };
enum { SAMPLE_TIME = 1, SAMPLE_TID, SAMPLE_FRAME, SAMPLE_PERIOD, SAMPLE_EVENT };
enum { FRAME_ADDRESS = 1, FRAME_FILE, FRAME_SYMBOL };
enum { LOSSES_LOST = 2 };
enum { BINARY_ID = 1, BINARY_PATH, BINARY_SYMBOL };
enum { THREAD_TID = 1, THREAD_PID, THREAD_NAME };
enum { META_EVENT = 1 };

struct binary {
    int64_t mapping;
    VEC(struct bytes) symbols;
};

struct report {
    struct import *import;
    uint32_t lane;
    string_id source;
    struct map binaries; /* By id. */
    VEC(string_id) events;
    VEC(struct bytes) threads; /* They wait for the merge. */
};

struct record_range {
    const struct report *report;
    struct bytes records;
};

/* A value that equal frames share. */
struct packed_frame {
    uint64_t address;
    uint32_t file, symbol;
    int64_t row; /* Plus 1, once the merge has made it. */
};

struct packed_sample {
    uint64_t period;
    uint32_t tid, event;
    uint64_t frame_count;
    uint32_t frames[]; /* From the leaf up. */
};

/* False at the closing mark, and if the record is cut off. Only the first takes bytes. */
static bool take_record(struct bytes *records, struct bytes *record)
{
    struct cursor cursor = cursor_over(*records);
    uint64_t size = 0;
    if (!cursor_fixed(&cursor, sizeof(uint32_t), &size) || size > records->size - sizeof(uint32_t))
        return false;
    *record = bytes_head(bytes_after(*records, sizeof(uint32_t)), size);
    *records = bytes_after(*records, sizeof(uint32_t) + size);
    return size > 0;
}

/* A record has one field, which says what it is. Its number is 0 if the record is malformed. */
static struct field content_of(struct bytes record)
{
    struct cursor cursor = cursor_over(record);
    struct field field;
    return cursor_next(&cursor, &field) && field.type == WIRE_BYTES ? field : (struct field){0};
}

/* 0 if it is malformed. */
static uint32_t pack_frame(struct event_store *store, struct bytes message)
{
    const uint64_t hash = hash_bytes(message, SAMPLE_FRAME);
    uint32_t ref = event_store_find_value(store, hash);
    if (ref)
        return ref;
    struct field_set fields;
    if (!fields_read(&fields, message))
        return 0;
    struct packed_frame *frame = event_store_add_value(store, hash, sizeof *frame, &ref);
    *frame = (struct packed_frame){fields_number(&fields, FRAME_ADDRESS),
                                   (uint32_t)fields_number(&fields, FRAME_FILE),
                                   (uint32_t)fields_number(&fields, FRAME_SYMBOL)};
    return ref;
}

typedef VEC(uint32_t) frame_list;

/* False if it is malformed. */
static bool decode_sample(struct decoder *decoder, uint32_t lane, struct bytes message,
                          frame_list *frames)
{
    struct field_set fields;
    if (!fields_read(&fields, message))
        return false;
    frames->count = 0;
    FOR_EACH_MESSAGE (frame, message, SAMPLE_FRAME) {
        VEC_PUSH(frames, pack_frame(decoder->store, frame));
        if (!*VEC_LAST(frames))
            return false;
    }
    if (!frames->count) {
        stats_raise(decoder->stats, STAT_tracemill_simpleperf_samples_without_stack);
        return true;
    }
    uint32_t ref = 0;
    const size_t size = frames->count * sizeof *frames->items;
    struct packed_sample *sample =
        event_store_add_body(decoder->store, sizeof *sample + size, &ref);
    *sample = (struct packed_sample){fields_number(&fields, SAMPLE_PERIOD),
                                     (uint32_t)fields_number(&fields, SAMPLE_TID),
                                     (uint32_t)fields_number(&fields, SAMPLE_EVENT), frames->count};
    memcpy(sample->frames, frames->items, size);
    event_store_emit(decoder->store, lane, (int64_t)fields_number(&fields, SAMPLE_TIME), 0, ref);
    return true;
}

static void decode_range(struct decoder *decoder, const void *argument)
{
    const struct record_range *range = argument;
    frame_list frames = {0};
    for (struct bytes records = range->records, record; take_record(&records, &record);) {
        const struct field content = content_of(record);
        if (content.number == RECORD_SAMPLE &&
            !decode_sample(decoder, range->report->lane, content.bytes, &frames))
            import_count_corrupt(decoder->import, decoder->stats, record);
    }
    VEC_FREE(&frames);
}

/* A report that is cut off has lost its list of files. Its frames keep their addresses. */
static int64_t frame_row(const struct report *report, struct packed_frame *frame)
{
    struct import *import = report->import;
    const struct binary *binary = map_find_object(&report->binaries, frame->file);
    stats_add(import->stats, STAT_simpleperf_missing_file_mapping, !binary);
    if (frame->row)
        return frame->row - 1;
    struct frame_source source = {.line = NULL_CELL};
    if (binary && frame->symbol < binary->symbols.count)
        source.function = binary->symbols.items[frame->symbol];
    const int64_t mapping =
        binary ? binary->mapping
               : mapping_placeholder(import, "", key_mix(import->number, frame->file));
    frame->row = frame_at_address(import, mapping, frame->address, &source) + 1;
    return frame->row - 1;
}

static COLD void add_threads(struct report *report)
{
    struct import *import = report->import;
    VEC_FOR_EACH (message, &report->threads) {
        const struct field_set thread = fields_of(*message);
        const uint32_t tid = (uint32_t)fields_number(&thread, THREAD_TID);
        const uint32_t pid = (uint32_t)fields_number(&thread, THREAD_PID);
        if (tid && pid)
            thread_set_name(import, thread_get_in_process(import, tid, pid),
                            intern(import->db, fields_bytes(&thread, THREAD_NAME)),
                            THREAD_NAME_OTHER);
    }
    VEC_FREE(&report->threads);
}

static void apply_sample(void *context, const struct event_record *event,
                         const struct event_store_view *store)
{
    struct report *report = context;
    struct import *import = report->import;
    const struct packed_sample *packed = event_store_body(store, event->ref);
    if (UNLIKELY(report->threads.count))
        add_threads(report);
    struct sample sample = sample_new(event->ts, report->source);
    sample.task = sample_task(import, NULL_CELL, thread_get(import, packed->tid), NULL_CELL);
    sample.period = packed->period;
    if (packed->event < report->events.count)
        sample.event = report->events.items[packed->event];
    for (size_t i = packed->frame_count; i-- > 0;)
        sample.callsite =
            callsite_intern(import, sample.callsite,
                            frame_row(report, event_store_value(store, packed->frames[i])));
    sample_add(import, &sample);
}

static void read_binary(struct report *report, struct bytes message)
{
    const struct bytes path = proto_find(message, BINARY_PATH).bytes;
    struct binary *binary = map_object(
        &report->binaries, (uint32_t)proto_find(message, BINARY_ID).value, sizeof *binary);
    const struct mapping everywhere = {.name = path.data ? path : BYTES(""), .end = UINT64_MAX};
    binary->mapping = mapping_add(report->import, &everywhere);
    binary->symbols.count = 0;
    FOR_EACH_MESSAGE (symbol, message, BINARY_SYMBOL)
        VEC_PUSH(&binary->symbols, symbol);
}

static void read_record(struct report *report, struct bytes record)
{
    struct import *import = report->import;
    const struct field content = content_of(record);
    struct field_set fields;
    if (content.number == RECORD_SAMPLE)
        return;
    if (!content.number || !fields_read(&fields, content.bytes)) {
        import_count_corrupt(import, import->stats, record);
        return;
    }
    switch (content.number) {
    case RECORD_LOSSES:
        stats_add(import->stats, STAT_tracemill_perf_samples_lost,
                  (uint32_t)fields_number(&fields, LOSSES_LOST));
        break;
    case RECORD_FILE:
        read_binary(report, content.bytes);
        break;
    case RECORD_THREAD:
        VEC_PUSH(&report->threads, content.bytes);
        break;
    case RECORD_META:
        FOR_EACH_MESSAGE (name, content.bytes, META_EVENT)
            VEC_PUSH(&report->events, intern(import->db, name));
        break;
    default:
        import_count(import, STAT_tracemill_simpleperf_records_skipped);
    }
}

static bool scan_report(struct import *import, struct bytes trace, struct error *error)
{
    struct cursor header = cursor_over(bytes_after(trace, MAGIC.size));
    uint64_t version = 0;
    if (!cursor_fixed(&header, sizeof(uint16_t), &version) || version != VERSION)
        return fail(error, "it is a simpleperf report, but not of version %d", VERSION);
    struct report *report = pool_alloc(sizeof *report);
    *report = (struct report){
        import, sorter_add_lane(import->sorter, (struct lane_spec){apply_sample, report}),
        intern_c(import->db, "simpleperf")};
    trace_time_choose(import, CLOCK_KEY_MONOTONIC);

    struct bytes records = bytes_after(trace, MAGIC.size + sizeof(uint16_t)), record = NO_BYTES;
    for (bool has_more = true; has_more;) {
        const struct bytes start = records;
        while (start.size - records.size < TASK_BYTES &&
               (has_more = take_record(&records, &record)))
            read_record(report, record);
        struct record_range *range = pool_alloc(sizeof *range);
        *range = (struct record_range){report, text_before(start, records)};
        import_add_task(import, (struct task){decode_range, range, range->records.size});
    }
    if (!record.data || record.size)
        mark_truncated(import, import->stats, records.data);
    else if (records.size)
        import_count_corrupt(import, import->stats, records);
    return true;
}

static bool is_report(struct bytes trace)
{
    return bytes_start_with(trace, MAGIC);
}

const struct trace_format simpleperf_format = {"simpleperf_proto", is_report, scan_report,
                                               FILE_PROFILE};
