/* How a page holds its numbers. Widths are whole bytes wherever the format leaves the choice, and
 * runs are left to zstd: it finds repeats and frequent values only in bytes, and so that is both
 * smaller and quicker than the tightest packing.
 *
 * A decoder reads only what its encoder writes. It takes that off the front of `rest`, and gives
 * false for anything else. */
#pragma once

#include "base/vec.h"

void encode_plain(struct buffer *out, const int64_t *values, size_t count);
bool decode_plain(struct bytes *rest, int64_t *values, size_t count);

/* DELTA_BINARY_PACKED, of at least one value. */
void encode_deltas(struct buffer *out, const int64_t *values, size_t count);
bool decode_deltas(struct bytes *rest, int64_t *values, size_t count);

/* RLE_DICTIONARY. Each index is a value less `base`, and is below `entries`. */
void encode_indexes(struct buffer *out, const int64_t *values, size_t count, int64_t base,
                    size_t entries);
bool decode_indexes(struct bytes *rest, int64_t *indexes, size_t count, size_t entries);

/* Levels of 0 and 1, after their size. `ones` counts the second. */
void encode_levels(struct buffer *out, const uint8_t *levels, size_t count, size_t ones);
bool decode_levels(struct bytes *rest, uint8_t *levels, size_t count);

/* A text in a dictionary, after its size. */
void encode_text(struct buffer *out, struct bytes text);
bool decode_text(struct bytes *rest, struct bytes *text);

/* Little-endian, in 4 bytes. */
void encode_size(struct buffer *out, size_t size);
bool decode_size(struct bytes *rest, size_t *size);
