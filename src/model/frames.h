/* The stack_profile tables, in plain values, for any format that has callstacks. A mapping is a
 * binary in an address space, a frame is a place in a mapping, and a callsite is a frame with the
 * callsite that called it. All are named by their row's id. */
#pragma once

#include "base/hash.h"
#include "model/import.h"

struct mapping {
    struct bytes name;
    struct bytes build_id; /* Raw bytes, or absent. */
    uint64_t start, end, exact_offset, start_offset, load_bias;
};

/* `add` always makes a row; `intern` shares one among equal mappings. */
int64_t mapping_add(struct import *import, const struct mapping *mapping);
int64_t mapping_intern(struct import *import, const struct mapping *mapping);

/* A mapping for frames that are known by their source only. There is one per name and scope. */
int64_t mapping_placeholder(struct import *import, const char *name, uint64_t scope);

/* A module is a binary wherever it is mapped. Symbols are given per module. */
uint64_t module_key(struct bytes name, struct bytes build_id);
uint64_t mapping_module(struct import *import, int64_t mapping);

struct frame_source {
    struct bytes function, file; /* Either may be absent. */
    int64_t line;                /* Or NULL_CELL. */
};

/* A frame identified by its address and function, and one identified by all of its source. */
int64_t frame_at_address(struct import *import, int64_t mapping, uint64_t rel_pc,
                         const struct frame_source *source);
int64_t frame_of_source(struct import *import, int64_t mapping, const struct frame_source *source);

/* Frames whose rows are equal may differ in what else is known of them. The first variant that is
 * asked for is the frame itself, and each other one is a copy. */
int64_t frame_variant(struct import *import, int64_t frame, uint64_t variant);

/* Symbols then find the frame by this address, and not by its row's. `mapping` may be NULL_CELL. */
void frame_set_true_address(struct import *import, int64_t frame, int64_t mapping, uint64_t rel_pc);

/* Gives the symbol set to every frame so far at that address of a module.
 * False if there is none. */
bool frames_set_symbols(struct import *import, uint64_t module, uint64_t rel_pc,
                        int64_t symbol_set);

/* `parent` is NULL_CELL for the outermost frame. */
int64_t callsite_intern(struct import *import, int64_t parent, int64_t frame);

/* An outermost callsite, for the format whose depths Perfetto counts from 1. */
int64_t callsite_intern_root(struct import *import, int64_t frame, int64_t depth);

/* Which process had which stack: each pair once, in the order of first use. Few traces need this,
 * so notes are dropped until stack_uses_keep(). `upid` may be NULL_CELL. */
struct stack_use {
    int64_t upid, callsite;
};

struct stack_uses {
    struct stack_use *items;
    size_t count, capacity;
};

void stack_uses_keep(struct import *import);
void stack_use_note(struct import *import, int64_t upid, int64_t callsite);
const struct stack_uses *stack_uses_of(struct import *import);
