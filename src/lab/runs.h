/* The catalog's traces as a lab sees them: runs of a story under a label. In pool memory. */
#pragma once

#include "catalog/catalog.h"

enum side { BASE, NEW, SIDES };
enum { LEAST_RUNS = 4 }; /* A side with fewer cannot be judged. */

struct label {
    const char *name;
    const char *recorded_at; /* Of its middle run, which a few reruns do not move. */
};

struct story_run {
    int64_t trace_id;
    size_t label; /* An index into the labels. */
    const char *source;
    const char *database; /* A path that can be opened, or NULL. */
    const char *left_out; /* Why it does not count, or NULL. */
    uint64_t content;     /* Equal for copies of one trace. */
    bool is_converted;
    bool went_wrong; /* It was meant to count, but failed or is damaged. */
};

struct story {
    const char *benchmark, *name; /* Either may be NULL. */
    const char *group;            /* Such as "device=pixel8" if the story was split, or NULL. */
    VEC(struct story_run) runs;   /* By label. */
};

struct run_filter {
    bool include_damaged;
    const char *where;              /* A condition on traces, or NULL. */
    VEC(const char *) metric_globs; /* None: every metric. */
};

struct runs {
    struct catalog *catalog;
    const struct run_filter *filter;
    VEC(struct label) labels; /* In time order. */
    VEC(struct story) stories;
    struct name_list notices; /* Sentences about what was counted, and how. */
};

/* Side files are not runs, and are left in temp.side_file (catalog/side_files.h). Nor are traces
 * with no label, unless no trace has one: then all share the label "".
 * Follow it with runs_group(). */
bool runs_load(struct catalog *catalog, const struct run_filter *filter, struct runs *runs,
               struct error *error);

/* The error lists the labels that there are. */
bool runs_find_label(const struct runs *runs, const char *name, size_t *label, struct error *error);

bool filter_takes_metric(const struct run_filter *filter, const char *name);

/* "BENCHMARK/STORY (GROUP)", or whichever of them there is. */
const char *story_title(const struct story *story);

/* Adds a part to a name of several, after a slash. An empty or NULL part adds nothing. */
void append_name_part(struct buffer *name, const char *part);
