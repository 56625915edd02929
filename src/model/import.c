#include "model/import.h"

#include "base/invariant.h"

void import_on(struct import *import, enum import_hook hook, import_callback *callback)
{
    VEC_FOR_EACH (known, &import->hooks[hook])
        if (*known == callback)
            return;
    VEC_PUSH(&import->hooks[hook], callback);
}

void *import_find_state(struct import *import, enum import_scope scope, unsigned *slot, size_t size)
{
    INVARIANT(!helpers_are_in_job()); /* A follower uses only what the merge has asked for. */
    static unsigned slots_taken;      /* Slot 0 stays empty and means "has none yet". */
    if (!*slot)
        *slot = ++slots_taken;
    if (*slot >= IMPORT_STATES_MAX)
        fatal("IMPORT_STATES_MAX is too small");
    void **owned = &import->owners[scope]->states[*slot];
    if (!*owned)
        *owned = pool_alloc(size);
    return import->states[*slot] = *owned;
}

void import_count_corrupt(const struct import *import, struct stats *stats, struct bytes skipped)
{
    /* Bytes from a compressed packet have no offset in the trace. */
    uintptr_t offset = (uintptr_t)skipped.data - (uintptr_t)import->trace.data;
    *stats_at(stats, STAT_tracemill_corrupt_bytes,
              offset < import->trace.size ? (int64_t)offset : -1) += (int64_t)skipped.size;
}

void import_count_clock_fault(struct stats *stats, enum clock_fault fault)
{
    static const enum stat_name counters[] = {
        [CLOCK_UNKNOWN_SOURCE] = STAT_clock_sync_failure_unknown_source_clock,
        [CLOCK_UNKNOWN_TARGET] = STAT_clock_sync_failure_unknown_target_clock,
        [CLOCK_NO_PATH] = STAT_clock_sync_failure_no_path,
    };
    stats_raise(stats, counters[fault]);
}
