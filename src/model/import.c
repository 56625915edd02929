#include "model/import.h"

void import_on(struct import *import, enum import_hook hook, import_callback *callback)
{
    VEC_FOR_EACH (known, &import->hooks[hook])
        if (*known == callback)
            return;
    VEC_PUSH(&import->hooks[hook], callback);
}

void *import_find_state(struct import *import, enum import_scope scope, unsigned *slot, size_t size)
{
    static unsigned slots_taken; /* Slot 0 stays empty and means "has none yet". */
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
