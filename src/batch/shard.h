/* One machine's share of a batch. A file stays in its shard as other files come and go. */
#pragma once

#include "base/error.h"

struct shard {
    unsigned index, count;
};

bool shard_has(struct shard shard, const char *name);

/* Reads "I/N", or for "auto" and "auto/N" the variables that Slurm and Kubernetes set. */
bool shard_parse(const char *text, struct shard *shard, struct error *error);
