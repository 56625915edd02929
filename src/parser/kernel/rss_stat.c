/* The kernel's reports of how much memory a process has, as counters of that process. */
#include "generated/wire/ftrace.h"
#include "model/counters.h"
#include "model/threads.h"
#include "parser/kernel/families.h"

struct rss_stat {
    uint32_t member; /* Which of the kernel's counts. */
    int64_t size;
    /* Newer kernels say which address space changed, and whether it is the running thread's. */
    bool names_space, is_own_space;
    uint32_t space;
};

static const char *const member_names[] = {
    "rss.file", "rss.anon", "swap", "rss.shmem", "unreclaimable", "unknown",
};

struct rss_state {
    struct map owners; /* The utid last seen in each address space. */
    string_id members[COUNT_OF(member_names)];
};

IMPORT_STATE(state_of, struct rss_state)

/* NO_ID if unknown. The number of a dead thread's space may have gone to another. */
static uint32_t owner_of(struct import *import, uint32_t tid, const struct rss_stat *change)
{
    struct map *owners = &state_of(import)->owners;
    if (!change->names_space || change->is_own_space) {
        uint32_t utid = thread_get(import, tid);
        if (change->names_space)
            *map_slot(owners, change->space) = utid;
        return utid;
    }
    const uint64_t *utid = map_find(owners, change->space);
    return utid && thread_is_alive(import, (uint32_t)*utid) ? (uint32_t)*utid : NO_ID;
}

static void rss_stat_import(struct import *import, int64_t ts, uint32_t tid,
                            const struct rss_stat *change)
{
    if (change->size < 0) {
        import_count(import, STAT_rss_stat_negative_size);
        return;
    }
    uint32_t utid = owner_of(import, tid, change);
    if (utid == NO_ID) {
        import_count(import, STAT_rss_stat_unknown_thread_for_mm_id);
        return;
    }
    size_t member = MIN(change->member, COUNT_OF(member_names) - 1);
    string_id *name = &state_of(import)->members[member];
    if (!*name)
        *name = intern_c(import->db, member_names[member]);
    counter_add_for_process_of(import, ts, &process_memory_kind, DIMENSIONS(utid, *name),
                               (double)change->size);
}

static void apply_rss_stat(struct import *import, const struct ftrace_event *event)
{
    const struct rss_stat change = {
        .member = ftrace_u32(event, RssStatFtraceEvent_member),
        .size = ftrace_i64(event, RssStatFtraceEvent_size),
        .names_space = ftrace_has(event, RssStatFtraceEvent_curr) &&
                       ftrace_has(event, RssStatFtraceEvent_mm_id),
        .is_own_space = ftrace_u32(event, RssStatFtraceEvent_curr),
        .space = ftrace_u32(event, RssStatFtraceEvent_mm_id),
    };
    rss_stat_import(import, event->ts, event->pid, &change);
}

static void apply_throttled(struct import *import, const struct ftrace_event *event)
{
    const struct rss_stat change = {
        .member = ftrace_u32(event, RssStatThrottledFtraceEvent_member),
        .size = ftrace_i64(event, RssStatThrottledFtraceEvent_size),
        .names_space = true,
        .is_own_space = ftrace_u32(event, RssStatThrottledFtraceEvent_curr),
        .space = ftrace_u32(event, RssStatThrottledFtraceEvent_mm_id),
    };
    rss_stat_import(import, event->ts, event->pid, &change);
}

const struct ftrace_handler rss_stat_handlers[] = {
    {FtraceEvent_rss_stat, apply_rss_stat},
    {FtraceEvent_rss_stat_throttled, apply_throttled},
    {0},
};
