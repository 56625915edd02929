/* Threads and processes. The system reuses tids and pids, so each holder of one gets a row of its
 * own, a utid or upid, and a look-up gives whoever holds it at this point of the merge.
 * threads.c lists the rules.
 * Each machine has its own tids and pids, and an idle thread and process (import->idle_utid).
 *
 * Rows can be read at any time with thread_row_at() and process_row_at(). Columns that no function
 * here sets (cmdline, is_idle) are set the same way. */
#pragma once

#include "generated/tables/threads.h"
#include "model/model.h"
#include "storage/arg_list.h"

/* An Android uid is its user times this, plus its app id. */
enum { UIDS_PER_ANDROID_USER = 100000 };

/* A name replaces one from the same or an earlier source in these lists. */
enum thread_name_source {
    THREAD_NAME_OTHER,
    THREAD_NAME_KERNEL_EVENT,
    THREAD_NAME_PROCESS_TREE,
    THREAD_NAME_DESCRIPTOR_TYPE,
    THREAD_NAME_DESCRIPTOR,
    THREAD_NAME_FIXED,
};

enum process_name_source {
    PROCESS_NAME_OTHER,
    PROCESS_NAME_CHROME_LABEL,
    PROCESS_NAME_DESCRIPTOR,
    PROCESS_NAME_CHROME_RENDERER_LABEL,
    PROCESS_NAME_SYSTEM,
};

/* For formats in which id 0 is the kernel's idle task. Call it before any look-up. */
void threads_reserve_idle(struct import *import);

/* The live thread. `find` gives NO_ID if there is none, and `get` adds one. */
uint32_t thread_find(struct import *import, int64_t tid);
uint32_t thread_get(struct import *import, int64_t tid);

/* The same for a thread known to be in that process.
 * One in another process is an earlier holder. */
uint32_t thread_get_in_process(struct import *import, int64_t tid, int64_t pid);

/* For systems where tid == pid does not mark the main thread: the thread is not marked as one. */
uint32_t thread_get_under(struct import *import, int64_t tid, uint32_t upid);

/* A new holder of the tid, and the end of one. A process ends with its main thread. */
NOINLINE uint32_t thread_start(struct import *import, int64_t ts, int64_t tid);
void thread_end(struct import *import, int64_t ts, int64_t tid);
bool thread_is_alive(struct import *import, uint32_t utid);

/* The two are in one process, which may become known only later. */
void threads_share_process(struct import *import, uint32_t utid, uint32_t other_utid);

/* NO_ID while unknown. Once known it does not change. */
static inline uint32_t thread_process(struct import *import, uint32_t utid)
{
    return id_from_cell(thread_row_at(import->db, utid)->upid);
}

string_id thread_name(struct import *import, uint32_t utid);

/* NULL_STRING changes nothing. The second also names the process, if this is its main thread. */
void thread_set_name(struct import *import, uint32_t utid, string_id name,
                     enum thread_name_source source);
void thread_set_name_with_process(struct import *import, uint32_t utid, string_id name,
                                  enum thread_name_source source);

/* `get` adds a missing process with its main thread, `get_bare` without. */
uint32_t process_find(struct import *import, int64_t pid);
uint32_t process_get(struct import *import, int64_t pid);
uint32_t process_get_bare(struct import *import, int64_t pid);

/* A new holder of the pid, with a main thread of the same name. */
uint32_t process_start(struct import *import, int64_t ts, int64_t pid, string_id name,
                       enum thread_name_source source);

void process_set_name(struct import *import, uint32_t upid, string_id name,
                      enum process_name_source source);
void process_set_uid(struct import *import, uint32_t upid, uint32_t uid);
void process_set_start_if_unknown(struct import *import, uint32_t upid, int64_t ts);

/* The first parent stays, and a different one is counted. */
void process_set_parent(struct import *import, uint32_t upid, uint32_t parent_upid);

/* The parent is that thread's process, now or once it is known. */
void process_set_parent_thread(struct import *import, uint32_t upid, uint32_t parent_utid);

/* They join the row's other arguments. The list, from args_new(), is emptied. */
void process_add_args(struct import *import, uint32_t upid, struct arg_list *args);

/* Where a viewer should list it. The first hint stays. */
void thread_set_sort_index(struct import *import, uint32_t utid, int32_t index);
void process_set_sort_index(struct import *import, uint32_t upid, int32_t index);

void threads_begin(struct import *import);
void threads_finish(struct import *import);
