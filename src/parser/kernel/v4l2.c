/* Video buffers: an instant as each is queued or dequeued, and a flow from the one to the other. */
#include "model/flows.h"
#include "parser/kernel/families.h"

static const struct value_name buffer_types[] = {
    {1, "VIDEO_CAPTURE"},        {2, "VIDEO_OUTPUT"},         {3, "VIDEO_OVERLAY"},
    {4, "VBI_CAPTURE"},          {5, "VBI_OUTPUT"},           {6, "SLICED_VBI_CAPTURE"},
    {7, "SLICED_VBI_OUTPUT"},    {8, "VIDEO_OUTPUT_OVERLAY"}, {9, "VIDEO_CAPTURE_MPLANE"},
    {10, "VIDEO_OUTPUT_MPLANE"}, {11, "SDR_CAPTURE"},         {12, "SDR_OUTPUT"},
    {13, "META_CAPTURE"},        {14, "META_OUTPUT"},         {128, "PRIVATE"},
    {OTHERWISE, NULL},
};

static const struct value_name field_orders[] = {
    {0, "ANY"},           {1, "NONE"},          {2, "TOP"},        {3, "BOTTOM"},
    {4, "INTERLACED"},    {5, "SEQ_TB"},        {6, "SEQ_BT"},     {7, "ALTERNATE"},
    {8, "INTERLACED_TB"}, {9, "INTERLACED_BT"}, {OTHERWISE, NULL},
};

static const struct value_name frame_rates[] = {{1, "24FPS"}, {2, "25FPS"}, {3, "30FPS"},
                                                {4, "50FPS"}, {5, "60FPS"}, {OTHERWISE, NULL}};

/* It applies if any bit of `mask` is set, or if those bits are `exactly` where that is given. */
struct flag {
    const char *name;
    uint32_t mask, exactly;
};

static const struct flag buffer_flags[] = {
    {"MAPPED", 0x1},
    {"QUEUED", 0x2},
    {"DONE", 0x4},
    {"KEYFRAME", 0x8},
    {"PFRAME", 0x10},
    {"BFRAME", 0x20},
    {"ERROR", 0x40},
    {"IN_REQUEST", 0x80},
    {"TIMECODE", 0x100},
    {"M2M_HOLD_CAPTURE_BUF", 0x200},
    {"PREPARED", 0x400},
    {"NO_CACHE_INVALIDATE", 0x800},
    {"NO_CACHE_CLEAN", 0x1000},
    {"TIMESTAMP_MASK", 0xe000},
    {"TIMESTAMP_MONOTONIC", 0x2000},
    {"TIMESTAMP_COPY", 0x4000},
    {"TSTAMP_SRC_MASK", 0x70000},
    {"TSTAMP_SRC_SOE", 0x10000},
    {"LAST", 0x100000},
    {"REQUEST_FD", 0x800000},
    {NULL},
};

static const struct flag timecode_flags[] = {
    {"FLAG_DROPFRAME", 0x1},
    {"FLAG_COLORFRAME", 0x2},
    {"USERBITS_field(01)", 0xc, 0x4},
    {"USERBITS_field(10)", 0xc, 0x8},
    {"USERBITS_field(11)", 0xc, 0xc},
    {"USERBITS_8BITCHARS", 0x8},
    {NULL},
};

struct v4l2_state {
    struct map queued; /* The slice that queued a buffer, by buffer_key(). */
    struct buffer text;
};

IMPORT_STATE(v4l2_state, struct v4l2_state)

static string_id describe_flags(struct import *import, int64_t bits, const struct flag *flag,
                                const char *if_none)
{
    if (bits == 0)
        return static_text(import, if_none);
    struct buffer *const text = &v4l2_state(import)->text;
    text->count = 0;
    for (; flag->name; flag++)
        if (flag->exactly ? (bits & flag->mask) == flag->exactly : (bits & flag->mask) != 0)
            buffer_printf(text, "%s%s", text->count ? "|" : "", flag->name);
    return intern(import->db, buffer_bytes(text));
}

static int64_t buffer_flags_text(struct import *import, const struct ftrace_event *event)
{
    return describe_flags(import, field_named(import, event, "flags"), buffer_flags,
                          "TIMESTAMP_UNKNOWN|TSTAMP_SRC_EOF");
}

static int64_t timecode_flags_text(struct import *import, const struct ftrace_event *event)
{
    return describe_flags(import, field_named(import, event, "timecode_flags"), timecode_flags,
                          "USERBITS_USERDEFINED");
}

static const struct rule_arg ioctl_args[] = {
    SAME(index, ARG_INT),
    {"type", ARG_STRING, LOOKUP(type, buffer_types)},
    SAME(bytesused, ARG_INT),
    /* The driver's events have only the rest. */
    SAME(minor, ARG_INT),
    {"flags", ARG_STRING, CALL(buffer_flags_text)},
    {"field", ARG_STRING, LOOKUP(field, field_orders)},
    SAME(timestamp, ARG_INT),
    {"timecode_type", ARG_STRING, LOOKUP(timecode_type, frame_rates)},
    {"timecode_flags", ARG_STRING, CALL(timecode_flags_text)},
    SAME(timecode_frames, ARG_INT),
    SAME(timecode_seconds, ARG_INT),
    SAME(timecode_minutes, ARG_INT),
    SAME(timecode_hours, ARG_INT),
    SAME(timecode_userbits0, ARG_INT),
    SAME(timecode_userbits1, ARG_INT),
    SAME(timecode_userbits2, ARG_INT),
    SAME(timecode_userbits3, ARG_INT),
    SAME(sequence, ARG_INT),
    {NULL},
};

enum { IOCTL_ONLY_ARGS = 3 };

static uint64_t buffer_key(struct import *import, const struct ftrace_event *event)
{
    static const char *const parts[] = {"minor", "sequence", "type", "index"};
    uint64_t key = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        key = key_mix(key, (uint64_t)field_named(import, event, parts[i]));
    return key;
}

static void on_ioctl(struct import *import, const struct ftrace_event *event)
{
    const int64_t slice = slice_id(rule_apply(import, event, ftrace_datum(event)));
    struct map *const queued = &v4l2_state(import)->queued;
    const uint64_t key = buffer_key(import, event);
    const uint64_t *const earlier = map_find(queued, key);
    if (ftrace_number(event) == FtraceEvent_v4l2_qbuf) {
        if (!earlier)
            *map_add(queued, key) = (uint64_t)slice;
    } else if (earlier) {
        flow_connect(import, (int64_t)*earlier, slice);
        map_remove(queued, key);
    }
}

/* clang-format off */
#define MARK(format, arguments) \
    RULE_LIST({INSTANT, THREAD_TRACK, .category = "Video 4 Linux 2", .name = FORMAT(format), .args = (arguments)})
/* clang-format on */
#define IOCTL(name) MARK(name " minor={minor} seq={sequence} type={type} index={index}", ioctl_args)
#define DRIVER(name) \
    MARK(name " minor={minor} seq={sequence} type=0 index=0", ioctl_args + IOCTL_ONLY_ARGS)

const struct ftrace_handler v4l2_handlers[] = {
    {FtraceEvent_v4l2_qbuf, on_ioctl, IOCTL("VIDIOC_QBUF")},
    {FtraceEvent_v4l2_dqbuf, on_ioctl, IOCTL("VIDIOC_DQBUF")},
    {FtraceEvent_vb2_v4l2_buf_queue, rules_apply, DRIVER("vb2_v4l2_buf_queue")},
    {FtraceEvent_vb2_v4l2_buf_done, rules_apply, DRIVER("vb2_v4l2_buf_done")},
    {FtraceEvent_vb2_v4l2_qbuf, rules_apply, DRIVER("vb2_v4l2_qbuf")},
    {FtraceEvent_vb2_v4l2_dqbuf, rules_apply, DRIVER("vb2_v4l2_qbuf")}, /* As Perfetto names it. */
    {0},
};
