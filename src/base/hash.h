/* 64-bit hashes. They are wide enough to stand for their content as map keys. */
#pragma once

#include "base/bytes.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

static inline uint64_t hash_bytes(struct bytes run, uint64_t seed)
{
    /* XXH3 folds a seed straight into short inputs, so small seeds are spread out first. */
    return XXH3_64bits_withSeed(run.data, run.size, seed * 0x9e3779b97f4a7c15U);
}
