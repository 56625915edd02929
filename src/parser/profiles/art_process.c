/* What ART says of a process when it dumps its heap: who it is and, if it ran out of memory,
 * where. */
#include "model/frames.h"
#include "model/heap_graph.h"
#include "model/packages.h"
#include "model/threads.h"
#include "parser/profiles/art_process.pb-c.h"
#include "parser/profiles/families.h"
#include "parser/proto/field_values.h"

/* "void a.B.c(int)" is "a.B.c". */
static struct bytes method_of(struct bytes signature)
{
    size_t start = 0, end = 0;
    for (; end < signature.size && signature.data[end] != '('; end++)
        if (signature.data[end] == ' ')
            start = end + 1;
    return (struct bytes){signature.data + start, end - start};
}

/* Its frames come innermost first. */
static int64_t java_callsite(struct import *import, const ArtProcess__Stack *stack)
{
    const int64_t mapping = mapping_placeholder(import, "art_process_metadata", 0);
    int64_t callsite = NULL_CELL;
    for (size_t i = stack->n_frames; i-- > 0;) {
        const ArtProcess__Frame *frame = stack->frames[i];
        if (!frame->has_method_name)
            continue;
        const struct frame_source source = {
            method_of(FIELD_TEXT(frame, method_name)), FIELD_TEXT(frame, source_file),
            frame->has_line_number ? (int64_t)frame->line_number : NULL_CELL};
        callsite = callsite_intern(import, callsite, frame_of_source(import, mapping, &source));
    }
    return callsite;
}

static void add_out_of_memory(struct import *import, int64_t graph, uint32_t utid, uint32_t upid,
                              const ArtProcess *process)
{
    struct database *db = import->db;
    heap_graph_row_at(db, graph)->dump_reason = intern_c(db, "OOME");
    *out_of_memory_row_add(db) = (struct out_of_memory_row){
        .heap_graph_id = graph,
        .allocation_size_bytes = process->oom_allocation_size,
        .total_bytes_free = process->oom_total_bytes_free,
        .free_bytes_until_oom = process->oom_free_bytes_until_oom,
        .error_msg = FIELD_STRING(db, process, oom_error_msg),
    };
    if (!process->oom_stack)
        return;
    const int64_t callsite = java_callsite(import, process->oom_stack);
    stack_use_note(import, upid, callsite);
    *heap_graph_thread_callsite_row_add(db) = (struct heap_graph_thread_callsite_row){
        .heap_graph_id = graph, .utid = utid, .callsite_id = callsite};
}

void art_process_apply(struct import *import, const struct packet *packet)
{
    struct database *db = import->db;
    ArtProcess *process = PACKET_UNPACK(import, packet->payload, art_process);
    if (!process)
        return;
    const uint32_t utid = thread_get_in_process(import, process->pid, process->pid);
    const uint32_t upid = process_get(import, process->pid);
    process_set_name(import, upid, FIELD_STRING(db, process, process_name),
                     PROCESS_NAME_DESCRIPTOR);
    if (process->has_uid)
        process_set_uid(import, upid, (uint32_t)process->uid);
    if (process->has_uid && process->has_package_name)
        package_note(import, FIELD_STRING(db, process, package_name), process->uid);
    const int64_t graph = heap_graph_row_of(import, upid, packet->ts);
    if (process->has_oom_allocation_size)
        add_out_of_memory(import, graph, utid, upid, process);
    PACKET_FREE(process);
}
