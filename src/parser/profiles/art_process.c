/* What ART says of a process when it dumps its heap: who it is and, if it ran out of memory,
 * where. */
#include "generated/tables/heap_graph.h"
#include "generated/wire/profiles.h"
#include "model/frames.h"
#include "model/threads.h"
#include "parser/android/packages.h"
#include "parser/profiles/families.h"
#include "parser/profiles/heap_graph.h"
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
static int64_t java_callsite(struct import *import, struct bytes stack)
{
    const int64_t mapping = mapping_placeholder(import, "art_process_metadata", 0);
    VEC(struct bytes) frames = {0};
    FOR_EACH_MESSAGE (frame, stack, JavaStack_frames)
        VEC_PUSH(&frames, frame);
    int64_t callsite = NULL_CELL;
    while (frames.count) {
        struct field frame[JavaFrame_line_number + 1];
        PROTO_GATHER(frames.items[--frames.count], frame);
        const struct field line = frame[JavaFrame_line_number];
        if (!frame[JavaFrame_method_name].bytes.data)
            continue;
        const struct frame_source source = {
            method_of(frame[JavaFrame_method_name].bytes), frame[JavaFrame_source_file].bytes,
            line.number ? (int64_t)(uint32_t)line.value : NULL_CELL};
        callsite = callsite_intern(import, callsite, frame_of_source(import, mapping, &source));
    }
    VEC_FREE(&frames);
    return callsite;
}

void art_process_apply(struct import *import, const struct packet *packet)
{
    struct database *db = import->db;
    struct field fields[ArtProcessMetadata_oom_error_msg + 1];
    if (!PROTO_GATHER(packet->payload, fields)) {
        packet_count_malformed(import);
        return;
    }
    const uint32_t pid = (uint32_t)fields[ArtProcessMetadata_pid].value;
    const uint32_t utid = thread_get_in_process(import, pid, pid), upid = process_get(import, pid);
    const struct field uid = fields[ArtProcessMetadata_uid];
    process_set_name(import, upid, intern(db, fields[ArtProcessMetadata_process_name].bytes),
                     PROCESS_NAME_DESCRIPTOR);
    if (uid.number)
        process_set_uid(import, upid, (uint32_t)uid.value);
    if (uid.number && fields[ArtProcessMetadata_package_name].number)
        package_note(import, intern(db, fields[ArtProcessMetadata_package_name].bytes),
                     (int32_t)uid.value);

    const int64_t graph = heap_graph_row_of(import, upid, packet->ts);
    if (!fields[ArtProcessMetadata_oom_allocation_size].number)
        return;
    heap_graph_row_at(db, graph)->dump_reason = intern_c(db, "OOME");
    *out_of_memory_row_add(db) = (struct out_of_memory_row){
        .heap_graph_id = graph,
        .allocation_size_bytes = (int64_t)fields[ArtProcessMetadata_oom_allocation_size].value,
        .total_bytes_free = (int64_t)fields[ArtProcessMetadata_oom_total_bytes_free].value,
        .free_bytes_until_oom = (int64_t)fields[ArtProcessMetadata_oom_free_bytes_until_oom].value,
        .error_msg = intern(db, fields[ArtProcessMetadata_oom_error_msg].bytes),
    };
    const struct bytes stack = fields[ArtProcessMetadata_oom_thread_java_stack].bytes;
    if (!stack.data)
        return;
    const int64_t callsite = java_callsite(import, stack);
    stack_use_note(import, upid, callsite);
    *heap_graph_thread_callsite_row_add(db) = (struct heap_graph_thread_callsite_row){
        .heap_graph_id = graph, .utid = utid, .callsite_id = callsite};
}
