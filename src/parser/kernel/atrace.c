#include "parser/kernel/atrace.h"

#include "generated/wire/ftrace.h"
#include "model/counters.h"
#include "model/slices.h"
#include "model/threads.h"
#include "model/track_sets.h"
#include "parser/kernel/families.h"
#include "parser/kernel/syscall.h"

enum meaning {
    MEANS_NOTHING_MORE,
    MEANS_KILL, /* The low-memory killer chose a process. */
    MEANS_SCREEN_STATE,
    MEANS_DEVICE_STATE,
    MEANS_BATTERY_STAT,
};

static const struct track_kind async_kind = {
    "atrace_async_slice", TRACK_OF_SLICES, {{"upid"}, {"name", DIMENSION_TEXT}}, .name = "{1}"};
static const struct track_kind named_track_kind = {"atrace_async_slice_for_track",
                                                   TRACK_OF_SLICES,
                                                   {{"upid"}, {"name", DIMENSION_TEXT}},
                                                   .name = "{1}"};
static const struct track_kind kill_kind = {
    "android_lmk", TRACK_OF_SLICES, {{"upid"}}, .name = "LMK"};

enum key { KEY_COOKIE, KEY_UTID, KEY_END_UTID, KEYS };

/* What is known of a thread that writes marks. A thread's process and track never change. */
struct writer {
    uint32_t tgid; /* 0 until it has begun or ended a slice in a process. */
    uint32_t track;
    uint32_t args_memo; /* Of the set that names the thread. */
};

struct atrace_state {
    string_id keys[KEYS];
    VEC(struct writer) writers; /* By utid. */
};

IMPORT_STATE(state_of, struct atrace_state)

static enum meaning meaning_of(const struct atrace_text *text)
{
    if (text->phase == 'B' && bytes_start_with(text->name, BYTES("lmk,")))
        return MEANS_KILL;
    if (text->phase == 'N' && bytes_equal(text->track, BYTES("DeviceStateChanged")))
        return MEANS_DEVICE_STATE;
    if (text->phase != 'C')
        return MEANS_NOTHING_MORE;
    if (bytes_equal(text->name, BYTES("kill_one_process")))
        return MEANS_KILL;
    if (bytes_equal(text->name, BYTES("ScreenState")))
        return MEANS_SCREEN_STATE;
    return bytes_start_with(text->name, BYTES("battery_stats.")) ? MEANS_BATTERY_STAT
                                                                 : MEANS_NOTHING_MORE;
}

struct atrace_mark atrace_mark_of(const struct atrace_text *text)
{
    return (struct atrace_mark){.phase = text->phase,
                                .meaning = meaning_of(text),
                                .tgid = text->tgid,
                                .value = text->value};
}

static string_id key_of(struct import *import, enum key key)
{
    static const char *const names[KEYS] = {"cookie", "utid", "end_utid"};
    string_id *id = &state_of(import)->keys[key];
    if (UNLIKELY(!*id))
        *id = intern_c(import->db, names[key]);
    return *id;
}

static void note_slice(struct import *import, enum slice_edge edge, int64_t ts, uint32_t track,
                       string_id name)
{
    slice_note(import, (struct slice_event){edge, ts, track, NULL_STRING, name});
}

static NOINLINE void add_kill(struct import *import, int64_t ts, uint32_t upid)
{
    slice_instant(import, ts, track_get(import, &kill_kind, DIMENSIONS(upid)), NULL_STRING,
                  intern_c(import->db, "mem.lmk"));
}

/* The slice is named "lmk,pid,reason,oom_score_adj,...". */
static NOINLINE void add_kill_from_name(struct import *import, int64_t ts, struct bytes name)
{
    struct bytes parts[4] = {0};
    for (size_t count = 0; name.data && count < COUNT_OF(parts);) {
        parts[count] = bytes_split(&name, ',');
        count += parts[count].size != 0;
    }
    int64_t pid = 0, score = 0;
    if (!bytes_to_int(parts[1], 10, &pid) || !bytes_to_int(parts[3], 10, &score))
        return;
    uint32_t upid = process_get(import, (uint32_t)pid);
    counter_add(import, ts, track_get(import, &oom_score_adj_kind.of_process, DIMENSIONS(upid)),
                (int32_t)score);
    add_kill(import, ts, upid);
}

static struct writer *writer_of(struct import *import, uint32_t utid)
{
    struct atrace_state *state = state_of(import);
    return VEC_AT(&state->writers, utid);
}

/* A mark with tgid 0 says nothing of the process. */
static NOINLINE uint32_t find_track(struct import *import, uint32_t tid, uint32_t tgid)
{
    if (!tgid)
        return thread_track(import, thread_get(import, tid));
    uint32_t utid = thread_get_in_process(import, tid, tgid);
    struct writer *writer = writer_of(import, utid);
    writer->tgid = tgid;
    writer->track = thread_track(import, utid);
    return writer->track;
}

static ALWAYS_INLINE void apply_on_thread(struct import *import, int64_t ts, uint32_t tid,
                                          uint32_t utid, const struct atrace_mark *mark)
{
    if (UNLIKELY(utid == NO_ID) && mark->phase == 'E' && !mark->tgid)
        return;
    const struct writer *writer = utid == NO_ID ? NULL : writer_of(import, utid);
    bool is_known = writer && writer->tgid && (writer->tgid == mark->tgid || !mark->tgid);
    uint32_t track = LIKELY(is_known) ? writer->track : find_track(import, tid, mark->tgid);
    /* Without a branch, as begins and ends come at random. */
    const bool is_end = mark->phase == 'E';
    note_slice(import, is_end * SLICE_END + (mark->phase == 'I') * SLICE_INSTANT, ts, track,
               is_end ? NULL_STRING : mark->name);
    if (UNLIKELY(mark->meaning == MEANS_KILL))
        add_kill_from_name(import, ts, text_of(import->db, mark->name));
}

static NOINLINE FLATTEN void apply_async(struct import *import, int64_t ts,
                                         const struct atrace_mark *mark)
{
    struct track_set *set =
        track_set_get(import, &async_kind, DIMENSIONS(process_get(import, mark->tgid), mark->name));
    if (mark->phase == 'F') {
        note_slice(import, SLICE_END, ts, track_set_end(import, set, mark->value), NULL_STRING);
        return;
    }
    uint32_t track = track_set_begin_unnestable(import, set, mark->value);
    note_slice(import, SLICE_BEGIN_UNNESTABLE, ts, track, mark->name);
    slice_note_arg(import, key_of(import, KEY_COOKIE), ARG_INT, mark->value);
}

static NOINLINE void apply_on_named_track(struct import *import, int64_t ts, uint32_t tid,
                                          const struct atrace_mark *mark)
{
    if (mark->meaning == MEANS_DEVICE_STATE) {
        slice_instant(import, ts, track_get(import, &device_state_kind, NO_DIMENSIONS), NULL_STRING,
                      mark->name);
        return;
    }
    struct track_set *set = track_set_get(import, &named_track_kind,
                                          DIMENSIONS(process_get(import, mark->tgid), mark->track));
    uint32_t utid = thread_get(import, tid);
    if (mark->phase == 'N')
        note_slice(import, SLICE_INSTANT, ts, track_set_place(import, set, ts, 0), mark->name);
    else if (mark->phase == 'G')
        note_slice(import, SLICE_BEGIN, ts, track_set_begin(import, set, mark->value), mark->name);
    else
        note_slice(import, SLICE_END, ts, track_set_end(import, set, mark->value), NULL_STRING);
    slice_note_arg(import, key_of(import, mark->phase == 'H' ? KEY_END_UTID : KEY_UTID), ARG_UINT,
                   utid);
}

static int64_t writer_args(struct import *import, uint32_t utid)
{
    uint32_t *memo = &writer_of(import, utid)->args_memo;
    if (UNLIKELY(!arg_set_memo_is_valid(import->db, *memo))) {
        const string_id key = key_of(import, KEY_UTID);
        *memo =
            arg_set_to_memo(arg_set_store(import->db, &(struct arg){key, key, ARG_UINT, utid}, 1));
    }
    return arg_set_from_memo(*memo);
}

/* A counter belongs to the process that it names, which need not be the writer's. */
static NOINLINE FLATTEN void apply_counter(struct import *import, int64_t ts, uint32_t tid,
                                           const struct atrace_mark *mark)
{
    double value = (double)mark->value;
    if (mark->meaning == MEANS_SCREEN_STATE) {
        counter_add(import, ts, track_get(import, &screen_state_kind, NO_DIMENSIONS), value);
        return;
    }
    if (mark->meaning == MEANS_BATTERY_STAT) {
        counter_add(import, ts, track_get(import, &battery_stats_kind, DIMENSIONS(mark->name)),
                    value);
        return;
    }
    /* The killer sets its counter to the victim's pid, and back to 0 when it is done. */
    if (mark->meaning == MEANS_KILL && (uint32_t)mark->value)
        add_kill(import, ts, process_get(import, (uint32_t)mark->value));
    uint32_t upid = process_get(import, mark->tgid);
    uint32_t track = track_get(import, &atrace_counter_kind, DIMENSIONS(upid, mark->name));
    int64_t id = counter_add(import, ts, track, value);
    uint32_t utid = thread_find(import, tid);
    if (utid != NO_ID)
        counter_set_args(import, id, writer_args(import, utid));
}

/* `utid` is the thread that holds `tid` now, or NO_ID. */
static ALWAYS_INLINE void apply_mark(struct import *import, int64_t ts, uint32_t tid, uint32_t utid,
                                     const struct atrace_mark *mark)
{
    if (LIKELY(mark->phase == 'B' || mark->phase == 'E' || mark->phase == 'I')) {
        apply_on_thread(import, ts, tid, utid, mark);
        return;
    }
    switch (mark->phase) {
    case 'S':
    case 'F':
        apply_async(import, ts, mark);
        break;
    case 'N':
    case 'G':
    case 'H':
        apply_on_named_track(import, ts, tid, mark);
        break;
    case 'C':
        apply_counter(import, ts, tid, mark);
        break;
    case ATRACE_IGNORED:
        break;
    default:
        import_count(import, STAT_systrace_parse_failure);
    }
}

void atrace_apply(struct import *import, int64_t ts, uint32_t tid, const struct atrace_mark *mark)
{
    apply_mark(import, ts, tid, thread_find(import, tid), mark);
}

void atrace_import(struct import *import, int64_t ts, uint32_t tid, const struct atrace_text *text)
{
    struct atrace_mark mark = atrace_mark_of(text);
    mark.name = intern(import->db, text->name);
    mark.track = intern(import->db, text->track);
    atrace_apply(import, ts, tid, &mark);
}

static FLATTEN void apply_print(struct import *import, const struct ftrace_event *event)
{
    struct atrace_mark *mark = ftrace_detail(event->payload);
    uint32_t *texts_are_interned = &event->payload->memo;
    if (UNLIKELY(!*texts_are_interned)) {
        mark->name = packed_text_id(import->db, event->store, mark->name);
        mark->track = packed_text_id(import->db, event->store, mark->track);
        *texts_are_interned = true;
    }
    /* Not every kind of mark adds the thread that wrote it. */
    const uint32_t utid =
        LIKELY(event->row_utid != NO_ID) ? event->row_utid : thread_find(import, event->pid);
    syscall_end_write(import, event->ts, utid);
    apply_mark(import, event->ts, event->pid, utid, mark);
}

const struct ftrace_handler atrace_handlers[] = {
    {FtraceEvent_print, apply_print},
    {0},
};
