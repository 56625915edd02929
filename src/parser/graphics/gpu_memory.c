/* How much memory a GPU holds, in all and for each process. */
#include "model/counters.h"
#include "model/threads.h"
#include "model/track_kinds.h"
#include "parser/graphics/gpu.pb-c.h"
#include "parser/graphics/graphics.h"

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
