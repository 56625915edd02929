#include "parser/graphics/gpu_memory.h"

#include "model/counters.h"
#include "model/machine.h"
#include "model/threads.h"
#include "parser/graphics/gpu.pb-c.h"
#include "parser/graphics/graphics.h"

uint32_t gpu_memory_track(struct import *import, uint32_t gpu, uint32_t upid)
{
    static const struct track_kind total_kind = {
        "gpu_memory", TRACK_OF_COUNTERS, {{"ugpu"}, {"gpu"}}, "GPU Memory", "bytes"};
    static const struct track_kind process_kind = {"process_gpu_memory",
                                                   TRACK_OF_COUNTERS,
                                                   {{"ugpu"}, {"gpu"}, {"upid"}},
                                                   "GPU Memory",
                                                   "bytes"};
    uint32_t ugpu = gpu_get(import, gpu);
    return upid == NO_ID ? track_get(import, &total_kind, DIMENSIONS(ugpu, gpu))
                         : track_get(import, &process_kind, DIMENSIONS(ugpu, gpu, upid));
}

void gpu_memory_apply(struct import *import, const struct packet *packet)
{
    Gpu__MemoryTotal *total = PACKET_UNPACK(import, packet->payload, gpu__memory_total);
    if (!total)
        return;
    uint32_t upid = NO_ID;
    if (total->pid)
        upid = thread_process(import, thread_get_in_process(import, total->pid, total->pid));
    counter_add(import, packet->ts, gpu_memory_track(import, total->gpu_id, upid),
                (double)total->size);
    PACKET_FREE(total);
}
