/* The recorder's trace of itself: slices and counters of its own threads. */
#include "model/counters.h"
#include "model/slices.h"
#include "model/threads.h"
#include "parser/system/system.h"

enum { ARRAY_KEY_MAX = 2048 };

/* By event_id and counter_id. */
static const char *const event_names[] = {
    "EVENT_ZERO_UNUSED",
    "FTRACE_CPU_READER_READ",
    "FTRACE_DRAIN_CPUS",
    "FTRACE_UNBLOCK_READERS",
    "FTRACE_CPU_READ_NONBLOCK",
    "FTRACE_CPU_READ_BLOCK",
    "FTRACE_CPU_SPLICE_NONBLOCK",
    "FTRACE_CPU_SPLICE_BLOCK",
    "FTRACE_CPU_WAIT_CMD",
    "FTRACE_CPU_RUN_CYCLE",
    "FTRACE_CPU_FLUSH",
    "FTRACE_CPU_BUFFER_WATERMARK",
    "READ_SYS_STATS",
    "PS_WRITE_ALL_PROCESSES",
    "PS_ON_PIDS",
    "PS_ON_RENAME_PIDS",
    "PS_WRITE_ALL_PROCESS_STATS",
    "TRACE_WRITER_COMMIT_STARTUP_WRITER_BATCH",
    "FTRACE_READ_TICK",
    "FTRACE_CPU_READ_CYCLE",
    "FTRACE_CPU_READ_BATCH",
    "KALLSYMS_PARSE",
    "PROFILER_READ_TICK",
    "PROFILER_READ_CPU",
    "PROFILER_UNWIND_TICK",
    "PROFILER_UNWIND_SAMPLE",
    "PROFILER_UNWIND_INITIAL_ATTEMPT",
    "PROFILER_UNWIND_ATTEMPT",
    "PROFILER_MAPS_PARSE",
    "PROFILER_MAPS_REPARSE",
    "PROFILER_UNWIND_CACHE_CLEAR",
    "ANDROID_CPU_PER_UID_TICK",
    "ANDROID_KERNEL_WAKELOCKS_TICK",
    "ANDROID_POWER_TICK",
    "ANDROID_POWER_WRITE_BATTERY_COUNTERS",
    "ANDROID_POWER_WRITE_ENERGY_ESTIMATION_BREAKDOWN",
    "ANDROID_POWER_WRITE_ENTITY_STATE_RESIDENCY",
    "ANDROID_POWER_WRITE_POWER_RAILS_DATA",
    "LINUX_POWER_SYSFS_TICK",
};

static const char *const counter_names[] = {
    "COUNTER_ZERO_UNUSED",        "FTRACE_PAGES_DRAINED",        "PS_PIDS_SCANNED",
    "TRACE_SERVICE_COMMIT_DATA",  "PROFILER_UNWIND_QUEUE_SZ",    "PROFILER_UNWIND_CURRENT_PID",
    "WATCHDOG_CRASH_REASON",      "WATCHDOG_CRASH_TIME_BOOT_MS", "WATCHDOG_CRASH_ACTUAL_MONO",
    "WATCHDOG_CRASH_ACTUAL_BOOT", "WATCHDOG_CRASH_ACTUAL_CPU",   "FTRACE_SESSIONS",
};

static const struct track_kind counter_kind = {"metatrace_counter",
                                               TRACK_OF_COUNTERS,
                                               {{"utid"}, {"counter_name", DIMENSION_TEXT}},
                                               .name = "{1}"};

IMPORT_STATE(strings_by_iid, struct map)

static void add_interned(struct import *import, const Metatrace__String *interned)
{
    uint64_t *string = map_slot(strings_by_iid(import), interned->iid);
    if (!*string)
        *string = FIELD_STRING(import->db, interned, value);
}

static string_id interned_string(struct import *import, uint64_t iid)
{
    const uint64_t *string = map_find(strings_by_iid(import), iid);
    return string ? (string_id)*string : intern_c(import->db, "MISSING STRING");
}

/* A text that is given either outright or by its iid. */
#define RESOLVE(import, message, field)                                             \
    ((message)->has_##field##_iid ? interned_string(import, (message)->field##_iid) \
                                  : FIELD_STRING((import)->db, message, field))

/* Values that share a key become an array, unless the key is too long to repeat. */
static void index_repeated_keys(struct database *db, struct arg_list *args)
{
    struct map uses = {0}, indexes = {0};
    VEC_FOR_EACH (arg, args)
        ++*map_slot(&uses, arg->key);
    VEC_FOR_EACH (arg, args)
        if (*map_slot(&uses, arg->key) > 1 && text_of(db, arg->key).size < ARRAY_KEY_MAX)
            arg->key = intern_printf(db, "%.*s[%u]", BYTES_FORMAT(text_of(db, arg->flat_key)),
                                     (unsigned)(*map_slot(&indexes, arg->flat_key))++);
    map_free(&uses);
    map_free(&indexes);
}

static void read_args(struct import *import, const Metatrace *event, struct arg_list *args)
{
    for (size_t i = 0; i < event->n_args; i++) {
        string_id key = RESOLVE(import, event->args[i], key);
        args_put(args, key, key, ARG_STRING, RESOLVE(import, event->args[i], value));
    }
    index_repeated_keys(import->db, args);
}

static string_id event_name(struct import *import, const Metatrace *event)
{
    if (!event->has_event_id)
        return RESOLVE(import, event, event_name);
    return event->event_id < COUNT_OF(event_names)
               ? intern_c(import->db, event_names[event->event_id])
               : intern_printf(import->db, "Event %u", event->event_id);
}

static string_id counter_name(struct database *db, const Metatrace *event)
{
    if (!event->has_counter_id)
        return FIELD_STRING(db, event, counter_name);
    return event->counter_id < COUNT_OF(counter_names)
               ? intern_c(db, counter_names[event->counter_id])
               : intern_printf(db, "Counter %u", event->counter_id);
}

void metatrace_apply(struct import *import, const struct packet *packet)
{
    struct database *db = import->db;
    Metatrace *event = PACKET_UNPACK(import, packet->payload, metatrace);
    if (!event)
        return;
    for (size_t i = 0; i < event->n_interned_strings; i++)
        add_interned(import, event->interned_strings[i]);
    uint32_t utid = thread_get(import, event->thread_id);
    struct arg_list args = args_new(db);
    read_args(import, event, &args);

    string_id as_event = event_name(import, event), as_counter = counter_name(db, event);
    if (as_event) {
        struct slice *slice =
            slice_complete(import, packet->ts, event->event_duration_ns, thread_track(import, utid),
                           intern_c(db, "metatrace"), as_event);
        slice_add_args(import, slice, &args);
    } else if (as_counter) {
        int64_t id = counter_add(import, packet->ts,
                                 track_get(import, &counter_kind, DIMENSIONS(utid, as_counter)),
                                 event->counter_value);
        counter_set_args(import, id, args_commit(db, &args));
    }
    if (event->overruns)
        import_count(import, STAT_metatrace_overruns);
    VEC_FREE(&args);
    PACKET_FREE(event);
}
