/* Gives a trace its benchmark, story, label and tags. A key that is a column of `trace` fills that
 * column. What a user has mended comes first, then what the trace says of itself, what an earlier
 * run gave it, the path pattern, --tag, and last the layout of the tool that recorded it. */
#pragma once

#include "base/map.h"
#include "catalog/catalog.h"
#include "catalog/layouts.h"

#include <regex.h>

enum { PATTERN_KEYS_MAX = 16 };

/* A zeroed struct gives no labels. It borrows the text that it is given. */
struct labels {
    tag_list tags;
    regex_t pattern;
    struct bytes pattern_keys[PATTERN_KEYS_MAX]; /* For each group. Some have none. */
    size_t pattern_key_count;
    bool stays_below; /* The pattern could otherwise start anywhere above the input folder. */
    bool would_start_at_root; /* Its first part is a key alone, which fits any folder. */
};

/* Both take "KEY=VALUE". Only the first lets the value be empty. */
bool tags_add(tag_list *tags, const char *text, struct error *error);
bool labels_add_tag(struct labels *labels, const char *text, struct error *error);

/* The pattern is matched against the last parts of a path. "{key}" and "*" stand for any text
 * within one part, and "**" for any text below the input folder. */
bool labels_set_pattern(struct labels *labels, const char *pattern, struct error *error);

void labels_free(struct labels *labels);

/* One batch's labelling, in pool memory. */
struct labeller {
    const struct labels *labels;
    struct catalog *catalog;
    struct map input_folders;
    struct map trace_folders;
};

struct labeller labeller_begin(const struct labels *labels, struct catalog *catalog);
void labeller_add_input_folder(struct labeller *labeller, struct bytes folder);

/* Sets a value that the trace holds itself. */
void labeller_take_fact(const struct labeller *labeller, int64_t trace_id, const char *key,
                        const char *value);

/* Fills in what the trace does not have yet. */
void labeller_apply(struct labeller *labeller, int64_t trace_id, const char *source);

/* Gives the members of archives what their sidecars, which may have come after them, say. */
void labeller_end(struct labeller *labeller);

/* Refuses the names of the columns that only a conversion fills. */
bool labels_can_mend(struct catalog *catalog, const tag_list *tags, struct error *error);

/* Sets the tags for good on the traces that meet the condition, and counts those. An empty value
 * removes a tag. With no tags it only counts. */
bool labels_mend(struct catalog *catalog, const char *condition, const tag_list *tags,
                 size_t *count, struct error *error);
