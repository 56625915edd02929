/* The arguments of an event that depend on what the merge knows, and what else its fields cause. */
#include "base/hash.h"
#include "generated/wire/packet.h"
#include "generated/wire/track_event.h"
#include "model/logs.h"
#include "model/threads.h"
#include "parser/proto/gpu_flows.h"
#include "parser/stacks/callstacks.h"
#include "parser/stacks/symbols.h"
#include "parser/track_event/active_processes.h"
#include "parser/track_event/event.h"
#include "parser/track_event/shape_builder.h"

#include <inttypes.h>

struct gathering {
    const struct event *event;
    const struct slice *slice;
    struct arg_list args;
    struct buffer text;
    string_id writer_key;
};

IMPORT_STATE(gathering_of, struct gathering)

/* False if the field that it came from is faulty. */
typedef bool step_runner(struct gathering *gathering, const struct deferred_step *step);

static struct bytes message_of(const struct gathering *gathering, const struct deferred_step *step)
{
    return packed_text_bytes(gathering->event->store, step->message);
}

static bool has_key(const struct arg_list *args, string_id key)
{
    VEC_FOR_EACH (arg, args)
        if (arg->key == key)
            return true;
    return false;
}

static bool count(struct gathering *gathering, const struct deferred_step *step)
{
    stats_add(gathering->event->import->stats, step->key, step->number);
    return true;
}

static bool add_task_id(struct gathering *gathering, const struct deferred_step *step)
{
    const struct event *event = gathering->event;
    struct database *db = event->import->db;
    uint32_t id = step->kind == DEFERRED_UTID_ARG ? thread_find(event->import, step->number)
                                                  : process_find(event->import, step->number);
    if (id != NO_ID)
        args_put(&gathering->args, packed_text_id(db, event->store, step->key),
                 packed_text_id(db, event->store, step->flat_key), ARG_INT, id);
    return true;
}

static bool list_process(struct gathering *gathering, const struct deferred_step *step)
{
    struct import *import = gathering->event->import;
    process_was_listed(import, gathering->event->ts, process_get(import, step->number));
    return true;
}

static struct bytes interned(const struct event *event, uint32_t field, uint64_t iid)
{
    return interned_or_counted(event->import, event->details->state, field, iid);
}

/* Returns the tag of the log's row. */
static string_id add_log_location(struct gathering *gathering, struct bytes location)
{
    struct arg_list *args = &gathering->args;
    struct bytes file = proto_find(location, SourceLocation_file_name).bytes;
    uint32_t line = (uint32_t)proto_find(location, SourceLocation_line_number).value;
    args_add_string(args, "track_event.log_message.file_name", file);
    args_add_string(args, "track_event.log_message.function_name",
                    proto_find(location, SourceLocation_function_name).bytes);
    args_add(args, "track_event.log_message.line_number", ARG_INT, line);
    return intern_printf(gathering->event->import->db, "%.*s:%" PRIu32, BYTES_FORMAT(file), line);
}

/* Its priorities have the numbers of Android's. */
static bool add_log(struct gathering *gathering, const struct deferred_step *step)
{
    const struct event *event = gathering->event;
    struct database *db = event->import->db;
    if (event->utid == NO_ID)
        return false;
    struct field_set log;
    fields_read(&log, message_of(gathering, step));
    struct bytes body =
        interned(event, InternedData_log_message_body, fields_number(&log, LogMessage_body_iid));
    if (!body.data)
        return false;
    string_id message = intern(db, interned_text(body)), tag = NULL_STRING;
    args_add(&gathering->args, "track_event.log_message.message", ARG_STRING, message);
    if (fields_have(&log, LogMessage_source_location_iid)) {
        struct bytes location = interned(event, InternedData_source_locations,
                                         fields_number(&log, LogMessage_source_location_iid));
        if (!location.data)
            return false;
        tag = add_log_location(gathering, location);
    }
    int64_t priority = LogMessage_PRIO_INFO;
    if (fields_have(&log, LogMessage_prio)) {
        uint64_t given = fields_number(&log, LogMessage_prio);
        priority = given <= LogMessage_PRIO_FATAL ? (int64_t)given : LogMessage_PRIO_UNSPECIFIED;
        args_add(&gathering->args, "track_event.priority", ARG_INT, priority);
    }
    struct logs_row *row =
        log_add(event->import, event->ts, event->utid, intern_c(db, "android_logcat"));
    row->prio = priority;
    row->tag = tag;
    row->msg = message;
    return true;
}

static bool add_callstack(struct gathering *gathering, const struct deferred_step *step)
{
    const struct event *event = gathering->event;
    return callstack_of_iid(event->import, event->details->state, id_to_cell(event->upid),
                            (uint64_t)step->number) != NULL_CELL;
}

static bool add_inline_callstack(struct gathering *gathering, const struct deferred_step *step)
{
    callstack_inline(gathering->event->import, "track_event_inline", message_of(gathering, step));
    return true;
}

static struct bytes without_suffix(struct bytes text, struct bytes suffix)
{
    return bytes_end_with(text, suffix) ? bytes_head(text, text.size - suffix.size) : text;
}

/* "a::B::Method_Sym::IPCStableHash" is of the interface "a.B". */
static struct bytes mojo_interface(struct buffer *dotted, struct bytes symbol)
{
    size_t ends[2] = {0};
    dotted->count = 0;
    for (struct bytes rest = symbol; rest.size;) {
        ptrdiff_t at = bytes_find(rest, BYTES("::"));
        struct bytes part = at < 0 ? rest : bytes_head(rest, (size_t)at);
        rest = bytes_after(rest, part.size + 2);
        if (!part.size)
            continue;
        ends[0] = ends[1];
        ends[1] = dotted->count;
        buffer_printf(dotted, "%s%.*s", dotted->count ? "." : "", BYTES_FORMAT(part));
    }
    return ends[0] ? bytes_head(buffer_bytes(dotted), ends[0]) : symbol;
}

#define MOJO_KEY(name) "chrome_mojo_event_info." name

static void add_mojo_names(struct gathering *gathering, struct bytes symbol)
{
    struct arg_list *args = &gathering->args;
    args_add_string(
        args, MOJO_KEY("mojo_method_name"),
        without_suffix(without_suffix(symbol, BYTES("()")), BYTES("_Sym::IPCStableHash")));
    if (!has_key(args, args_text(args, BYTES(MOJO_KEY("mojo_interface_tag")))))
        args_add_string(args, MOJO_KEY("mojo_interface_tag"),
                        mojo_interface(&gathering->text, symbol));
}

/* A release build gives only the address of a method, which the trace's symbols may name. */
static bool add_mojo_method(struct gathering *gathering, const struct deferred_step *step)
{
    const struct event *event = gathering->event;
    struct import *import = event->import;
    struct arg_list *args = &gathering->args;
    const struct sequence_thread *writer = event->shape->thread;
    uint64_t rel_pc =
        proto_find(message_of(gathering, step), UnsymbolizedSourceLocation_rel_pc).value;
    int64_t mapping = mapping_of_iid(
        import, event->details->state, writer ? process_get(import, writer->pid) : NULL_CELL,
        proto_find(message_of(gathering, step), UnsymbolizedSourceLocation_mapping_id).value);
    struct symbol_location symbol;
    if (mapping == NULL_CELL) {
        args_add(args, MOJO_KEY("mojo_interface_method_iid"), ARG_UINT, step->number);
    } else if (gathering->slice && symbol_at(import, mapping, rel_pc, &symbol)) {
        add_mojo_names(gathering, symbol.function.data ? symbol.function : BYTES(""));
    } else {
        args_add(args, MOJO_KEY("mojo_interface_method.native_symbol.mapping_id"), ARG_UINT,
                 mapping);
        args_add(args, MOJO_KEY("mojo_interface_method.native_symbol.rel_pc"), ARG_UINT,
                 (int64_t)rel_pc);
    }
    return true;
}

static bool add_gpu_flows(struct gathering *gathering, const struct deferred_step *step)
{
    if (gathering->slice)
        gpu_flows_add_correlation(gathering->event->import, gathering->slice->id,
                                  message_of(gathering, step));
    return true;
}

static bool start_process(struct gathering *gathering, const struct deferred_step *step)
{
    struct import *import = gathering->event->import;
    struct field_set start;
    fields_read(&start, message_of(gathering, step));
    if (!gathering->slice || !fields_have(&start, AndroidProcessStartEvent_pid))
        return true;
    uint32_t upid =
        process_get(import, (uint32_t)fields_number(&start, AndroidProcessStartEvent_pid));
    if (fields_have(&start, AndroidProcessStartEvent_uid))
        process_set_uid(import, upid,
                        (uint32_t)fields_number(&start, AndroidProcessStartEvent_uid));
    struct bytes name = fields_bytes(&start, AndroidProcessStartEvent_process_name);
    process_set_name(import, upid, intern(import->db, name), PROCESS_NAME_OTHER);
    return true;
}

static bool end_process(struct gathering *gathering, const struct deferred_step *step)
{
    struct import *import = gathering->event->import;
    struct field pid = proto_find(message_of(gathering, step), AndroidBinderDiedEvent_pid);
    uint32_t utid = pid.number ? thread_find(import, (uint32_t)pid.value) : NO_ID;
    if (gathering->slice && utid != NO_ID && thread_process(import, utid) != NO_ID)
        thread_end(import, gathering->slice->ts, (uint32_t)pid.value);
    return true;
}

static step_runner *const runners[DEFERRED_KINDS] = {
    [DEFERRED_COUNT] = count,
    [DEFERRED_UPID_ARG] = add_task_id,
    [DEFERRED_UTID_ARG] = add_task_id,
    [DEFERRED_LIST_PROCESS] = list_process,
    [DEFERRED_LOG] = add_log,
    [DEFERRED_CALLSTACK] = add_callstack,
    [DEFERRED_INLINE_CALLSTACK] = add_inline_callstack,
    [DEFERRED_MOJO_METHOD] = add_mojo_method,
    [DEFERRED_GPU_FLOWS] = add_gpu_flows,
    [DEFERRED_PROCESS_START] = start_process,
    [DEFERRED_PROCESS_DEATH] = end_process,
};

/* The parts of a debug annotation's key around its first index. */
struct indexed_key {
    struct bytes array, rest;
    int64_t index;
};

static bool split_at_index(struct bytes key, struct indexed_key *parts)
{
    parts->rest = key;
    parts->array = bytes_split(&parts->rest, '[');
    return bytes_start_with(key, BYTES("debug.")) && parts->rest.data &&
           bytes_to_int(bytes_split(&parts->rest, ']'), 10, &parts->index) && parts->index >= 0 &&
           parts->index < UINT32_MAX;
}

static const struct text *key_with_index(struct indexed_key key, uint64_t index)
{
    struct buffer spelled = {0};
    buffer_printf(&spelled, "%.*s[%" PRIu64 "]%.*s", BYTES_FORMAT(key.array), index,
                  BYTES_FORMAT(key.rest));
    const struct text *text = text_new(buffer_bytes(&spelled));
    VEC_FREE(&spelled);
    return text;
}

void continue_arrays(struct spelled_args *args, size_t first_new)
{
    struct map lengths = {0};
    struct indexed_key key;
    for (size_t i = 0; i < first_new; i++) {
        if (!split_at_index(text_bytes(args->items[i].key), &key))
            continue;
        uint64_t *length = map_slot(&lengths, hash_bytes(key.array, 0));
        *length = MAX(*length, (uint64_t)key.index + 1);
    }
    for (size_t i = first_new; lengths.count && i < args->count; i++) {
        const uint64_t *length = split_at_index(text_bytes(args->items[i].key), &key)
                                     ? map_find(&lengths, hash_bytes(key.array, 0))
                                     : NULL;
        if (length)
            args->items[i].key = key_with_index(key, *length + (uint64_t)key.index);
    }
    map_free(&lengths);
}

string_id event_writer_key(struct import *import)
{
    string_id *key = &gathering_of(import)->writer_key;
    if (UNLIKELY(!*key))
        *key = intern_c(import->db, "legacy_event.passthrough_utid");
    return *key;
}

struct arg_list *event_gather_args(const struct event *event, const struct slice *slice)
{
    struct database *db = event->import->db;
    struct gathering *gathering = gathering_of(event->import);
    if (!gathering->event)
        gathering->args = args_new(db);
    gathering->event = event;
    gathering->slice = slice;
    gathering->args.count = 0;
    packed_args_load(db, packed_args_at(event->store, event->shape->args), &gathering->args);
    const struct event_details *details = event->details;
    for (size_t i = 0; details && i < details->step_count; i++)
        if (!runners[details->steps[i].kind](gathering, &details->steps[i]))
            import_count(event->import, STAT_track_event_parser_errors);
    const string_id key = event_writer_key(event->import);
    if (event->writer_utid != NO_ID && !(details && details->args_are_consumed) &&
        !(slice && slice_has_key(db, slice, key)))
        args_put(&gathering->args, key, key, ARG_UINT, event->writer_utid);
    return &gathering->args;
}
