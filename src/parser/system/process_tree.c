/* Lists of processes and threads: Linux's, read from /proc, and those of other kernels. */
#include "model/namespaces.h"
#include "model/threads.h"
#include "parser/system/system.h"
#include "storage/arg_sets.h"

enum { KTHREADD_PID = 2 };

/* A kernel worker's name ends with the queue that it happens to serve: "kworker/0:1-events". */
static struct bytes without_work_queue(struct bytes name)
{
    if (bytes_start_with(name, BYTES("kworker/")))
        for (size_t i = 0; i < name.size; i++)
            if (name.data[i] == '+' || name.data[i] == '-')
                return bytes_head(name, i);
    return name;
}

static struct bytes first_word(struct bytes text)
{
    return bytes_split(&text, ' ');
}

static string_id join_words(struct database *db, const ProcessTree__Process *process)
{
    struct buffer line = {0};
    for (size_t i = 0; i < process->n_cmdline; i++) {
        buffer_append(&line, i ? BYTES(" ") : NO_BYTES);
        buffer_append(&line, BYTES_OF_BINARY(process->cmdline[i]));
    }
    string_id joined = intern(db, buffer_bytes(&line));
    VEC_FREE(&line);
    return joined;
}

static void describe(struct import *import, uint32_t upid, struct bytes name, string_id cmdline)
{
    process_set_name(import, upid, intern(import->db, name), PROCESS_NAME_SYSTEM);
    process_row_at(import->db, upid)->cmdline = cmdline;
}

static void add_optional_details(struct import *import, const struct packet *packet, uint32_t upid,
                                 const ProcessTree__Process *process)
{
    if (process->has_uid)
        process_set_uid(import, upid, process->uid);
    int64_t start = process->process_start_from_boot;
    if (process->has_process_start_from_boot &&
        packet_convert_time(import, packet, CLOCK_KEY_BOOTTIME, &start))
        process_set_start_if_unknown(import, upid, start);
    if (process->has_is_kthread) {
        struct arg_list args = args_new(import->db);
        args_add(&args, "is_kthread", ARG_BOOL, process->is_kthread != 0);
        process_add_args(import, upid, &args);
        VEC_FREE(&args);
    }
}

static void add_process(struct import *import, const struct packet *packet,
                        const ProcessTree__Process *process)
{
    namespace_add_process(import, process->pid, process->nspid, process->n_nspid);
    struct bytes first = text_or_empty(BYTES_OF_BINARY(process->cmdline[0]));
    struct bytes name = process->ppid == KTHREADD_PID ? without_work_queue(first) : first;
    string_id cmdline =
        name.size < first.size ? intern(import->db, name) : join_words(import->db, process);

    uint32_t parent_upid = process_get(import, process->ppid);
    uint32_t upid = process_get(import, process->pid);
    process_set_parent(import, upid, parent_upid);
    /* A process that rewrites its command line leaves it as one piece. */
    describe(import, upid, process->n_cmdline == 1 ? first_word(name) : name, cmdline);
    if (process->cmdline_is_comm)
        thread_set_name(import, thread_get(import, process->pid), cmdline,
                        THREAD_NAME_PROCESS_TREE);
    add_optional_details(import, packet, upid, process);
}

static void add_thread(struct import *import, const ProcessTree__Thread *thread,
                       const struct map *kernel_pids)
{
    thread_get_in_process(import, thread->tid, thread->tgid);
    struct bytes name = FIELD_TEXT(thread, name);
    if (thread->tid == thread->tgid && map_find(kernel_pids, thread->tid))
        name = without_work_queue(name);
    thread_set_name(import, thread_get(import, thread->tid), intern(import->db, name),
                    THREAD_NAME_PROCESS_TREE);
    if (thread->n_nstid &&
        !namespace_add_thread(import, thread->tgid, thread->tid, thread->nstid, thread->n_nstid))
        import_count(import, STAT_namespaced_thread_missing_process);
}

void process_tree_apply(struct import *import, const struct packet *packet)
{
    ProcessTree *tree = PACKET_UNPACK(import, packet->payload, process_tree);
    if (!tree)
        return;
    struct map kernel_pids = {0};
    for (size_t i = 0; i < tree->n_processes; i++) {
        const ProcessTree__Process *process = tree->processes[i];
        if (!process->n_cmdline)
            continue;
        add_process(import, packet, process);
        if (process->ppid == KTHREADD_PID)
            map_slot(&kernel_pids, process->pid);
    }
    for (size_t i = 0; i < tree->n_threads; i++)
        add_thread(import, tree->threads[i], &kernel_pids);
    map_free(&kernel_pids);
    PACKET_FREE(tree);
}

void generic_process_tree_apply(struct import *import, const struct packet *packet)
{
    GenericKernelProcessTree *tree =
        PACKET_UNPACK(import, packet->payload, generic_kernel_process_tree);
    if (!tree)
        return;
    for (size_t i = 0; i < tree->n_processes; i++) {
        const GenericKernelProcessTree__Process *process = tree->processes[i];
        if (!process->has_cmdline)
            continue;
        uint32_t parent_upid = process_get_bare(import, process->ppid);
        uint32_t upid = process_get_bare(import, process->pid);
        process_set_parent(import, upid, parent_upid);
        describe(import, upid, first_word(FIELD_TEXT(process, cmdline)),
                 FIELD_STRING(import->db, process, cmdline));
    }
    for (size_t i = 0; i < tree->n_threads; i++) {
        const GenericKernelProcessTree__Thread *thread = tree->threads[i];
        uint32_t utid =
            thread_get_under(import, thread->tid, process_get_bare(import, thread->pid));
        struct thread_row *row = thread_row_at(import->db, utid);
        row->is_main_thread = thread->is_main_thread != 0;
        row->is_idle = thread->is_idle != 0;
        thread_set_name(import, utid, FIELD_STRING(import->db, thread, comm),
                        THREAD_NAME_PROCESS_TREE);
    }
    PACKET_FREE(tree);
}
