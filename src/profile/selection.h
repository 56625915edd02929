/* Which databases a profile is made of, and what it shows of them where the user has not said. */
#pragma once

#include "profile/profile.h"
#include "query/trace_database.h"

struct selected_trace {
    const char *name; /* What the user calls it. */
    const char *path;
    enum profile_side side;
    bool is_damaged, is_side_file;
    bool is_summed; /* Set once it has added to the profile. */
};

struct selection {
    VEC(struct selected_trace) traces; /* Those of SIDE_NEW first. */
    struct trace_database converted;
    /* What else the trace that decided has: "; it has --kind heap", and "alloc_space, cpu". */
    struct buffer other_kinds, other_sources;
    size_t side_files_left_out;
};

/* Completes the request's choice. selection_free() must follow in any case. */
bool selection_make(struct selection *selection, struct profile_request *request,
                    struct error *error);
void selection_free(struct selection *selection);

/* Says on standard error what was chosen for the user, and what was passed over. */
void selection_tell(const struct selection *selection, const struct profile_request *asked,
                    const struct profile_choice *chosen);

/* A line on standard error. */
void profile_tell(const char *subject, const char *format, ...) PRINTF_LIKE(2, 3);
