/* Threads, and what each process has mapped at this point of the merge. */
#include "generated/tables/perf.h"
#include "model/frames.h"
#include "model/threads.h"
#include "parser/perf/recording.h"

/* PERF_RECORD_MISC_MMAP_BUILD_ID, and simpleperf's mark among the PROT_* flags of an MMAP2. */
enum { MISC_MMAP_HAS_BUILD_ID = 1 << 14, PROT_JIT_CODE = 0x4000 };

/* An MMAP2 identifies its file by device and inode, or by a build id that follows its size. */
enum { FILE_IDENTITY_BYTES = 24, BUILD_ID_AT = 4 };

static void mark_changed(struct perf_recording *recording, struct perf_process *process)
{
    process->version = ++recording->last_version;
}

static struct perf_process *process_of(struct perf_recording *recording, uint32_t pid)
{
    struct perf_process *process = map_find_object(&recording->processes, pid);
    if (UNLIKELY(!process)) {
        process = map_object(&recording->processes, pid, sizeof *process);
        mark_changed(recording, process);
    }
    return process;
}

static bool is_kernel_mode(unsigned mode)
{
    return mode == PERF_RECORD_MISC_KERNEL || mode == PERF_RECORD_MISC_GUEST_KERNEL;
}

static struct perf_mapping *add_mapping(struct perf_recording *recording, const struct mapping *row,
                                        const struct perf_record *record)
{
    struct perf_mapping *mapping = pool_alloc(sizeof *mapping);
    *mapping = (struct perf_mapping){mapping_add(recording->import, row),
                                     row->start,
                                     row->exact_offset,
                                     perf_symbols_of(&recording->symbols, row->name),
                                     .is_in_kernel = is_kernel_mode(perf_cpu_mode(record)),
                                     .is_untimed = !perf_record_time(&recording->events, record)};
    return mapping;
}

/* Old versions let the image span all addresses, so modules are kept apart and go first. */
static void map_into_kernel(struct perf_recording *recording, struct mapping *row,
                            const struct perf_record *record)
{
    struct perf_kernel *kernel =
        perf_cpu_mode(record) == PERF_RECORD_MISC_KERNEL ? &recording->host : &recording->guest;
    const uint64_t size = row->end - row->start;
    /* simpleperf's catch-all for programs that are loaded later. It would hide all else. */
    if (size == UINT64_MAX && bytes_equal(row->name, BYTES("[bpf]")))
        return;
    recording->kernel_version = ++recording->last_version;
    const bool is_image = bytes_start_with(row->name, BYTES("[kernel.kallsyms]"));
    if (is_image)
        row->exact_offset = 0; /* The record has the address of a symbol there. */
    if (!is_image && size) {
        address_map_put(&kernel->modules, row->start, size, add_mapping(recording, row, record));
    } else if (!kernel->last_image || (size && kernel->last_image->start != row->start)) {
        kernel->last_image = add_mapping(recording, row, record);
        address_map_put(&kernel->image, row->start, size, kernel->last_image);
    }
}

/* Before Linux 3.16 an MMAP2 has no protection and flags. Its path then reads as a large number. */
static uint32_t take_protection(struct perf_reader *body)
{
    struct perf_reader rest = *body;
    const uint32_t protection = perf_u32(&rest);
    if (protection > UINT16_MAX)
        return 0;
    perf_u32(&rest);
    *body = rest;
    return protection;
}

static bool apply_mapping(struct perf_recording *recording, struct perf_record record)
{
    struct perf_reader *body = &record.body;
    const uint32_t pid = perf_u32(body), tid = perf_u32(body);
    const uint64_t start = perf_u64(body), size = perf_u64(body);
    struct mapping row = {
        .start = start, .end = address_range_end(start, size), .exact_offset = perf_u64(body)};
    uint32_t protection = 0;
    if (record.type == PERF_RECORD_MMAP2) {
        const struct bytes identity = perf_take(body, FILE_IDENTITY_BYTES);
        if (record.misc & MISC_MMAP_HAS_BUILD_ID && identity.size)
            row.build_id = bytes_head(bytes_after(identity, BUILD_ID_AT), (uint8_t)*identity.data);
        protection = take_protection(body);
    }
    if (!body->rest.size)
        return false;
    row.name = perf_text(body);
    if (!row.build_id.data)
        row.build_id = perf_build_id_of(recording, pid, row.name);

    if (is_kernel_mode(perf_cpu_mode(&record))) {
        map_into_kernel(recording, &row, &record);
        return true;
    }
    thread_get_in_process(recording->import, tid, pid);
    struct perf_mapping *mapping = add_mapping(recording, &row, &record);
    mapping->is_jit_code = protection & PROT_JIT_CODE;
    struct perf_process *process = process_of(recording, pid);
    address_map_put(&process->mappings, start, size, mapping);
    address_map_put(&process->listed, start, size, mapping);
    mark_changed(recording, process);
    return true;
}

static bool apply_name(struct perf_recording *recording, struct perf_record record)
{
    struct import *import = recording->import;
    const uint32_t pid = perf_u32(&record.body), tid = perf_u32(&record.body);
    if (!record.body.rest.size)
        return false;
    thread_set_name_with_process(import, thread_get_in_process(import, tid, pid),
                                 intern(import->db, perf_text(&record.body)),
                                 THREAD_NAME_PROCESS_TREE);
    struct perf_process *process = process_of(recording, pid);
    if (pid == tid)
        process->inherited_name = NULL_STRING;
    /* Records with no time are applied ahead of all samples, which need the old mappings.
     * simpleperf has the record once for each event, and the second finds no mappings. */
    if (record.misc & PERF_RECORD_MISC_COMM_EXEC && process->mappings.root &&
        perf_record_time(&recording->events, &record)) {
        process->before_exec = process->mappings;
        process->mappings = (struct address_map){0};
        mark_changed(recording, process);
    }
    return true;
}

static void fork_process(struct perf_recording *recording, uint32_t pid, uint32_t parent_pid,
                         uint32_t parent_tid)
{
    struct perf_process *parent = process_of(recording, parent_pid);
    struct perf_process *child = process_of(recording, pid);
    const uint32_t forker = thread_find(recording->import, parent_tid);
    const string_id name = forker == NO_ID ? NULL_STRING : thread_name(recording->import, forker);
    *child = (struct perf_process){.mappings = address_map_copy(&parent->mappings),
                                   .listed = child->listed,
                                   .inherited_name = name ? name : parent->inherited_name,
                                   .is_fork_unsampled = true};
    mark_changed(recording, child);
}

/* As in Perfetto, neither adds a row for an id that is new: its first name or sample does. */
static bool apply_fork_or_exit(struct perf_recording *recording, int64_t ts,
                               struct perf_record record)
{
    struct import *import = recording->import;
    struct perf_reader *body = &record.body;
    const uint32_t pid = perf_u32(body), parent_pid = perf_u32(body);
    const uint32_t tid = perf_u32(body), parent_tid = perf_u32(body);
    /* perf lists the threads that were there before it as forks at time 0. */
    if (!perf_u64(body))
        return !body->has_overrun;
    if (record.type == PERF_RECORD_EXIT) {
        *map_slot(&recording->exited, tid) = thread_find(import, tid);
        return true;
    }
    if (pid != parent_pid)
        fork_process(recording, pid, parent_pid, parent_tid);
    const uint64_t *earlier = map_find(&recording->exited, tid);
    if (!earlier || *earlier == NO_ID || *earlier != thread_find(import, tid))
        return true;
    if (pid == tid) {
        process_start(import, ts, pid, NULL_STRING, THREAD_NAME_OTHER);
        process_of(recording, pid)->listed = (struct address_map){0};
    } else {
        thread_start(import, ts, tid);
    }
    return true;
}

static bool apply_trace_start(struct perf_recording *recording, struct perf_record record)
{
    const uint32_t pid = perf_u32(&record.body), tid = perf_u32(&record.body);
    if (!record.body.has_overrun)
        thread_get_in_process(recording->import, tid, pid);
    return !record.body.has_overrun;
}

static bool apply(struct perf_recording *recording, int64_t ts, struct perf_record record)
{
    switch (record.type) {
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
        return apply_mapping(recording, record);
    case PERF_RECORD_COMM:
        return apply_name(recording, record);
    case PERF_RECORD_ITRACE_START:
        return apply_trace_start(recording, record);
    default:
        return apply_fork_or_exit(recording, ts, record);
    }
}

void perf_processes_apply(struct perf_recording *recording, int64_t ts, struct perf_record record)
{
    if (!apply(recording, ts, record))
        perf_count_malformed(recording->import, recording->import->stats, &record);
}

struct perf_process *perf_process_sampled(struct perf_recording *recording, uint32_t pid,
                                          unsigned mode)
{
    struct import *import = recording->import;
    struct perf_process *process = process_of(recording, pid);
    if (UNLIKELY(process->is_fork_unsampled && process->inherited_name)) {
        forked_process_row_put(import->db, (struct forked_process_row){process_get(import, pid),
                                                                       process->inherited_name});
        process->is_fork_unsampled = false;
    }
    if (UNLIKELY(process->before_exec.root) && mode == PERF_RECORD_MISC_USER) {
        process->before_exec = (struct address_map){0};
        mark_changed(recording, process);
    }
    return process;
}

static const struct perf_mapping *find_in_either(const struct address_map *first,
                                                 const struct address_map *second, uint64_t address)
{
    const struct perf_mapping *mapping = address_map_find(first, address);
    return mapping ? mapping : address_map_find(second, address);
}

struct perf_place perf_place_of(const struct perf_recording *recording,
                                const struct perf_process *process, unsigned mode, uint64_t address)
{
    struct perf_place place = {0};
    if (is_kernel_mode(mode)) {
        const struct perf_kernel *kernel =
            mode == PERF_RECORD_MISC_KERNEL ? &recording->host : &recording->guest;
        place.actual = place.listed = find_in_either(&kernel->modules, &kernel->image, address);
    } else if (mode != PERF_RECORD_MISC_GUEST_USER) {
        place.actual = find_in_either(&process->mappings, &process->before_exec, address);
        place.listed = address_map_find(&process->listed, address);
    }
    if (recording->hides_untimed && place.listed && place.listed->is_untimed)
        place.listed = NULL;
    return place;
}
