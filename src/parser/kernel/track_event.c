/* Kernel track events. Any tracepoint that the trace describes becomes slices or a counter if its
 * fields have these names:
 *
 *     track_event_type, slice_name    a slice: 'B' begins it, 'E' ends it and 'I' is an instant
 *     counter_value                   a counter
 *     track_name                      optional; otherwise the track has the tracepoint's name
 *     scope_tgid, scope_cpu, scope_*  optional; otherwise the track is the thread's */
#include "model/counters.h"
#include "model/threads.h"
#include "parser/kernel/families.h"

enum scope { SCOPE_THREAD, SCOPE_PROCESS, SCOPE_CPU, SCOPE_CUSTOM };

/* clang-format off */
#define KIND(type, content, owner) \
    {"kernel_trackevent_" type, content, \
     {{owner}, {"tracepoint", DIMENSION_TEXT}, {"name", DIMENSION_TEXT}}, "{2}"}
#define KINDS(scope, owner) \
    {[TRACK_OF_SLICES] = KIND(scope "_slice", TRACK_OF_SLICES, owner), \
     [TRACK_OF_COUNTERS] = KIND(scope "_counter", TRACK_OF_COUNTERS, owner)}
/* clang-format on */

static const struct track_kind kinds[][2] = {
    [SCOPE_THREAD] = KINDS("thread", "utid"),
    [SCOPE_PROCESS] = KINDS("process", "upid"),
    [SCOPE_CPU] = KINDS("cpu", "cpu"),
    [SCOPE_CUSTOM] = KINDS("custom", "scope"),
};

/* The numbers of a tracepoint's fields, each 0 if it has no such field. */
struct layout {
    bool is_known;
    enum scope scope;
    string_id tracepoint;
    uint32_t type, slice_name, value, track_name, owner;
};

/* By the address of their kind. */
IMPORT_STATE(layouts, struct map)

static bool is_plain_integer(enum field_kind kind)
{
    return kind == FIELD_INT32 || kind == FIELD_UINT32 || kind == FIELD_INT64 ||
           kind == FIELD_UINT64;
}

static void recognize(struct layout *layout, const struct field_descriptor *field)
{
    if (field->kind == FIELD_STRING) {
        if (bytes_equal(field->name, BYTES("slice_name")))
            layout->slice_name = field->number;
        else if (bytes_equal(field->name, BYTES("track_name")))
            layout->track_name = field->number;
    } else if (is_plain_integer(field->kind)) {
        if (bytes_equal(field->name, BYTES("track_event_type"))) {
            layout->type = field->number;
        } else if (bytes_equal(field->name, BYTES("counter_value"))) {
            layout->value = field->number;
        } else if (bytes_start_with(field->name, BYTES("scope_"))) {
            layout->owner = field->number;
            layout->scope = bytes_equal(field->name, BYTES("scope_tgid"))  ? SCOPE_PROCESS
                            : bytes_equal(field->name, BYTES("scope_cpu")) ? SCOPE_CPU
                                                                           : SCOPE_CUSTOM;
        }
    }
}

static const struct layout *layout_of(struct import *import, const struct ftrace_kind *kind)
{
    struct layout *const layout = map_object(layouts(import), (uintptr_t)kind, sizeof *layout);
    if (LIKELY(layout->is_known))
        return layout;
    *layout = (struct layout){.is_known = true, .tracepoint = intern(import->db, kind->name)};
    for (uint32_t number = 1; number <= FTRACE_FIELDS_MAX; number++) {
        const struct field_descriptor *const field = descriptor_field(kind->type, number);
        if (field)
            recognize(layout, field);
    }
    return layout;
}

/* NO_ID if the event lacks a field that says which. */
static uint32_t find_track(struct import *import, const struct ftrace_event *event,
                           const struct layout *layout, enum track_content content)
{
    if ((layout->track_name && !ftrace_has(event, layout->track_name)) ||
        (layout->owner && !ftrace_has(event, layout->owner)))
        return NO_ID;
    int64_t owner = layout->owner ? ftrace_i64(event, layout->owner) : ftrace_thread(import, event);
    if (layout->scope == SCOPE_PROCESS)
        owner = process_get(import, owner);
    else if (layout->scope == SCOPE_CPU)
        owner = (uint32_t)owner;
    const string_id name =
        layout->track_name ? ftrace_string(import, event, layout->track_name) : layout->tracepoint;
    return track_get(import, &kinds[layout->scope][content],
                     DIMENSIONS(owner, layout->tracepoint, name));
}

static bool add_slice(struct import *import, const struct ftrace_event *event,
                      const struct layout *layout)
{
    const uint32_t track = find_track(import, event, layout, TRACK_OF_SLICES);
    if (track == NO_ID || !ftrace_has(event, layout->slice_name))
        return false;
    const string_id name = ftrace_string(import, event, layout->slice_name);
    switch ((uint8_t)ftrace_u32(event, layout->type)) {
    case 'B':
        slice_begin(import, event->ts, track, NULL_STRING, name);
        return true;
    case 'E':
        slice_end(import, event->ts, track, NULL_STRING, NULL_STRING);
        return true;
    case 'I':
        slice_instant(import, event->ts, track, NULL_STRING, name);
        return true;
    default:
        return false;
    }
}

static bool add_sample(struct import *import, const struct ftrace_event *event,
                       const struct layout *layout)
{
    const uint32_t track = find_track(import, event, layout, TRACK_OF_COUNTERS);
    if (track == NO_ID || !ftrace_has(event, layout->value))
        return false;
    counter_add(import, event->ts, track, (double)ftrace_i64(event, layout->value));
    return true;
}

static void on_described_event(struct import *import, const struct ftrace_event *event)
{
    const struct layout *const layout = layout_of(import, event->payload->kind);
    const bool is_slice = layout->type && layout->slice_name;
    if (!is_slice && !layout->value)
        return;
    if (!(is_slice ? add_slice(import, event, layout) : add_sample(import, event, layout)))
        import_count(import, STAT_kernel_trackevent_format_error);
}

const struct ftrace_handler track_event_handlers[] = {
    {FTRACE_DESCRIBED_EVENT, on_described_event},
    {0},
};
