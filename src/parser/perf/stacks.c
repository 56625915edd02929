/* Turns a sample's addresses into a callsite. What was made of a stack and of each of its callers
 * is remembered while the mappings stay the same, so only the new part of a stack costs look-ups.
 */
#include "base/hash.h"
#include "model/frames.h"
#include "model/model.h"
#include "parser/perf/recording.h"

/* Stacks of mappings that have since changed are never asked for again, so all are forgotten now
 * and then. */
enum { KNOWN_STACKS_MAX = 1 << 20 };

struct chain_link {
    uint64_t address;
    uint64_t key; /* Of the stack from the root to here. */
    unsigned mode;
};

/* It fits a map's value. */
struct known_stack {
    uint32_t callsite;
    uint32_t unmapped; /* How many of its addresses lie in no mapping. */
};

struct perf_stack perf_stack_of(const struct perf_sample *sample, unsigned mode)
{
    return (struct perf_stack){sample->chain, sample->ip,
                               hash_bytes(sample->chain.rest, key_mix(sample->ip, mode))};
}

static uint64_t root_key(const struct perf_recording *recording, const struct perf_process *process)
{
    return key_mix(process->version, recording->kernel_version);
}

void perf_callsite_foresee(const struct perf_recording *recording, uint32_t pid,
                           const struct perf_stack *stack)
{
    const struct perf_process *process = map_find_object(&recording->processes, pid);
    if (process)
        map_foresee(&recording->known_stacks, key_mix(root_key(recording, process), stack->hash));
}

static unsigned mode_after(uint64_t mark)
{
    switch (mark) {
    case PERF_CONTEXT_KERNEL:
        return PERF_RECORD_MISC_KERNEL;
    case PERF_CONTEXT_USER:
        return PERF_RECORD_MISC_USER;
    case PERF_CONTEXT_GUEST_KERNEL:
        return PERF_RECORD_MISC_GUEST_KERNEL;
    case PERF_CONTEXT_GUEST_USER:
        return PERF_RECORD_MISC_GUEST_USER;
    default:
        return PERF_RECORD_MISC_CPUMODE_UNKNOWN;
    }
}

/* Lists the frames from the leaf up. A caller's address is where the call returns to, which may be
 * in the next function, so it is moved back into the call. simpleperf has done that already. */
static void list_links(struct perf_recording *recording, unsigned sample_mode,
                       const struct perf_stack *stack)
{
    recording->chain.count = 0;
    unsigned mode = sample_mode;
    for (struct perf_reader chain = stack->chain; chain.rest.size;) {
        const uint64_t address = perf_u64(&chain);
        const bool is_return = recording->chain.count && address && !recording->is_simpleperf;
        if (address >= (uint64_t)PERF_CONTEXT_MAX)
            mode = mode_after(address);
        else
            VEC_PUSH(&recording->chain, (struct chain_link){address - is_return, .mode = mode});
    }
    if (!recording->chain.count)
        VEC_PUSH(&recording->chain, (struct chain_link){stack->ip, .mode = sample_mode});
}

static bool recall(const struct perf_recording *recording, uint64_t key, struct known_stack *known)
{
    const uint64_t *value = map_find(&recording->known_stacks, key);
    if (value)
        memcpy(known, value, sizeof *known);
    return value;
}

static struct known_stack extend(struct perf_recording *recording,
                                 const struct perf_process *process, int64_t upid,
                                 struct known_stack caller, const struct chain_link *link)
{
    struct import *import = recording->import;
    struct perf_mapping nowhere = {0};
    const struct perf_mapping *mapping =
        perf_mapping_at(recording, process, link->mode, link->address);
    if (!mapping) {
        nowhere.row = mapping_placeholder(import, "", key_mix((uint64_t)upid, 0));
        mapping = &nowhere;
    }
    const struct frame_source source = {
        .function = perf_symbol_at(&recording->symbols, mapping, link->address), .line = NULL_CELL};
    const int64_t frame = frame_at_address(
        import, mapping->row, link->address - mapping->start + mapping->file_offset, &source);
    return (struct known_stack){
        (uint32_t)callsite_intern(import, id_to_cell(caller.callsite), frame),
        caller.unmapped + (mapping == &nowhere)};
}

static NOINLINE struct known_stack learn(struct perf_recording *recording,
                                         const struct perf_process *process, int64_t upid,
                                         unsigned mode, const struct perf_stack *stack)
{
    if (recording->known_stacks.count > KNOWN_STACKS_MAX)
        map_clear(&recording->known_stacks);
    list_links(recording, mode, stack);
    struct chain_link *links = recording->chain.items;
    uint64_t key = root_key(recording, process);
    links[0].key = key_mix(key, stack->hash);
    for (size_t i = recording->chain.count; --i > 0;)
        links[i].key = key = key_mix(key_mix(key, links[i].mode), links[i].address);

    struct known_stack known = {NO_ID};
    size_t unknown = 1;
    while (unknown < recording->chain.count && !recall(recording, links[unknown].key, &known))
        unknown++;
    while (unknown--) {
        known = extend(recording, process, upid, known, &links[unknown]);
        memcpy(map_slot(&recording->known_stacks, links[unknown].key), &known, sizeof known);
    }
    return known;
}

int64_t perf_callsite(struct perf_recording *recording, const struct perf_process *process,
                      int64_t upid, unsigned mode, const struct perf_stack *stack)
{
    struct known_stack known;
    if (!recall(recording, key_mix(root_key(recording, process), stack->hash), &known))
        known = learn(recording, process, upid, mode, stack);
    stats_add(recording->import->stats, STAT_perf_dummy_mapping_used, known.unmapped);
    return known.callsite;
}
