/* An import with no trace, for calling the model directly. Its rows stay in memory. */
#pragma once

#include "generated/tables/events.h"
#include "model/model.h"
#include "support/support.h"

extern struct import *current;

/* A suite's `.init` and `.fini`. */
void begin_import(void);
void end_import(void);

string_id name(const char *content);

/* A list of one integer argument. It lasts until the next call. */
struct arg_list *one_arg(const char *key, int64_t value);

/* The integer arguments that were given for a set, as "a=1 b=2". It lasts until the next call. */
const char *stored_args(int64_t arg_set_id);

#define expect_count(stat, count) cr_expect_eq(current->stats->single[STAT_##stat], count)
