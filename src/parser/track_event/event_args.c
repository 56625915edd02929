/* The typed fields of an event as args. The walker adds most of them. This file is for those that
 * refer to interned data, have a translation, or leave a deferred step for the merge. */
#include "base/hash.h"
#include "generated/wire/packet.h"
#include "generated/wire/track_event.h"
#include "parser/track_event/shape_builder.h"

#include <inttypes.h>

static const uint64_t walked_fields =
    FIELD_BIT(TrackEvent_cc_scheduler_state) | FIELD_BIT(TrackEvent_chrome_user_event) |
    FIELD_BIT(TrackEvent_chrome_keyed_service) | FIELD_BIT(TrackEvent_chrome_legacy_ipc) |
    FIELD_BIT(TrackEvent_chrome_histogram_sample) | FIELD_BIT(TrackEvent_chrome_latency_info) |
    FIELD_BIT(TrackEvent_chrome_frame_reporter) | FIELD_BIT(TrackEvent_source_location) |
    FIELD_BIT(TrackEvent_source_location_iid) | FIELD_BIT(TrackEvent_chrome_message_pump) |
    FIELD_BIT(TrackEvent_chrome_mojo_event_info) |
    FIELD_BIT(TrackEvent_chrome_application_state_info) |
    FIELD_BIT(TrackEvent_chrome_renderer_scheduler_state) |
    FIELD_BIT(TrackEvent_chrome_window_handle_event_info) |
    FIELD_BIT(TrackEvent_chrome_content_settings_event_info) |
    FIELD_BIT(TrackEvent_chrome_active_processes) | FIELD_BIT(TrackEvent_screenshot);

/* The walker's key that has no parts. */
enum { ROOT_KEY = 0 };

static void add_member(struct walker *walker, const char *name, enum arg_type type, int64_t value)
{
    uint32_t outer = walker_enter(walker, bytes_of(name));
    walker_add(walker, type, value);
    walker_leave(walker, outer);
}

static struct bytes with_forward_slashes(struct buffer *copy, struct bytes path)
{
    copy->count = 0;
    buffer_append(copy, path);
    for (char *at = copy->items; (at = memchr(at, '\\', copy->items + copy->count - at));)
        *at = '/';
    return buffer_bytes(copy);
}

/* A line of type ARG_UINT is always added, and one of ARG_INT only if it is known. */
static bool add_location(struct shape_builder *builder, struct bytes key, uint64_t iid,
                         enum arg_type line_type)
{
    struct bytes location = shape_builder_interned(builder, InternedData_source_locations, iid);
    if (!location.data)
        return false;
    struct field_set fields;
    fields_read(&fields, location);
    struct walker *walker = &builder->walker;
    uint32_t current = walker->key;
    walker_leave(walker, ROOT_KEY);
    walker_enter(walker, key);
    struct bytes file =
        with_forward_slashes(&builder->text, fields_bytes(&fields, SourceLocation_file_name));
    add_member(walker, "file_name", ARG_STRING, args_text(&builder->args, file));
    add_member(walker, "function_name", ARG_STRING,
               args_text(&builder->args, fields_bytes(&fields, SourceLocation_function_name)));
    if (line_type == ARG_UINT || fields_have(&fields, SourceLocation_line_number))
        add_member(walker, "line_number", line_type,
                   (uint32_t)fields_number(&fields, SourceLocation_line_number));
    walker_leave(walker, current);
    return true;
}

/* The location's parts take the place of the field that holds its iid. */
static enum walk_verdict expand_location(struct walker *walker, struct field iid)
{
    char key[80]; /* The walker's own copy may move. Every hooked key fits. */
    struct bytes flat_key = bytes_head(walker_flat_key(walker), sizeof key);
    memcpy(key, flat_key.data, flat_key.size);
    const struct bytes outer = {key, (const char *)memrchr(key, '.', flat_key.size) - key};
    return add_location(walker->context, outer, iid.value, ARG_INT) ? WALK_HANDLED : WALK_DEFAULT;
}

static enum walk_verdict expand_job_name(struct walker *walker, struct field iid)
{
    struct bytes entry =
        shape_builder_interned(walker->context, InternedData_android_job_name, iid.value);
    if (!entry.data)
        return WALK_DEFAULT;
    args_add_string(walker->args, "job_scheduler_job.job_name", interned_text(entry));
    return WALK_HANDLED;
}

static enum walk_verdict expand_mojo_method(struct walker *walker, struct field iid)
{
    struct bytes location = shape_builder_interned(
        walker->context, InternedData_unsymbolized_source_locations, iid.value);
    if (!location.data)
        return WALK_DEFAULT;
    shape_builder_defer(walker->context, DEFERRED_MOJO_METHOD, (int64_t)iid.value, location);
    return WALK_HANDLED;
}

static enum walk_verdict list_process(struct walker *walker, struct field pid)
{
    shape_builder_defer(walker->context, DEFERRED_LIST_PROCESS, (uint32_t)pid.value, NO_BYTES);
    return WALK_DEFAULT;
}

static enum walk_verdict correlate_with_gpu(struct walker *walker, struct field correlation)
{
    shape_builder_defer(walker->context, DEFERRED_GPU_FLOWS, 0, correlation.bytes);
    return WALK_DEFAULT;
}

/* Only slices are translated. */
static struct bytes translation_of(const struct walker *walker, enum translated_value what,
                                   uint64_t key)
{
    const struct shape_builder *builder = walker->context;
    return builder->is_slice ? translated_value(builder->translations, what, key) : NO_BYTES;
}

static enum walk_verdict add_name_of_hash(struct walker *walker, enum translated_value what,
                                          uint64_t hash, const char *key)
{
    struct bytes name = translation_of(walker, what, hash);
    if (name.data)
        args_add_string(walker->args, key, name);
    return WALK_DEFAULT;
}

static enum walk_verdict name_histogram(struct walker *walker, struct field hash)
{
    return add_name_of_hash(walker, HISTOGRAM_HASH, hash.value, "chrome_histogram_sample.name");
}

static enum walk_verdict name_user_event(struct walker *walker, struct field hash)
{
    return add_name_of_hash(walker, USER_EVENT_HASH, hash.value, "chrome_user_event.action");
}

static enum walk_verdict name_site(struct walker *walker, struct field hash)
{
    return add_name_of_hash(walker, MARK_SITE_HASH, (uint32_t)hash.value,
                            "chrome_hashed_performance_mark.site");
}

static enum walk_verdict name_mark(struct walker *walker, struct field hash)
{
    return add_name_of_hash(walker, MARK_HASH, (uint32_t)hash.value,
                            "chrome_hashed_performance_mark.mark");
}

static enum walk_verdict deobfuscate_class(struct walker *walker, struct field name)
{
    struct bytes readable = translation_of(walker, CLASS_NAME, hash_bytes(name.bytes, 0));
    if (!readable.data)
        return WALK_DEFAULT;
    walker_add_string(walker, readable);
    return WALK_HANDLED;
}

static void add_task_id(struct walker *walker, struct arg arg, bool is_tid)
{
    struct shape_builder *builder = walker->context;
    VEC_PUSH(&builder->steps, (struct deferred_step){is_tid ? DEFERRED_UTID_ARG : DEFERRED_UPID_ARG,
                                                     arg.key, arg.flat_key, arg.value});
}

static const struct field_hook field_hooks[] = {
    {"begin_impl_frame_args.current_args.source_location_iid", expand_location},
    {"begin_impl_frame_args.last_args.source_location_iid", expand_location},
    {"begin_frame_observer_state.last_begin_frame_args.source_location_iid", expand_location},
    {"chrome_memory_pressure_notification.creation_location_iid", expand_location},
    {"job_scheduler_job.job_name_iid", expand_job_name},
    {"chrome_mojo_event_info.mojo_interface_method_iid", expand_mojo_method},
    {"active_processes.pid", list_process},
    {"chrome_active_processes.pid", list_process},
    {"gpu_correlation", correlate_with_gpu},
    {"chrome_histogram_sample.name_hash", name_histogram},
    {"chrome_user_event.action_hash", name_user_event},
    {"chrome_hashed_performance_mark.site_hash", name_site},
    {"chrome_hashed_performance_mark.mark_hash", name_mark},
    {"android_view_dump.activity.view.class_name", deobfuscate_class},
    {NULL},
};

static const struct type_hook type_hooks[] = {{MESSAGE_DebugAnnotation, add_annotation}, {NO_TYPE}};

const struct walker_hooks event_arg_hooks = {field_hooks, type_hooks, add_task_id};

static bool add_task(struct shape_builder *builder, struct bytes task)
{
    uint64_t iid = proto_find(task, TaskExecution_posted_from_iid).value;
    return iid && add_location(builder, BYTES("task.posted_from"), iid, ARG_UINT);
}

static bool add_histogram_name(struct shape_builder *builder, struct bytes sample)
{
    struct field iid = proto_find(sample, ChromeHistogramSample_name_iid);
    if (!iid.number)
        return true;
    if (proto_find(sample, ChromeHistogramSample_name).number)
        return false;
    struct bytes entry = shape_builder_interned(builder, InternedData_histogram_names, iid.value);
    if (entry.data)
        args_add_string(&builder->args, "chrome_histogram_sample.name", interned_text(entry));
    return entry.data;
}

static void add_correlation_id(struct shape_builder *builder, const struct field_set *fields)
{
    struct bytes id = fields_bytes(fields, TrackEvent_correlation_id_str);
    if (fields_have(fields, TrackEvent_correlation_id_str_iid)) {
        id = interned_text(
            shape_builder_interned(builder, InternedData_correlation_id_str,
                                   fields_number(fields, TrackEvent_correlation_id_str_iid)));
    } else if (!id.data && fields_have(fields, TrackEvent_correlation_id)) {
        builder->text.count = 0;
        buffer_printf(&builder->text, "tp:#%" PRIu64,
                      fields_number(fields, TrackEvent_correlation_id));
        id = buffer_bytes(&builder->text);
    }
    if (id.data)
        args_add_string(&builder->args, "correlation_id", id);
}

static bool add_callstack(struct shape_builder *builder, const struct field_set *fields)
{
    if (fields_have(fields, TrackEvent_callstack_iid)) {
        uint64_t iid = fields_number(fields, TrackEvent_callstack_iid);
        if (!shape_builder_interned(builder, InternedData_callstacks, iid).data)
            return false;
        shape_builder_defer(builder, DEFERRED_CALLSTACK, (int64_t)iid, NO_BYTES);
    } else if (fields_have(fields, TrackEvent_callstack)) {
        shape_builder_defer(builder, DEFERRED_INLINE_CALLSTACK, 0,
                            fields_bytes(fields, TrackEvent_callstack));
    }
    return true;
}

/* Returns how many were faulty. */
static int add_annotations(struct walker *walker, struct bytes event)
{
    int faults = 0;
    walker_enter(walker, BYTES("debug"));
    PROTO_FOR_EACH (field, event)
        if (field.number == TrackEvent_debug_annotations)
            faults += !add_annotation(walker, field.bytes);
    return faults;
}

void add_event_args(struct shape_builder *builder, struct bytes event,
                    const struct field_set *fields)
{
    struct walker *walker = &builder->walker;
    walker_start_row(walker);
    walker->unknown_fields = walker->too_deep = 0;
    int faults = 0;
    if (fields_have(fields, TrackEvent_source_location_iid)) {
        uint64_t iid = fields_number(fields, TrackEvent_source_location_iid);
        faults += !iid || !add_location(builder, BYTES("source"), iid, ARG_UINT);
    }
    if (fields_have(fields, TrackEvent_task_execution))
        faults += !add_task(builder, fields_bytes(fields, TrackEvent_task_execution));
    if (fields_have(fields, TrackEvent_log_message))
        shape_builder_defer(builder, DEFERRED_LOG, 0, fields_bytes(fields, TrackEvent_log_message));
    faults +=
        !add_histogram_name(builder, fields_bytes(fields, TrackEvent_chrome_histogram_sample));
    add_correlation_id(builder, fields);
    faults += !add_callstack(builder, fields);
    if (fields->has_higher || fields->present & (walked_fields | builder->undescribed_fields))
        faults += !walk_chosen_fields(walker, MESSAGE_TrackEvent, event, walked_fields);
    shape_builder_count(builder, STAT_unknown_extension_fields, walker->unknown_fields);
    if (fields_have(fields, TrackEvent_debug_annotations))
        faults += add_annotations(walker, event);
    shape_builder_count(builder, STAT_tracemill_track_event_args_too_deep, walker->too_deep);
    shape_builder_count(builder, STAT_track_event_parser_errors, faults);
}
