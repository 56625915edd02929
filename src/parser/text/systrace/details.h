/* Finds the values that a kind of event needs in what follows the event's name. */
#pragma once

#include "parser/text/systrace/kinds.h"

size_t details_count(const struct systrace_kind *kind);

/* Texts are packed. False if a value is missing or malformed. */
bool details_read(struct event_store *store, const struct systrace_kind *kind, struct bytes text,
                  int64_t values[DETAILS_MAX]);

/* The short forms of trace-cmd's scheduler plugin. */
details_splitter details_split_switch, details_split_wakeup;
