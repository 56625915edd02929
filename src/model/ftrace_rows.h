/* Fills `ftrace_event`: a row for every kernel event, whose arguments are the event's fields. The
 * merge only notes the event and its thread. A follower numbers the arguments and builds the row.
 */
#pragma once

#include "model/model.h"

/* The first member of whatever holds an event's fields. Events may share it. It must last to the
 * end of the conversion, and what `spell` reads must not change once it has a row. */
struct ftrace_fields {
    /* As in struct arg_source, whose `first` points here. NULL if there is no field. */
    arg_speller *spell;
    uint64_t hash; /* See arg_sets_refer(). */
    uint32_t memo; /* The follower's, 0 at first. */
};

struct ftrace_source {
    string_id name;
    uint16_t cpu, common_flags;
};

/* Rows must come in time order. */
void ftrace_row_add(struct import *import, int64_t ts, struct ftrace_source source, uint32_t utid,
                    struct ftrace_fields *fields);

/* For each import. */
void ftrace_rows_finish(struct import *import);
