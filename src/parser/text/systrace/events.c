#include "parser/text/systrace/events.h"

#include "base/hash.h"
#include "generated/wire/ftrace.h"
#include "model/machine.h"
#include "model/packed.h"
#include "model/slices.h"
#include "model/threads.h"
#include "model/track_kinds.h"
#include "parser/kernel/atrace.h"
#include "parser/kernel/kinds.h"
#include "parser/kernel/payload.h"
#include "parser/text/systrace/details.h"

static const struct track_kind unknown_thread_graph_kind = {
    "cpu_any_thread_funcgraph", TRACK_OF_SLICES, {{"cpu"}}, .name = "Funcgraph Cpu {0}"};

/* A record's tag says what follows the head of its body, and whether the task's name may be cut. */
enum body_content { ONLY_THREAD, WITH_PAYLOAD, WITH_MARK, WITH_CALL };
enum { CONTENT_BITS = 3, NAME_MAY_BE_CUT = 4 };

struct call {
    int64_t dur;
    uint32_t function;
};

/* Texts are packed. */
struct body {
    int64_t tid, tgid;
    uint32_t cpu, task;
    union {
        uint32_t payload;
        struct atrace_mark mark;
        struct call call;
    };
};

/* `size` is that of the content. */
static void emit_body(struct systrace_reader *reader, const struct systrace_line *line,
                      struct body *body, enum body_content content, size_t size)
{
    struct event_store *store = reader->decoder->store;
    body->tid = line->tid;
    body->tgid = line->tgid;
    body->cpu = line->cpu;
    if (!bytes_equal(line->task, BYTES("<...>"))) /* The kernel has forgotten the name. */
        body->task = pack_text(store, line->task);
    size += offsetof(struct body, payload);
    event_store_emit_body(store, reader->plan->lane, line->ts,
                          content | (line->task_may_be_cut ? NAME_MAY_BE_CUT : 0), body, size);
}

/* The kernel names a write to trace_marker after the function that made it: as a symbol, with its
 * offset, or as an address. */
static bool is_marker_function(struct bytes name)
{
    return bytes_start_with(name, BYTES("tracing_mark_write")) || bytes_equal(name, BYTES("0")) ||
           bytes_start_with(name, BYTES("0x"));
}

/* Absent if the line is no marker. trace-cmd calls the event "print", and then names the function
 * too: "tracing_mark_write: TEXT", or raw, "ip=tracing_mark_write buf=TEXT". */
static struct bytes marker_text(const struct systrace_line *line)
{
    if (!bytes_equal(line->event, BYTES("print")))
        return is_marker_function(line->event) ? line->details : NO_BYTES;
    struct bytes rest = line->details, first = take_word(&rest);
    rest = skip_spaces(rest);
    if (bytes_start_with(first, BYTES("ip=")) && take_prefix(&rest, BYTES("buf=")))
        return rest;
    return take_suffix(&first, BYTES(":")) && is_marker_function(first) ? rest : line->details;
}

static enum skip_cause emit_mark(struct systrace_reader *reader, const struct systrace_line *line,
                                 struct bytes marker)
{
    const struct atrace_text text = atrace_parse(marker);
    struct body body = {.mark = atrace_mark_of(&text)};
    body.mark.name = pack_text(reader->decoder->store, text.name);
    body.mark.track = pack_text(reader->decoder->store, text.track);
    emit_body(reader, line, &body, WITH_MARK, sizeof body.mark);
    return text.phase == ATRACE_MALFORMED ? SKIPPED_MARK : NOT_SKIPPED;
}

/* Older kernels also report the attempts that found the thread awake. */
static bool found_awake(struct bytes waking)
{
    const struct field success = proto_find(waking, SchedWakingFtraceEvent_success);
    return success.number && !success.value;
}

/* Sets *ref, or leaves it 0 if the event says nothing. False if its details are bad. */
static bool pack_details(struct systrace_reader *reader, const struct systrace_kind *spelling,
                         struct bytes details, uint32_t *ref)
{
    struct payload_context context = {0};
    reader->message.count = 0;
    if (!details_encode(spelling, details, &reader->message, &context.symbol))
        return false;
    const struct bytes message = reader->message.count ? buffer_bytes(&reader->message) : BYTES("");
    if (spelling->is_wakeup && found_awake(message))
        return true;
    struct event_store *store = reader->decoder->store;
    struct ftrace_kind *kind = kinds_find(reader->plan->kinds, spelling->event);
    const uint64_t hash = hash_bytes(message, key_mix(kind->salt, text_hash(context.symbol)));
    *ref = payload_find(store, hash);
    if (!*ref)
        *ref = payload_pack(store, kind, message, hash, context);
    return true;
}

enum skip_cause systrace_emit(struct systrace_reader *reader, const struct systrace_line *line)
{
    const struct bytes marker = marker_text(line);
    if (marker.data)
        return emit_mark(reader, line, marker);
    const struct systrace_kind *kind = systrace_kind_named(line->event);
    struct body body = {0};
    enum skip_cause cause = NOT_SKIPPED;
    if (!kind || (kind->is_wakeup && reader->plan->has_wakings)) {
        stats_raise(reader->decoder->stats, STAT_tracemill_systrace_events_skipped);
        cause = kind ? NOT_SKIPPED : SKIPPED_KIND;
    } else if (line->cpu >= CPU_COUNT_MAX ||
               !pack_details(reader, kind, line->details, &body.payload)) {
        stats_raise(reader->decoder->stats, STAT_tracemill_systrace_bad_details);
        cause = SKIPPED_VALUE;
    }
    emit_body(reader, line, &body, body.payload ? WITH_PAYLOAD : ONLY_THREAD, sizeof body.payload);
    return cause;
}

void systrace_emit_call(struct systrace_reader *reader, const struct systrace_line *line,
                        struct bytes function, int64_t dur)
{
    struct body body = {.call = {dur, pack_text(reader->decoder->store, function)}};
    emit_body(reader, line, &body, WITH_CALL, sizeof body.call);
}

static void apply_call(struct import *import, int64_t ts, const struct body *body, uint32_t utid,
                       string_id function)
{
    uint32_t track = utid == NO_ID
                         ? track_get(import, &unknown_thread_graph_kind, DIMENSIONS(body->cpu))
                         : function_graph_track(import, utid, body->cpu);
    if (body->call.dur == UNFINISHED)
        slice_begin(import, ts, track, NULL_STRING, function);
    else
        slice_complete(import, ts, body->call.dur, track, NULL_STRING, function);
}

void systrace_apply(void *context, const struct event_record *record,
                    const struct event_store_view *store)
{
    struct import *import = context;
    struct database *db = import->db;
    const struct body *body = event_store_body(store, record->ref);
    const enum body_content content = record->tag & CONTENT_BITS;
    uint32_t utid = body->tid == NULL_CELL ? NO_ID : thread_get(import, body->tid);
    if (utid != NO_ID)
        thread_set_name(import, utid, packed_text_id(db, store, body->task),
                        record->tag & NAME_MAY_BE_CUT ? THREAD_NAME_OTHER
                                                      : THREAD_NAME_KERNEL_EVENT);
    if (body->tgid != NULL_CELL)
        thread_get_in_process(import, body->tid, body->tgid);
    if (content == WITH_MARK) {
        struct atrace_mark mark = body->mark;
        mark.name = packed_text_id(db, store, mark.name);
        mark.track = packed_text_id(db, store, mark.track);
        atrace_apply(import, record->ts, (uint32_t)body->tid, &mark);
    } else if (content == WITH_PAYLOAD) {
        const struct ftrace_event event = {record->ts,
                                           body->cpu,
                                           (uint32_t)body->tid,
                                           utid,
                                           event_store_value(store, body->payload),
                                           store,
                                           .is_text = true};
        event.payload->kind->handler.apply(import, &event);
    } else if (content == WITH_CALL) {
        apply_call(import, record->ts, body, utid, packed_text_id(db, store, body->call.function));
    }
}
