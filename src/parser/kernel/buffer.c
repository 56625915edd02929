/* Buffers shared with devices: ION, DMA heaps and FastRPC. Each has a total, the change that each
 * thread made, and for some a slice for the life of each buffer. */
#include "parser/kernel/families.h"

#include <inttypes.h>

static const struct track_kind ion_kind = {
    "ion", TRACK_OF_COUNTERS, {{"heap_name", DIMENSION_TEXT}}, .name = "mem.ion.{0}"};
static const struct track_kind ion_change_kind = {"ion_change",
                                                  TRACK_OF_COUNTERS,
                                                  {{"heap_name", DIMENSION_TEXT}, {"utid"}},
                                                  .name = "mem.ion_change.{0}"};
static const struct track_kind ion_buffer_kind = {"android_ion_allocations", TRACK_OF_SLICES,
                                                  .name = "mem.ion_buffer"};
static const struct track_kind dma_kind = {"android_dma_heap", TRACK_OF_COUNTERS,
                                           .name = "mem.dma_heap"};
static const struct track_kind dma_change_kind = {
    "android_dma_heap_change", TRACK_OF_COUNTERS, {{"utid"}}, .name = "mem.dma_heap_change"};
static const struct track_kind dma_buffer_kind = {"android_dma_allocations", TRACK_OF_SLICES,
                                                  .name = "mem.dma_buffer"};
static const struct track_kind fastrpc_kind = {"fastrpc", TRACK_OF_COUNTERS,
                                               .dimensions = {{"cid"}}};
static const struct track_kind fastrpc_change_kind = {"fastrpc_change", TRACK_OF_COUNTERS,
                                                      .dimensions = {{"cid"}, {"utid"}}};

IMPORT_STATE(size_texts, struct map)

static int64_t size_text(struct import *import, const struct ftrace_event *event)
{
    const int64_t kilobytes = field_named(import, event, "len") / 1024;
    uint64_t *const text = map_slot(size_texts(import), (uint64_t)kilobytes);
    if (!*text)
        *text = intern_printf(import->db, "%" PRId64 " kB", kilobytes);
    return (int64_t)*text;
}

static int64_t heap_name(struct import *import, const struct ftrace_event *event)
{
    const int64_t name = field_named(import, event, "heap_name");
    return name ? name : static_text(import, "unknown");
}

static int64_t heap_change(struct import *import, const struct ftrace_event *event)
{
    const uint64_t size = (uint64_t)field_named(import, event, "len");
    return (int64_t)(ftrace_number(event) == FtraceEvent_ion_heap_grow ? size : 0 - size);
}

/* The event gives the total from before the change. */
static int64_t heap_total(struct import *import, const struct ftrace_event *event)
{
    return (int64_t)((uint64_t)field_named(import, event, "total_allocated") +
                     (uint64_t)heap_change(import, event));
}

static const struct rule heap_resize[] = {
    {SAMPLE, &ion_kind, .on = {CALL(heap_name)}, .value = CALL(heap_total)},
    {SAMPLE, &ion_change_kind, .on = {CALL(heap_name), EVENT_UTID}, .value = CALL(heap_change)},
    {NO_ACTION},
};

static string_id name_for_dsp(struct import *import, const struct ftrace_event *event,
                              const char *prefix)
{
    static const char *const dsps[] = {"ASDP", "MDSP", "SDSP", "CDSP"};
    const uint32_t channel = ftrace_u32(event, FastrpcDmaStatFtraceEvent_cid);
    return channel < COUNT_OF(dsps) ? intern_printf(import->db, "%s[%s]", prefix, dsps[channel])
                                    : intern_printf(import->db, "%s[%u]", prefix, channel);
}

static int64_t fastrpc_name(struct import *import, const struct ftrace_event *event)
{
    return name_for_dsp(import, event, "mem.fastrpc");
}

static int64_t fastrpc_change_name(struct import *import, const struct ftrace_event *event)
{
    return name_for_dsp(import, event, "mem.fastrpc_change");
}

const struct ftrace_handler buffer_handlers[] = {
    {FtraceEvent_ion_heap_grow, rules_apply, heap_resize},
    {FtraceEvent_ion_heap_shrink, rules_apply, heap_resize},
    RULES(ion_stat,
          {SAMPLE, &ion_kind, .track_name = TEXT("mem.ion"), .value = FIELD(total_allocated)},
          {SAMPLE, &ion_change_kind, .on = {[1] = EVENT_UTID}, .track_name = TEXT("mem.ion_change"),
           .value = FIELD(len)},
          {BEGIN, &ion_buffer_kind, .cookie = FIELD(buffer_id), .name = CALL(size_text),
           .when = {IF_POSITIVE, FIELD(len)}},
          {END, &ion_buffer_kind, .cookie = FIELD(buffer_id),
           .when = {IF_NEGATIVE | IF_ZERO, FIELD(len)}}),
    RULES(dma_heap_stat, {SAMPLE, &dma_kind, .value = FIELD(total_allocated)},
          {SAMPLE, &dma_change_kind, .on = {EVENT_UTID}, .value = FIELD(len),
           .args = ARGS(SAME(inode, ARG_UINT))},
          {BEGIN, &dma_buffer_kind, .cookie = FIELD(inode), .name = CALL(size_text),
           .when = {IF_POSITIVE, FIELD(len)}},
          {END, &dma_buffer_kind, .cookie = FIELD(inode),
           .when = {IF_NEGATIVE | IF_ZERO, FIELD(len)}}),
    RULES(fastrpc_dma_stat,
          {SAMPLE, &fastrpc_kind, .on = {FIELD(cid)}, .track_name = CALL(fastrpc_name),
           .value = FIELD(total_allocated)},
          {SAMPLE, &fastrpc_change_kind, .on = {FIELD(cid), EVENT_UTID},
           .track_name = CALL(fastrpc_change_name), .value = FIELD(len)}),
    {0},
};
