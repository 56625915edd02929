#include "model/frames.h"

#include "generated/tables/stacks.h"

/* Older Chrome versions write a build id as text of this length, not as raw bytes. */
enum { TEXT_BUILD_ID_SIZE = 33 };

/* The maps hold a row's id + 1. */
struct frames {
    struct map mappings, frames, copies, callsites;
    VEC(uint64_t) variants; /* By frame: the key of the one that it is, or 0. */
    VEC(uint64_t) modules;  /* By mapping. */
    struct map moved;       /* By frame: the key of its address, if its row has another. */
    VEC(uint32_t) unlisted; /* Frames with an address that the next two lack, as few traces ask. */
    struct map newest_at_address;     /* By module and address. */
    VEC(uint64_t) earlier_at_address; /* By frame: the rest of that list. */
    bool keeps_uses;
    struct stack_uses uses;
    struct map known_uses;
};

DATABASE_STATE(frames_of, struct frames)

static string_id intern_build_id(struct database *db, struct bytes raw)
{
    if (raw.size == TEXT_BUILD_ID_SIZE)
        return intern(db, raw);
    struct buffer hex = {0};
    for (size_t i = 0; i < raw.size; i++)
        buffer_printf(&hex, "%02x", (uint8_t)raw.data[i]);
    string_id text = intern(db, buffer_bytes(&hex));
    VEC_FREE(&hex);
    return text;
}

uint64_t module_key(struct bytes name, struct bytes build_id)
{
    return hash_bytes(name, build_id.data ? hash_bytes(build_id, 0) : 0);
}

uint64_t mapping_module(struct import *import, int64_t mapping)
{
    return frames_of(import)->modules.items[mapping];
}

int64_t mapping_add(struct import *import, const struct mapping *mapping)
{
    struct database *db = import->db;
    VEC_PUSH(&frames_of(import)->modules, module_key(mapping->name, mapping->build_id));
    *stack_profile_mapping_row_add(db) = (struct stack_profile_mapping_row){
        .build_id = intern_build_id(db, mapping->build_id),
        .exact_offset = (int64_t)mapping->exact_offset,
        .start_offset = (int64_t)mapping->start_offset,
        .start = (int64_t)mapping->start,
        .end = (int64_t)mapping->end,
        .load_bias = (int64_t)mapping->load_bias,
        .name = intern(db, mapping->name),
    };
    return stack_profile_mapping_row_count(db) - 1;
}

static int64_t intern_mapping(struct import *import, const struct mapping *mapping, uint64_t scope)
{
    const uint64_t parts[] = {mapping->start,        mapping->end,       mapping->exact_offset,
                              mapping->start_offset, mapping->load_bias, scope,
                              import->machine_id};
    uint64_t key = module_key(mapping->name, mapping->build_id);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        key = key_mix(key, parts[i]);
    uint64_t *known = map_slot(&frames_of(import)->mappings, key);
    if (!*known)
        *known = mapping_add(import, mapping) + 1;
    return (int64_t)*known - 1;
}

int64_t mapping_intern(struct import *import, const struct mapping *mapping)
{
    return intern_mapping(import, mapping, 0);
}

int64_t mapping_placeholder(struct import *import, const char *name, uint64_t scope)
{
    const struct mapping everywhere = {.name = bytes_of(name), .end = UINT64_MAX};
    return intern_mapping(import, &everywhere, scope + 1);
}

static int64_t add_frame(struct database *db, int64_t mapping, uint64_t rel_pc,
                         const struct frame_source *source, bool with_symbol)
{
    struct stack_profile_frame_row *frame = stack_profile_frame_row_add(db);
    frame->name = intern(db, source->function);
    frame->mapping = mapping;
    frame->rel_pc = (int64_t)rel_pc;
    if (with_symbol) {
        frame->symbol_set_id = stack_profile_symbol_row_count(db);
        struct stack_profile_symbol_row *symbol = stack_profile_symbol_row_add(db);
        symbol->symbol_set_id = frame->symbol_set_id;
        symbol->name = frame->name;
        symbol->source_file = intern(db, source->file);
        symbol->line_number = source->line;
    }
    return stack_profile_frame_row_count(db) - 1;
}

int64_t frame_at_address(struct import *import, int64_t mapping, uint64_t rel_pc,
                         const struct frame_source *source)
{
    struct frames *frames = frames_of(import);
    uint64_t key = key_mix(key_mix(mapping, intern(import->db, source->function)), rel_pc);
    uint64_t *known = map_slot(&frames->frames, key);
    if (!*known) {
        bool has_source = source->file.data || source->line != NULL_CELL;
        *known = add_frame(import->db, mapping, rel_pc, source, has_source) + 1;
        VEC_PUSH(&frames->unlisted, (uint32_t)*known - 1);
    }
    return (int64_t)*known - 1;
}

int64_t frame_of_source(struct import *import, int64_t mapping, const struct frame_source *source)
{
    uint64_t key = key_mix(mapping, intern(import->db, source->function));
    key = key_mix(key_mix(key, intern(import->db, source->file)), source->line);
    uint64_t *known = map_slot(&frames_of(import)->frames, key);
    if (!*known)
        *known = add_frame(import->db, mapping, 0, source, true) + 1;
    return (int64_t)*known - 1;
}

int64_t frame_variant(struct import *import, int64_t frame, uint64_t variant)
{
    struct database *db = import->db;
    struct frames *frames = frames_of(import);
    const uint64_t key = key_mix(variant, (uint64_t)frame);
    uint64_t *first = VEC_AT(&frames->variants, frame);
    *first = *first ? *first : key;
    if (*first == key)
        return frame;
    uint64_t *known = map_slot(&frames->copies, key);
    if (!*known) {
        *known = stack_profile_frame_row_count(db) + 1;
        stack_profile_frame_row_put(db, *stack_profile_frame_row_at(db, frame));
        VEC_PUSH(&frames->unlisted, (uint32_t)*known - 1);
    }
    return (int64_t)*known - 1;
}

static uint64_t address_key(const struct frames *frames, int64_t mapping, uint64_t rel_pc)
{
    return key_mix(mapping == NULL_CELL ? 0 : frames->modules.items[mapping], rel_pc);
}

void frame_set_true_address(struct import *import, int64_t frame, int64_t mapping, uint64_t rel_pc)
{
    struct frames *frames = frames_of(import);
    *map_slot(&frames->moved, (uint64_t)frame) = address_key(frames, mapping, rel_pc);
}

static void list_by_address(struct database *db, struct frames *frames)
{
    VEC_FOR_EACH (id, &frames->unlisted) {
        const struct stack_profile_frame_row *frame = stack_profile_frame_row_at(db, *id);
        const uint64_t *moved = map_find(&frames->moved, *id);
        uint64_t *newest =
            map_slot(&frames->newest_at_address,
                     moved ? *moved : address_key(frames, frame->mapping, frame->rel_pc));
        *VEC_AT(&frames->earlier_at_address, *id) = *newest;
        *newest = *id + 1;
    }
    frames->unlisted.count = 0;
}

bool frames_set_symbols(struct import *import, uint64_t module, uint64_t rel_pc, int64_t symbol_set)
{
    struct frames *frames = frames_of(import);
    list_by_address(import->db, frames);
    const uint64_t *newest = map_find(&frames->newest_at_address, key_mix(module, rel_pc));
    for (uint64_t at = newest ? *newest : 0; at; at = frames->earlier_at_address.items[at - 1])
        stack_profile_frame_row_at(import->db, (int64_t)at - 1)->symbol_set_id = symbol_set;
    return newest != NULL;
}

static int64_t add_callsite(struct database *db, int64_t parent, int64_t frame)
{
    int64_t depth = parent == NULL_CELL ? 0 : stack_profile_callsite_row_at(db, parent)->depth + 1;
    *stack_profile_callsite_row_add(db) =
        (struct stack_profile_callsite_row){.depth = depth, .parent_id = parent, .frame_id = frame};
    return stack_profile_callsite_row_count(db) - 1;
}

/* The new part of a stack is a run of rows, each the child of the one before. Those are found in
 * place, so the map has one entry for a new stack and not one for each of its frames. */
int64_t callsite_intern(struct import *import, int64_t parent, int64_t frame)
{
    struct database *db = import->db;
    if (parent != NULL_CELL) {
        if (parent + 1 == stack_profile_callsite_row_count(db))
            return add_callsite(db, parent, frame);
        const struct stack_profile_callsite_row *next =
            stack_profile_callsite_row_at(db, parent + 1);
        if (next->parent_id == parent && next->frame_id == frame)
            return parent + 1;
    }
    uint64_t *known = map_slot(&frames_of(import)->callsites, key_mix(parent, frame));
    if (!*known)
        *known = add_callsite(db, parent, frame) + 1;
    return (int64_t)*known - 1;
}

int64_t callsite_intern_root(struct import *import, int64_t frame, int64_t depth)
{
    const int64_t callsite = callsite_intern(import, NULL_CELL, frame);
    stack_profile_callsite_row_at(import->db, callsite)->depth = depth;
    return callsite;
}

void stack_uses_keep(struct import *import)
{
    frames_of(import)->keeps_uses = true;
}

void stack_use_note(struct import *import, int64_t upid, int64_t callsite)
{
    struct frames *frames = frames_of(import);
    if (upid == NULL_CELL || !frames->keeps_uses)
        return;
    uint64_t *known = map_slot(&frames->known_uses, key_mix(upid, callsite));
    if (!*known)
        VEC_PUSH(&frames->uses, (struct stack_use){upid, callsite});
    *known = true;
}

const struct stack_uses *stack_uses_of(struct import *import)
{
    return &frames_of(import)->uses;
}
