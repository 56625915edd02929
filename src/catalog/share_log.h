/* The catalog's record of which shares of which inputs it holds, so that none goes missing unseen.
 * A merge carries it over like any table. A batch that has no --shard is share 0/1. */
#pragma once

#include "catalog/catalog.h"
#include "catalog/input_share.h"

#include <stdio.h>

/* `listing` is from inputs_list(). Shares belong together if theirs is the same. */
void share_log_add(struct catalog *catalog, struct input_share share, const char *first_input,
                   uint64_t listing, bool is_finished);

/* Prints a line, after `prefix`, for each batch whose latest run lacks shares. False if none does.
 */
bool share_log_print_missing(struct catalog *catalog, FILE *out, const char *prefix);
