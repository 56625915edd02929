/* One machine's share of a command's inputs, which users know as --shard. A file stays in its
 * share as other files come and go. */
#pragma once

#include "base/error.h"

struct input_share {
    unsigned index, count;
};

bool input_share_has(struct input_share share, const char *name);

/* Reads "I/N", or for "auto" and "auto/N" the variables that Slurm and Kubernetes set. */
bool input_share_parse(const char *text, struct input_share *share, struct error *error);
