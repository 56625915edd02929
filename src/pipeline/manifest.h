/* Perfetto's manifest: a JSON file among the traces that says which machine each is of, how their
 * clocks relate, and which of them is the timeline. docs/merging.md describes it. */
#pragma once

#include "base/error.h"
#include "base/map.h"
#include "base/vec.h"

#define MANIFEST_TYPE "perfetto_manifest"

/* The raw id of the first machine that it names, which is above any that a packet can have. The
 * others follow. A file that it gives no machine is of 0. */
#define MANIFEST_FIRST_MACHINE (UINT64_C(1) << 32)

struct manifest_clock {
    const struct manifest_file *file; /* NULL if none is named. */
    uint64_t machine;
    uint32_t clock; /* 0: the times as they stand in the file. */
};

struct manifest_file {
    const char *path;
    uint64_t machine;
    struct map machines; /* By the ids in its packets, if it has several. */
    /* If `to` has a file: when `from` reads 0, `to` reads `offset_ns`. */
    struct manifest_clock from, to;
    int64_t offset_ns;
};

struct manifest_attribute {
    const char *key, *text; /* Without a text, it is the number. */
    int64_t number;
};

/* A zeroed one says nothing. It is in pool memory. */
struct manifest {
    VEC(const char *) machine_names;
    VEC(struct manifest_file) files;
    VEC(struct manifest_attribute) attributes;
    struct manifest_clock timeline; /* Its clock is 0 if the traces choose. */
};

bool is_manifest(struct bytes content);

/* Without a leading "./", as its paths are kept. */
const char *manifest_path(const char *path);

/* The error does not name the file. */
bool manifest_read(struct manifest *manifest, struct bytes content, struct error *error);
