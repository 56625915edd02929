/* Reads a pipe, or any other file, once and in order. */
#pragma once

#include "base/bytes.h"

struct stream {
    int fd;
    int error; /* The errno that ended it, or 0. */
    bool has_ended;
    int64_t bytes_read;
    size_t held; /* Bytes of `part` that have not been given out. */
    char part[1 << 16];
};

/* Reads its first bytes, enough to tell a format by. They are also the first part. */
struct bytes stream_begin(struct stream *stream, int fd);

/* With a `struct stream`. A part lasts until the next call, and is empty only at the end. */
struct bytes stream_next_part(void *context);
