/* Frees the databases of old traces. Their rows stay, and a batch does not convert them again. */
#pragma once

#include "base/error.h"

#include <stdint.h>

struct prune_summary {
    int64_t databases, bytes;
};

/* Goes by `recorded_at`. A dry run only counts. */
bool archive_prune(const char *folder, double days, bool is_dry_run, struct prune_summary *summary,
                   struct error *error);
