#include "model/import.h"

#include "wire/descriptor_pool.h"

struct import import_new(struct database *db, struct bytes trace, size_t store_memory)
{
    struct import import = {.db = db,
                            .stats = pool_alloc(sizeof *import.stats),
                            .sorter = pool_alloc(sizeof *import.sorter),
                            .store = pool_alloc(sizeof *import.store),
                            .clocks = pool_alloc(sizeof *import.clocks),
                            .descriptors = pool_alloc(sizeof *import.descriptors),
                            .trace = trace};
    import.clocks->trace_clock = CLOCK_KEY_TRACE_FILE;
    event_store_init(import.store, import.sorter, NULL, store_memory, trace.size);
    return import;
}

void decoder_finish(struct decoder *decoder)
{
    event_store_start_task(decoder->store, UINT32_MAX);
    stats_add(decoder->stats, STAT_trace_sorter_negative_timestamp_dropped,
              decoder->store->negative_timestamps);
    decoder->store->negative_timestamps = 0;
}

void import_end_decoding(struct import *import)
{
    struct decoder own = {import, import->store, import->stats};
    decoder_finish(&own);
    import_run_hook(import, HOOK_DECODED);
    decoder_finish(&own);
    char *parts[EVENT_STORE_PARTS];
    for (size_t i = 0; i < EVENT_STORE_PARTS; i++)
        parts[i] = spool_map(&import->store->parts[i]);
    sorter_add_store(import->sorter, parts, &import->store->index);
}

void import_on(struct import *import, enum import_hook hook, import_callback *callback)
{
    VEC_FOR_EACH (known, &import->hooks[hook])
        if (*known == callback)
            return;
    VEC_PUSH(&import->hooks[hook], callback);
}

void import_run_hook(struct import *import, enum import_hook hook)
{
    /* By index, as a callback may add another. */
    for (size_t i = 0; i < import->hooks[hook].count; i++)
        import->hooks[hook].items[i](import);
}

void *import_new_state(struct import *import, unsigned *slot, size_t size)
{
    static unsigned slots_taken; /* Slot 0 stays empty and means "has none yet". */
    if (!*slot)
        *slot = ++slots_taken;
    if (*slot >= IMPORT_STATES_MAX)
        fatal("IMPORT_STATES_MAX is too small");
    return import->states[*slot] = pool_alloc(size);
}

void import_count_corrupt(const struct import *import, struct stats *stats, struct bytes skipped)
{
    /* Bytes from a compressed packet have no offset in the trace. */
    uintptr_t offset = (uintptr_t)skipped.data - (uintptr_t)import->trace.data;
    *stats_at(stats, STAT_tracemill_corrupt_bytes,
              offset < import->trace.size ? (int64_t)offset : -1) += (int64_t)skipped.size;
}
