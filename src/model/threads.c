#include "model/threads.h"

#include "model/id_table.h"
#include "model/machine.h"
#include "storage/arg_sets.h"

enum {
    EARLIER_HOLDERS_MAX = 16, /* How far back a search goes among holders that were never ended. */
};

/* What is learnt when a thread's process is: another thread's process, or a process's parent. */
struct consequence {
    uint32_t id;
    bool is_child_process;
};

/* What threads and processes both have besides their rows. */
struct details {
    bool has_sort_index;
    struct arg_list args;
};

struct name {
    string_id text;
    unsigned source;
};

struct thread {
    uint32_t earlier_holder; /* Of its tid, among those not ended. */
    VEC(struct consequence) consequences;
    struct details details;
};

struct process {
    VEC(uint32_t) threads;
    struct name name;
    struct details details;
};

struct threads {
    VEC(struct thread) threads;
    VEC(struct name) thread_names; /* Apart, since every switch looks at two. */
    VEC(struct process) processes;
    struct map members; /* By member_key(): the latest holder of a tid in a process. */
    VEC(uint32_t) newly_joined;
};

struct holders {
    struct id_table live_utids; /* By tid. */
    struct id_table last_utids; /* By tid: the head of the earlier_holder chain. */
    struct id_table upids;      /* By pid. */
};

DATABASE_STATE(threads_of, struct threads)
MACHINE_STATE(holders_of, struct holders)

static struct thread *thread_at(struct import *import, uint32_t utid)
{
    return &threads_of(import)->threads.items[utid];
}

static struct process *process_at(struct import *import, uint32_t upid)
{
    return &threads_of(import)->processes.items[upid];
}

static uint32_t add_thread(struct import *import, int64_t ts, int64_t tid)
{
    struct threads *all = threads_of(import);
    struct thread_row *row = thread_row_add(import->db);
    row->tid = tid;
    row->start_ts = ts;
    row->is_idle = false;
    row->machine_id = import->machine_id;
    VEC_PUSH(&all->threads, (struct thread){.earlier_holder = id_table_find(
                                                &holders_of(import)->last_utids, tid)});
    VEC_PUSH(&all->thread_names, (struct name){0});
    return (uint32_t)all->threads.count - 1;
}

static NOINLINE uint32_t add_process(struct import *import, int64_t pid)
{
    struct threads *all = threads_of(import);
    struct process_row *row = process_row_add(import->db);
    row->pid = pid;
    row->machine_id = import->machine_id;
    VEC_PUSH(&all->processes, (struct process){0});
    return (uint32_t)all->processes.count - 1;
}

static void give_tid(struct import *import, int64_t tid, uint32_t utid)
{
    id_table_put(&holders_of(import)->last_utids, tid, utid);
    id_table_put(&holders_of(import)->live_utids, tid, utid);
}

void threads_begin(struct import *import)
{
    const struct import *first = import->owners[SCOPE_MACHINE];
    if (first != import) {
        import->idle_upid = first->idle_upid;
        import->idle_utid = first->idle_utid;
        return;
    }
    import->idle_upid = add_process(import, 0);
    import->idle_utid = add_thread(import, NULL_CELL, 0);
    struct thread_row *idle = thread_row_at(import->db, import->idle_utid);
    idle->upid = import->idle_upid;
    idle->is_main_thread = idle->is_idle = true;
}

void threads_reserve_idle(struct import *import)
{
    give_tid(import, 0, import->idle_utid);
    id_table_put(&holders_of(import)->upids, 0, import->idle_upid);
    thread_set_name(import, import->idle_utid, intern_c(import->db, "swapper"), THREAD_NAME_FIXED);
}

uint32_t thread_start(struct import *import, int64_t ts, int64_t tid)
{
    uint32_t utid = add_thread(import, ts, tid);
    give_tid(import, tid, utid);
    return utid;
}

uint32_t thread_find(struct import *import, int64_t tid)
{
    return id_table_find(&holders_of(import)->live_utids, tid);
}

uint32_t thread_get(struct import *import, int64_t tid)
{
    uint32_t utid = thread_find(import, tid);
    return LIKELY(utid != NO_ID) ? utid : thread_start(import, NULL_CELL, tid);
}

static bool has_ended(struct import *import, uint32_t utid)
{
    const struct thread_row *thread = thread_row_at(import->db, utid);
    return thread->end_ts != NULL_CELL ||
           (thread->upid != NULL_CELL &&
            process_row_at(import->db, thread->upid)->end_ts != NULL_CELL);
}

bool thread_is_alive(struct import *import, uint32_t utid)
{
    if (has_ended(import, utid))
        return false;
    uint32_t upid = thread_process(import, utid);
    if (upid == NO_ID)
        return true;
    uint32_t holder = process_find(import, process_row_at(import->db, upid)->pid);
    return holder == NO_ID || holder == upid;
}

/* It unlinks those that have ended, so that a tid that is reused often is not searched again. */
static uint32_t holder_before(struct import *import, uint32_t utid)
{
    uint32_t *earlier = &thread_at(import, utid)->earlier_holder;
    while (*earlier != NO_ID && has_ended(import, *earlier))
        *earlier = thread_at(import, *earlier)->earlier_holder;
    return *earlier;
}

static uint64_t member_key(int64_t tid, uint32_t upid)
{
    return key_mix((uint64_t)tid, upid);
}

/* The latest live holder of the tid that may be in that process, or in any if it is NO_ID. */
static NOINLINE uint32_t search_holders(struct import *import, int64_t tid, uint32_t upid)
{
    uint32_t utid = id_table_find(&holders_of(import)->last_utids, tid);
    for (unsigned tried = 0; utid != NO_ID && tried < EARLIER_HOLDERS_MAX; tried++) {
        uint32_t own = thread_process(import, utid);
        if ((upid == NO_ID || own == NO_ID || own == upid) && thread_is_alive(import, utid))
            return utid;
        utid = holder_before(import, utid);
    }
    if (utid == NO_ID || upid == NO_ID)
        return NO_ID;
    /* Any number of sandboxed processes may use one tid at the same time. */
    const uint64_t *member = map_find(&threads_of(import)->members, member_key(tid, upid));
    return member && thread_is_alive(import, (uint32_t)*member) ? (uint32_t)*member : NO_ID;
}

static void refresh_live_holder(struct import *import, int64_t tid)
{
    id_table_put(&holders_of(import)->live_utids, tid, search_holders(import, tid, NO_ID));
}

/* The process has ended or lost its pid, so its threads no longer answer to their tids. */
static void retire_threads(struct import *import, uint32_t upid)
{
    VEC_FOR_EACH (utid, &process_at(import, upid)->threads)
        refresh_live_holder(import, thread_row_at(import->db, *utid)->tid);
}

void thread_end(struct import *import, int64_t ts, int64_t tid)
{
    uint32_t utid = thread_find(import, tid);
    if (utid == NO_ID)
        return;
    thread_row_at(import->db, utid)->end_ts = ts;
    if (id_table_find(&holders_of(import)->last_utids, tid) == utid)
        id_table_put(&holders_of(import)->last_utids, tid, thread_at(import, utid)->earlier_holder);
    refresh_live_holder(import, tid);

    /* Linux frees a main thread only when the rest of its process is gone. */
    uint32_t upid = thread_process(import, utid);
    if (upid == NO_ID || process_row_at(import->db, upid)->pid != tid)
        return;
    process_row_at(import->db, upid)->end_ts = ts;
    id_table_put(&holders_of(import)->upids, tid, NO_ID);
    retire_threads(import, upid);
}

static void join_one(struct import *import, uint32_t utid, uint32_t upid, bool may_be_main)
{
    struct thread_row *row = thread_row_at(import->db, utid);
    if (row->upid != NULL_CELL)
        return;
    row->upid = upid;
    row->is_main_thread = may_be_main && row->tid == process_row_at(import->db, upid)->pid;
    VEC_PUSH(&process_at(import, upid)->threads, utid);
    *map_slot(&threads_of(import)->members, member_key(row->tid, upid)) = utid;
    VEC_PUSH(&threads_of(import)->newly_joined, utid);
}

/* Puts a thread that has no process in this one, with all that follows from it. */
static NOINLINE void join(struct import *import, uint32_t utid, uint32_t upid, bool may_be_main)
{
    struct threads *all = threads_of(import);
    join_one(import, utid, upid, may_be_main);
    while (all->newly_joined.count) {
        struct thread *thread =
            thread_at(import, all->newly_joined.items[--all->newly_joined.count]);
        VEC_FOR_EACH (next, &thread->consequences) {
            if (next->is_child_process)
                process_row_at(import->db, next->id)->parent_upid = upid;
            else
                join_one(import, next->id, upid, may_be_main);
        }
        VEC_FREE(&thread->consequences);
    }
}

static uint32_t get_member(struct import *import, int64_t tid, uint32_t upid, bool may_be_main)
{
    uint32_t utid = thread_find(import, tid);
    if (LIKELY(utid != NO_ID && thread_process(import, utid) == upid))
        return utid;
    utid = search_holders(import, tid, upid);
    if (utid == NO_ID)
        utid = thread_start(import, NULL_CELL, tid);
    join(import, utid, upid, may_be_main);
    return utid;
}

uint32_t thread_get_in_process(struct import *import, int64_t tid, int64_t pid)
{
    return get_member(import, tid, process_get(import, pid), true);
}

uint32_t thread_get_under(struct import *import, int64_t tid, uint32_t upid)
{
    return get_member(import, tid, upid, false);
}

void threads_share_process(struct import *import, uint32_t utid, uint32_t other_utid)
{
    uint32_t upid = thread_process(import, utid), other_upid = thread_process(import, other_utid);
    if (upid == NO_ID && other_upid == NO_ID) {
        VEC_PUSH(&thread_at(import, utid)->consequences, (struct consequence){.id = other_utid});
        VEC_PUSH(&thread_at(import, other_utid)->consequences, (struct consequence){.id = utid});
    } else if (upid == NO_ID) {
        join(import, utid, other_upid, true);
    } else if (other_upid == NO_ID) {
        join(import, other_utid, upid, true);
    } else if (upid != other_upid) {
        import_count(import, STAT_process_tracker_errors);
    }
}

uint32_t process_find(struct import *import, int64_t pid)
{
    return id_table_find(&holders_of(import)->upids, pid);
}

uint32_t process_get_bare(struct import *import, int64_t pid)
{
    uint32_t upid = process_find(import, pid);
    if (upid == NO_ID) {
        upid = add_process(import, pid);
        id_table_put(&holders_of(import)->upids, pid, upid);
    }
    return upid;
}

uint32_t process_get(struct import *import, int64_t pid)
{
    uint32_t upid = process_find(import, pid);
    if (UNLIKELY(upid == NO_ID)) {
        upid = process_get_bare(import, pid);
        get_member(import, pid, upid, true);
    }
    return upid;
}

static uint32_t process_start_bare(struct import *import, int64_t ts, int64_t pid, string_id name)
{
    uint32_t earlier = process_find(import, pid), upid = add_process(import, pid);
    id_table_put(&holders_of(import)->upids, pid, upid);
    give_tid(import, pid, NO_ID);
    process_row_at(import->db, upid)->start_ts = ts;
    process_set_name(import, upid, name, PROCESS_NAME_SYSTEM);
    if (earlier != NO_ID)
        retire_threads(import, earlier);
    return upid;
}

uint32_t process_start(struct import *import, int64_t ts, int64_t pid, string_id name,
                       enum thread_name_source source)
{
    uint32_t upid = process_start_bare(import, ts, pid, name);
    uint32_t utid = thread_start(import, ts, pid);
    thread_set_name(import, utid, name, source);
    join(import, utid, upid, true);
    return upid;
}

static bool changes_name(struct name *name, string_id text, unsigned source)
{
    if (!text || source < name->source)
        return false;
    bool is_other = text != name->text;
    *name = (struct name){text, source};
    return is_other;
}

string_id thread_name(struct import *import, uint32_t utid)
{
    return threads_of(import)->thread_names.items[utid].text;
}

void thread_set_name(struct import *import, uint32_t utid, string_id name,
                     enum thread_name_source source)
{
    if (UNLIKELY(changes_name(&threads_of(import)->thread_names.items[utid], name, source)))
        thread_row_at(import->db, utid)->name = name;
}

void thread_set_name_with_process(struct import *import, uint32_t utid, string_id name,
                                  enum thread_name_source source)
{
    thread_set_name(import, utid, name, source);
    const struct thread_row *row = thread_row_at(import->db, utid);
    if (row->upid != NULL_CELL && process_row_at(import->db, row->upid)->pid == row->tid)
        process_set_name(import, (uint32_t)row->upid, name, PROCESS_NAME_SYSTEM);
}

void process_set_name(struct import *import, uint32_t upid, string_id name,
                      enum process_name_source source)
{
    if (changes_name(&process_at(import, upid)->name, name, source))
        process_row_at(import->db, upid)->name = name;
}

void process_set_uid(struct import *import, uint32_t upid, uint32_t uid)
{
    struct process_row *row = process_row_at(import->db, upid);
    row->uid = uid;
    row->android_appid = uid % UIDS_PER_ANDROID_USER;
    row->android_user_id = uid / UIDS_PER_ANDROID_USER;
}

void process_set_start_if_unknown(struct import *import, uint32_t upid, int64_t ts)
{
    struct process_row *row = process_row_at(import->db, upid);
    if (row->start_ts == NULL_CELL)
        row->start_ts = ts;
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
    uint32_t parent_upid = thread_process(import, parent_utid);
    if (parent_upid != NO_ID)
        process_row_at(import->db, upid)->parent_upid = parent_upid;
    else
        VEC_PUSH(&thread_at(import, parent_utid)->consequences, (struct consequence){upid, true});
}

void process_add_args(struct import *import, uint32_t upid, struct arg_list *args)
{
    args_move(&process_at(import, upid)->details.args, args);
}

static void set_sort_index(struct database *db, struct details *details, const char *key,
                           int32_t index)
{
    if (details->has_sort_index)
        return;
    details->has_sort_index = true;
    string_id text = intern_c(db, key);
    args_put(&details->args, text, text, ARG_INT, index);
}

void thread_set_sort_index(struct import *import, uint32_t utid, int32_t index)
{
    set_sort_index(import->db, &thread_at(import, utid)->details, "thread_sort_index_hint", index);
}

void process_set_sort_index(struct import *import, uint32_t upid, int32_t index)
{
    set_sort_index(import->db, &process_at(import, upid)->details, "process_sort_index_hint",
                   index);
}

void threads_finish(struct import *import)
{
    struct database *db = import->db;
    for (uint32_t utid = 0; utid < thread_row_count(db); utid++)
        thread_row_at(db, utid)->arg_set_id =
            args_commit(db, &thread_at(import, utid)->details.args);
    for (uint32_t upid = 0; upid < process_row_count(db); upid++)
        process_row_at(db, upid)->arg_set_id =
            args_commit(db, &process_at(import, upid)->details.args);
}
