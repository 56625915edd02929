/* Turns a sample's addresses into a callsite. While a process's mappings stay the same, three
 * things are remembered: what was made of a whole stack, of its callers, and of each address. */
#include "base/hash.h"
#include "generated/tables/perf.h"
#include "model/frames.h"
#include "model/model.h"
#include "parser/perf/recording.h"

/* What is remembered of mappings that have since changed is never asked for again, so all is
 * forgotten now and then. */
enum { REMEMBERED_MAX = 1000000 };

struct chain_link {
    uint64_t address;
    uint64_t key;
    unsigned mode;
};

/* A frame or a callsite. It fits a map's value. */
struct known_row {
    uint32_t id;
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
    PREFETCH(stack->chain.rest.data);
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

static bool recall(const struct map *memory, uint64_t key, struct known_row *known)
{
    const uint64_t *value = map_find(memory, key);
    if (value)
        memcpy(known, value, sizeof *known);
    return value;
}

static struct known_row remember(struct map *memory, uint64_t key, struct known_row known)
{
    if (memory->count >= REMEMBERED_MAX)
        map_clear(memory);
    memcpy(map_slot(memory, key), &known, sizeof known);
    return known;
}

static uint64_t offset_in(const struct perf_mapping *mapping, uint64_t address)
{
    return mapping ? address - mapping->start + mapping->file_offset : address;
}

/* Gives the frame its row of resolved_frame. */
static int64_t resolve_frame(struct perf_recording *recording, int64_t frame,
                             const struct perf_mapping *mapping, uint64_t address)
{
    struct database *db = recording->import->db;
    const struct resolved_frame_row row = {
        .name = intern(db, perf_symbol_at(&recording->symbols, mapping, address).name),
        .mapping = mapping ? mapping->row : NULL_CELL,
        .rel_pc = (int64_t)offset_in(mapping, address)};
    frame = frame_variant(recording->import, frame, key_mix((uint64_t)row.mapping, row.name));
    frame_set_true_address(recording->import, frame, row.mapping, (uint64_t)row.rel_pc);
    while (resolved_frame_row_count(db) <= frame)
        resolved_frame_row_add(db);
    *resolved_frame_row_at(db, frame) = row;
    return frame;
}

static struct known_row make_frame(struct perf_recording *recording,
                                   const struct perf_process *process, int64_t upid,
                                   const struct chain_link *link)
{
    struct import *import = recording->import;
    const uint64_t address = link->address;
    const struct perf_place place = perf_place_of(recording, process, link->mode, address);
    const struct perf_symbol symbol = perf_symbol_at(&recording->symbols, place.listed, address);
    const int64_t mapping = place.listed
                                ? place.listed->row
                                : mapping_placeholder(import, "", key_mix((uint64_t)upid, 0));
    int64_t frame = frame_at_address(
        import, mapping, offset_in(place.listed, address),
        &(struct frame_source){symbol.is_listed ? symbol.name : BYTES(""), .line = NULL_CELL});
    frame = place.actual == place.listed && symbol.is_listed
                ? frame_variant(import, frame, 0)
                : resolve_frame(recording, frame, place.actual, address);
    return (struct known_row){(uint32_t)frame, !place.listed};
}

static struct known_row extend(struct perf_recording *recording, const struct perf_process *process,
                               int64_t upid, struct known_row caller, const struct chain_link *link)
{
    struct known_row frame;
    if (!recall(&recording->known_frames, link->key, &frame))
        frame = remember(&recording->known_frames, link->key,
                         make_frame(recording, process, upid, link));
    return (struct known_row){
        (uint32_t)callsite_intern(recording->import, id_to_cell(caller.id), frame.id),
        caller.unmapped + frame.unmapped};
}

static NOINLINE struct known_row learn(struct perf_recording *recording,
                                       const struct perf_process *process, int64_t upid,
                                       unsigned mode, const struct perf_stack *stack)
{
    list_links(recording, mode, stack);
    const uint64_t root = root_key(recording, process);
    struct chain_link *links = recording->chain.items;
    uint64_t callers_key = root;
    for (size_t i = 0; i < recording->chain.count; i++) {
        links[i].key = key_mix(key_mix(root, links[i].mode), links[i].address);
        map_foresee(&recording->known_frames, links[i].key);
        callers_key = i ? key_mix(callers_key, links[i].key) : callers_key;
    }
    struct known_row callers = {NO_ID};
    if (!recall(&recording->known_stacks, callers_key, &callers)) {
        for (size_t i = recording->chain.count; --i > 0;)
            callers = extend(recording, process, upid, callers, &links[i]);
        remember(&recording->known_stacks, callers_key, callers);
    }
    return extend(recording, process, upid, callers, &links[0]);
}

int64_t perf_callsite(struct perf_recording *recording, const struct perf_process *process,
                      int64_t upid, unsigned mode, const struct perf_stack *stack)
{
    const uint64_t key = key_mix(root_key(recording, process), stack->hash);
    struct known_row known;
    if (!recall(&recording->known_stacks, key, &known))
        known =
            remember(&recording->known_stacks, key, learn(recording, process, upid, mode, stack));
    stats_add(recording->import->stats, STAT_perf_dummy_mapping_used, known.unmapped);
    return known.id;
}
