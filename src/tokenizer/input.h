/* Turns a file or a pipe into the bytes of one trace, mapped until the pool scope ends. A plain
 * file is mapped as it is. Anything else is read and decompressed on the libuv loop, into a spool.
 */
#pragma once

#include "base/bytes.h"
#include "base/error.h"

#include <uv.h>

struct input_options {
    uv_loop_t *loop;
    size_t memory;                          /* Larger spools go to scratch files. */
    bool (*is_trace)(struct bytes content); /* Picks the trace among an archive's members. */
    void (*progress)(void *context, double share);
    void *context;
};

struct input {
    struct bytes content;
    uint64_t expansion_left; /* What compressed packets may still expand to. */
    bool is_damaged;         /* Decompression stopped early, */
    uint64_t damaged_at;     /* at this offset in the compressed data. */
};

/* The error does not name the file. */
bool input_load(struct input *input, int fd, const struct input_options *options,
                struct error *error);
