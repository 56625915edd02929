/* Joins archives, such as the shards of one batch. The parts are left as they are. Merging a part
 * again adds only what it has gained. */
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

struct merge_summary {
    int64_t added, replaced, kept;
    int64_t missing;   /* Rows whose database was not in their part. */
    bool lacks_shares; /* They have been named on standard error. */
};

bool archive_merge(char *const *parts, size_t count, const char *folder,
                   struct merge_summary *summary, struct error *error);
