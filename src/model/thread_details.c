/* What is known of threads and processes besides who they are: names, uids and arguments. */
#include "model/thread_details.h"

#include "storage/arg_sets.h"

struct name {
    string_id text;
    unsigned source;
};

struct extras {
    bool has_sort_index;
    struct arg_list args;
};

struct details {
    VEC(struct name) thread_names, process_names; /* Apart, since every switch looks at two. */
    VEC(struct extras) of_threads, of_processes;
};

DATABASE_STATE(details_of, struct details)

static struct extras *thread_extras(struct import *import, uint32_t utid)
{
    return VEC_AT(&details_of(import)->of_threads, utid);
}

static struct extras *process_extras(struct import *import, uint32_t upid)
{
    return VEC_AT(&details_of(import)->of_processes, upid);
}

uint32_t thread_add_row(struct import *import, int64_t ts, int64_t tid)
{
    struct thread_row *row = thread_row_add(import->db);
    row->tid = tid;
    row->start_ts = ts;
    row->is_idle = false;
    row->machine_id = import->machine_id;
    VEC_PUSH(&details_of(import)->thread_names, (struct name){0});
    return (uint32_t)thread_row_count(import->db) - 1;
}

uint32_t process_add_row(struct import *import, int64_t ts, int64_t pid)
{
    struct process_row *row = process_row_add(import->db);
    row->pid = pid;
    row->start_ts = ts;
    row->machine_id = import->machine_id;
    VEC_PUSH(&details_of(import)->process_names, (struct name){0});
    return (uint32_t)process_row_count(import->db) - 1;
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
    return details_of(import)->thread_names.items[utid].text;
}

void thread_set_name(struct import *import, uint32_t utid, string_id name,
                     enum thread_name_source source)
{
    if (UNLIKELY(changes_name(&details_of(import)->thread_names.items[utid], name, source)))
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
    if (changes_name(&details_of(import)->process_names.items[upid], name, source))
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

void process_add_args(struct import *import, uint32_t upid, struct arg_list *args)
{
    args_move(&process_extras(import, upid)->args, args);
}

static void set_sort_index(struct database *db, struct extras *extras, const char *key,
                           int32_t index)
{
    if (extras->has_sort_index)
        return;
    extras->has_sort_index = true;
    string_id text = intern_c(db, key);
    args_put(&extras->args, text, text, ARG_INT, index);
}

void thread_set_sort_index(struct import *import, uint32_t utid, int32_t index)
{
    set_sort_index(import->db, thread_extras(import, utid), "thread_sort_index_hint", index);
}

void process_set_sort_index(struct import *import, uint32_t upid, int32_t index)
{
    set_sort_index(import->db, process_extras(import, upid), "process_sort_index_hint", index);
}

void threads_finish(struct import *import)
{
    struct database *db = import->db;
    for (uint32_t utid = 0; utid < thread_row_count(db); utid++)
        thread_row_at(db, utid)->arg_set_id = args_commit(db, &thread_extras(import, utid)->args);
    for (uint32_t upid = 0; upid < process_row_count(db); upid++)
        process_row_at(db, upid)->arg_set_id = args_commit(db, &process_extras(import, upid)->args);
}
