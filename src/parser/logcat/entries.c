#include "parser/logcat/entries.h"

#include "base/time_units.h"
#include "model/logs.h"
#include "model/threads.h"
#include "parser/logcat/calendar.h"
#include "parser/trace_time.h"

/* How many entries of a bug report have each key, and have not been met again. */
MACHINE_STATE(reported_entries, struct map)

uint32_t log_clock_of(struct stamp stamp)
{
    return stamp.kind == STAMP_NONE        ? CLOCK_KEY_TRACE_FILE
           : stamp.kind == STAMP_MONOTONIC ? CLOCK_KEY_MONOTONIC
                                           : CLOCK_KEY_REALTIME;
}

struct log_entries *log_entries_begin(struct import *import, struct bytes text)
{
    struct log_entries *log = pool_alloc(sizeof *log);
    log->import = import;
    log->tally_lane = tally_begin(import, text);
    return log;
}

void log_entries_set_clock(struct log_entries *log, uint32_t clock)
{
    log->clock = clock;
    trace_time_choose(log->import, clock);
}

bool log_entries_accept(const struct log_entries *log, const struct log_line *line)
{
    return !log->clock || log_clock_of(line->stamp) == log->clock;
}

struct log_entry *log_entries_add(struct log_entries *log, const struct log_line *line)
{
    struct database *db = log->import->db;
    if (!log->clock)
        log_entries_set_clock(log, log_clock_of(line->stamp));
    const string_id tag = line->repeats_tag && log->entries.count ? VEC_LAST(&log->entries)->tag
                                                                  : intern(db, line->tag);
    VEC_PUSH(&log->entries, (struct log_entry){line->pid, line->tid, tag, intern(db, line->message),
                                               .priority = line->priority});
    VEC_PUSH(&log->stamps, line->stamp);
    log->tally.events++;
    return VEC_LAST(&log->entries);
}

static uint32_t thread_of(struct import *import, const struct log_entry *entry)
{
    if (entry->pid == NO_LOG_ID)
        return NO_ID;
    if (entry->tid == NO_LOG_ID)
        import_count(import, STAT_tracemill_log_threads_unknown);
    const uint32_t utid = thread_get_in_process(
        import, entry->tid == NO_LOG_ID ? entry->pid : entry->tid, entry->pid);
    if (entry->process_name)
        process_set_name(import, process_get(import, entry->pid), entry->process_name,
                         PROCESS_NAME_OTHER);
    return utid;
}

static void add_row(void *context, const struct event_record *record,
                    const struct event_store_view *store)
{
    (void)store;
    const struct log_entries *log = context;
    struct import *import = log->import;
    const struct log_entry *entry = &log->entries.items[record->tag];
    struct logs_row *row = log_add(import, record->ts, thread_of(import, entry),
                                   intern_c(import->db, "android_logcat"));
    row->prio = entry->priority;
    row->tag = entry->tag;
    row->msg = entry->message;
}

/* A bug report prints milliseconds, and the files that logd keeps microseconds. */
static uint64_t key_of(const struct log_entry *entry, int64_t ns)
{
    const uint64_t parts[] = {(uint64_t)entry->pid, (uint64_t)entry->tid, entry->priority,
                              entry->tag, entry->message};
    return hash_bytes((struct bytes){(const char *)parts, sizeof parts},
                      (uint64_t)(ns / NS_PER_MS));
}

static bool is_repeat(const struct log_entries *log, const struct log_entry *entry, int64_t ns)
{
    struct map *reported = reported_entries(log->import);
    if (log->is_of_report) {
        ++*map_slot(reported, key_of(entry, ns));
        return false;
    }
    uint64_t *unmet = reported->count ? map_find(reported, key_of(entry, ns)) : NULL;
    if (!unmet || !*unmet)
        return false;
    --*unmet;
    return true;
}

void log_entries_finish(struct log_entries *log)
{
    struct import *import = log->import;
    if (log->clock == CLOCK_KEY_TRACE_FILE)
        stats_set(import->stats, STAT_tracemill_log_entries_untimed, (int64_t)log->stamps.count);
    /* In a protobuf trace, this counter is the recorder's. */
    if (import->stats->single[STAT_android_log_num_failed])
        stats_describe(import->stats, STAT_android_log_num_failed,
                       "Lines between the log's entries were in no known form and were skipped.");
    calendar_resolve(import, log->stamps.items, log->stamps.count);
    const uint32_t lane = sorter_add_lane(import->sorter, (struct lane_spec){add_row, log});
    for (uint32_t i = 0; i < log->entries.count; i++) {
        const int64_t ns = log->stamps.items[i].ns;
        /* No timeline has room for it. The sorter drops it, which alone is no loss of data. */
        if (ns < 0 && ns != NULL_CELL)
            tally_skip_late(import, SKIPPED_TIME, ns);
        if (ns == NULL_CELL)
            import_count(import, STAT_tracemill_log_dates_impossible);
        else if (is_repeat(log, &log->entries.items[i], ns))
            import_count(import, STAT_tracemill_log_entries_repeated);
        else
            event_store_emit(import->store, lane, ns, i, 0);
    }
    VEC_FREE(&log->stamps);
    tally_submit(&log->tally, import->store, log->tally_lane);
}
