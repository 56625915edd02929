/* Decompresses bytes that are all in memory, a piece at a time. It uses the heap and not the pool,
 * so it can run on libuv's threads. */
#pragma once

#include "base/bytes.h"

enum codec {
    CODEC_NONE,
    CODEC_DEFLATE, /* gzip or zlib, any number of members */
    CODEC_ZSTD,    /* any number of frames */
    CODEC_OTHER,   /* xz, bzip2 or lz4 */
};

/* By the first bytes of a file. */
enum codec codec_of(struct bytes data);

enum inflate_status { INFLATE_MORE, INFLATE_DONE, INFLATE_DAMAGED };

struct inflater;
struct inflater *inflater_new(enum codec codec, struct bytes compressed);
void inflater_free(struct inflater *inflater);

/* Fills `out` unless the data ends first. What precedes damage is delivered too. */
enum inflate_status inflater_read(struct inflater *inflater, char *out, size_t capacity,
                                  size_t *size);

/* How many compressed bytes have been used. */
size_t inflater_position(const struct inflater *inflater);
