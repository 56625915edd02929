/* Limits on input, set far above what recorders write. docs/limits.md states them. */
#pragma once

#include "base/macros.h"

#include <stdint.h>

/* The most that the format's own writer can put in one packet; also the most that one compressed
 * packet may hold. */
#define PACKET_BYTES_MAX (256 * MIB)

/* Compressed files and archives inside one another; and likewise compressed packets. */
enum { COMPRESSION_DEPTH_MAX = 4 };

/* Of one conversion. */
enum { ARCHIVE_MEMBERS_MAX = 65536, MERGED_TRACES_MAX = 1024 };

enum { EXPANSION_RATIO_MAX = 500 };
#define EXPANSION_ALWAYS_ALLOWED (256 * MIB)

/* All that decompression may make of a file of that size, over all its layers. */
static inline uint64_t expansion_allowed(uint64_t file_size)
{
    return MAX(EXPANSION_ALWAYS_ALLOWED, file_size * EXPANSION_RATIO_MAX);
}
