/* Who a tid or pid stands for. A trace may miss any start or end, so these are the rules:
 *
 *  1. A tid stands for the newest thread that has a claim to it. A thread claims its tid from its
 *     first mention on, so when a newer one ends, an older one that never did is meant again.
 *  2. A thread loses its claim when it ends, when its process is over, and when a process starts
 *     with its tid for a pid.
 *  3. A process is over, for good, when its main thread ends or another starts with its pid.
 *  4. A tid that comes with a process stands for the newest claimant that is in that process or in
 *     none yet, and else for a new thread. Sandboxes use one tid in many processes at a time.
 *  5. A thread never changes its process. Threads that are known to share one all get it when any
 *     of them does, and so do the processes that they forked, as their parent.
 *
 * Each change is carried through at once, so that a look-up is one read of a table. */
#include "model/threads.h"

#include "model/id_table.h"
#include "model/thread_details.h"

/* How many of a tid's claimants rule 4 tries before it asks the process for its own. */
enum { CLAIMANTS_TRIED_MAX = 16 };

/* A process whose pid is not known yet. */
struct clan {
    VEC(uint32_t) threads, children;
};

/* The claimants of a tid are a list, from the newest. */
struct thread {
    uint32_t older, newer;
    bool has_claim;
    struct clan *clan; /* NULL once it has a process, or while it has neither kin nor children. */
};

struct process {
    VEC(uint32_t) threads;
    bool is_over;
};

struct census {
    VEC(struct thread) threads;
    VEC(struct process) processes;
    struct map members; /* By member_key(): the last thread to join with that tid. */
};

struct machine_ids {
    struct id_table utids, upids;
};

DATABASE_STATE(census_of, struct census)
MACHINE_STATE(ids_of, struct machine_ids)

static struct thread *thread_at(struct import *import, uint32_t utid)
{
    return VEC_AT(&census_of(import)->threads, utid);
}

static struct process *process_at(struct import *import, uint32_t upid)
{
    return VEC_AT(&census_of(import)->processes, upid);
}

static uint64_t member_key(int64_t tid, uint32_t upid)
{
    return key_mix((uint64_t)tid, upid);
}

uint32_t thread_find(struct import *import, int64_t tid)
{
    return id_table_find(&ids_of(import)->utids, tid);
}

uint32_t process_find(struct import *import, int64_t pid)
{
    return id_table_find(&ids_of(import)->upids, pid);
}

static void stake_claim(struct import *import, uint32_t utid, int64_t tid)
{
    const uint32_t older = thread_find(import, tid);
    *thread_at(import, utid) = (struct thread){older, NO_ID, .has_claim = true};
    if (older != NO_ID)
        thread_at(import, older)->newer = utid;
    id_table_put(&ids_of(import)->utids, tid, utid);
}

static void drop_claim(struct import *import, uint32_t utid)
{
    const struct thread thread = *thread_at(import, utid);
    if (!thread.has_claim)
        return;
    thread_at(import, utid)->has_claim = false;
    if (thread.older != NO_ID)
        thread_at(import, thread.older)->newer = thread.newer;
    if (thread.newer != NO_ID)
        thread_at(import, thread.newer)->older = thread.older;
    else
        id_table_put(&ids_of(import)->utids, thread_row_at(import->db, utid)->tid, thread.older);
}

uint32_t thread_start(struct import *import, int64_t ts, int64_t tid)
{
    const uint32_t utid = thread_add_row(import, ts, tid);
    stake_claim(import, utid, tid);
    return utid;
}

uint32_t thread_get(struct import *import, int64_t tid)
{
    const uint32_t utid = thread_find(import, tid);
    return LIKELY(utid != NO_ID) ? utid : thread_start(import, NULL_CELL, tid);
}

bool thread_is_alive(struct import *import, uint32_t utid)
{
    const uint32_t upid = thread_process(import, utid);
    return thread_row_at(import->db, utid)->end_ts == NULL_CELL &&
           (upid == NO_ID || !process_at(import, upid)->is_over);
}

static void close_process(struct import *import, uint32_t upid)
{
    struct process *process = process_at(import, upid);
    process->is_over = true;
    VEC_FOR_EACH (utid, &process->threads)
        drop_claim(import, *utid);
    VEC_FREE(&process->threads);
    id_table_put(&ids_of(import)->upids, process_row_at(import->db, upid)->pid, NO_ID);
}

void thread_end(struct import *import, int64_t ts, int64_t tid)
{
    const uint32_t utid = thread_find(import, tid);
    if (utid == NO_ID)
        return;
    thread_row_at(import->db, utid)->end_ts = ts;
    drop_claim(import, utid);
    /* Linux frees a main thread only when the rest of its process is gone. */
    const uint32_t upid = thread_process(import, utid);
    if (upid != NO_ID && upid == process_find(import, tid)) {
        process_row_at(import->db, upid)->end_ts = ts;
        close_process(import, upid);
    }
}

static void enrol(struct import *import, uint32_t utid, uint32_t upid, bool may_be_main)
{
    struct thread_row *row = thread_row_at(import->db, utid);
    row->upid = upid;
    row->is_main_thread = may_be_main && row->tid == process_row_at(import->db, upid)->pid;
    thread_at(import, utid)->clan = NULL;
    *map_slot(&census_of(import)->members, member_key(row->tid, upid)) = utid;
    if (process_at(import, upid)->is_over)
        drop_claim(import, utid);
    else
        VEC_PUSH(&process_at(import, upid)->threads, utid);
}

static void free_clan(struct clan *clan)
{
    VEC_FREE(&clan->threads);
    VEC_FREE(&clan->children);
}

/* For a thread that has no process. */
static void learn_process(struct import *import, uint32_t utid, uint32_t upid, bool may_be_main)
{
    struct clan *clan = thread_at(import, utid)->clan;
    if (!clan) {
        enrol(import, utid, upid, may_be_main);
        return;
    }
    VEC_FOR_EACH (member, &clan->threads)
        enrol(import, *member, upid, may_be_main);
    VEC_FOR_EACH (child, &clan->children)
        process_row_at(import->db, *child)->parent_upid = upid;
    free_clan(clan);
}

static struct clan *clan_of(struct import *import, uint32_t utid)
{
    struct thread *thread = thread_at(import, utid);
    if (!thread->clan) {
        thread->clan = pool_alloc(sizeof *thread->clan);
        VEC_PUSH(&thread->clan->threads, utid);
    }
    return thread->clan;
}

/* The smaller moves, so that nothing moves more than a logarithmic number of times. */
static void unite(struct import *import, struct clan *one, struct clan *other)
{
    if (one == other)
        return;
    const bool is_larger =
        one->threads.count + one->children.count >= other->threads.count + other->children.count;
    struct clan *stays = is_larger ? one : other, *moves = is_larger ? other : one;
    VEC_FOR_EACH (utid, &moves->threads) {
        thread_at(import, *utid)->clan = stays;
        VEC_PUSH(&stays->threads, *utid);
    }
    VEC_FOR_EACH (child, &moves->children)
        VEC_PUSH(&stays->children, *child);
    free_clan(moves);
}

void threads_share_process(struct import *import, uint32_t utid, uint32_t other_utid)
{
    const uint32_t upid = thread_process(import, utid), other = thread_process(import, other_utid);
    if (upid != NO_ID && other != NO_ID)
        stats_add(import->stats, STAT_process_tracker_errors, upid != other);
    else if (upid != NO_ID)
        learn_process(import, other_utid, upid, true);
    else if (other != NO_ID)
        learn_process(import, utid, other, true);
    else
        unite(import, clan_of(import, utid), clan_of(import, other_utid));
}

void process_set_parent(struct import *import, uint32_t upid, uint32_t parent_upid)
{
    struct process_row *row = process_row_at(import->db, upid);
    if (row->parent_upid == NULL_CELL)
        row->parent_upid = parent_upid;
    else if (row->parent_upid != parent_upid)
        import_count(import, STAT_process_tracker_parent_pid_changed);
}

void process_set_parent_thread(struct import *import, uint32_t upid, uint32_t parent_utid)
{
    const uint32_t parent_upid = thread_process(import, parent_utid);
    if (parent_upid == NO_ID) {
        struct clan *clan = clan_of(import, parent_utid);
        VEC_PUSH(&clan->children, upid);
    } else {
        process_row_at(import->db, upid)->parent_upid = parent_upid;
    }
}

/* Rule 4, but NO_ID in place of a new thread. */
static uint32_t claimant_for(struct import *import, int64_t tid, uint32_t upid)
{
    uint32_t utid = thread_find(import, tid);
    for (unsigned tried = 0; utid != NO_ID && tried < CLAIMANTS_TRIED_MAX; tried++) {
        const uint32_t own = thread_process(import, utid);
        if (own == upid || own == NO_ID)
            return utid;
        utid = thread_at(import, utid)->older;
    }
    const uint64_t *member = map_find(&census_of(import)->members, member_key(tid, upid));
    return member && thread_at(import, (uint32_t)*member)->has_claim ? (uint32_t)*member : NO_ID;
}

static NOINLINE uint32_t find_or_add_member(struct import *import, int64_t tid, uint32_t upid,
                                            bool may_be_main)
{
    uint32_t utid = claimant_for(import, tid, upid);
    if (utid == NO_ID)
        utid = thread_start(import, NULL_CELL, tid);
    if (thread_process(import, utid) == NO_ID)
        learn_process(import, utid, upid, may_be_main);
    return utid;
}

uint32_t thread_get_in_process(struct import *import, int64_t tid, int64_t pid)
{
    const uint32_t upid = process_get(import, pid), utid = thread_find(import, tid);
    return LIKELY(utid != NO_ID && thread_process(import, utid) == upid)
               ? utid
               : find_or_add_member(import, tid, upid, true);
}

uint32_t thread_get_under(struct import *import, int64_t tid, uint32_t upid)
{
    return find_or_add_member(import, tid, upid, false);
}

static NOINLINE uint32_t open_process(struct import *import, int64_t ts, int64_t pid)
{
    const uint32_t upid = process_add_row(import, ts, pid);
    id_table_put(&ids_of(import)->upids, pid, upid);
    return upid;
}

uint32_t process_get_bare(struct import *import, int64_t pid)
{
    const uint32_t upid = process_find(import, pid);
    return upid != NO_ID ? upid : open_process(import, NULL_CELL, pid);
}

uint32_t process_get(struct import *import, int64_t pid)
{
    uint32_t upid = process_find(import, pid);
    if (UNLIKELY(upid == NO_ID)) {
        upid = open_process(import, NULL_CELL, pid);
        find_or_add_member(import, pid, upid, true);
    }
    return upid;
}

uint32_t process_start(struct import *import, int64_t ts, int64_t pid, string_id name,
                       enum thread_name_source source)
{
    if (process_find(import, pid) != NO_ID)
        close_process(import, process_find(import, pid));
    while (thread_find(import, pid) != NO_ID)
        drop_claim(import, thread_find(import, pid));
    const uint32_t upid = open_process(import, ts, pid), utid = thread_start(import, ts, pid);
    enrol(import, utid, upid, true);
    process_set_name(import, upid, name, PROCESS_NAME_SYSTEM);
    thread_set_name(import, utid, name, source);
    return upid;
}

void threads_begin(struct import *import)
{
    const struct import *first = import->owners[SCOPE_MACHINE];
    if (first != import) {
        import->idle_upid = first->idle_upid;
        import->idle_utid = first->idle_utid;
        return;
    }
    import->idle_upid = process_add_row(import, NULL_CELL, 0);
    import->idle_utid = thread_add_row(import, NULL_CELL, 0);
    enrol(import, import->idle_utid, import->idle_upid, true);
    thread_row_at(import->db, import->idle_utid)->is_idle = true;
}

void threads_reserve_idle(struct import *import)
{
    if (!thread_at(import, import->idle_utid)->has_claim)
        stake_claim(import, import->idle_utid, 0);
    process_at(import, import->idle_upid)->is_over = false; /* An earlier file may have ended it. */
    id_table_put(&ids_of(import)->upids, 0, import->idle_upid);
    thread_set_name(import, import->idle_utid, intern_c(import->db, "swapper"), THREAD_NAME_FIXED);
}
