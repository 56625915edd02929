/* Gives a trace its benchmark, story, label and tags. A key that is a column of `trace` fills that
 * column. What the trace says of itself comes first, then what an earlier run gave it, then the
 * path pattern, then --tag. */
#pragma once

#include "batch/catalog.h"

#include <regex.h>

enum { PATTERN_KEYS_MAX = 16 };

struct tag {
    struct bytes key, value;
};

/* A zeroed struct gives no labels. It borrows the text that it is given. */
struct labels {
    VEC(struct tag) tags;
    regex_t pattern;
    struct bytes pattern_keys[PATTERN_KEYS_MAX];
    size_t pattern_key_count;
};

/* "KEY=VALUE" */
bool labels_add_tag(struct labels *labels, const char *text, struct error *error);

/* The pattern is matched against the last parts of a path. "{key}" and "*" stand for any text
 * within one part, and "**" for any text at all. */
bool labels_set_pattern(struct labels *labels, const char *pattern, struct error *error);

void labels_free(struct labels *labels);

/* Sets a value that the trace holds itself. */
void label_from_trace(struct catalog *catalog, int64_t trace_id, const char *key,
                      const char *value);

/* Fills in what the trace does not have yet. */
void labels_apply(const struct labels *labels, struct catalog *catalog, int64_t trace_id,
                  const char *source);
