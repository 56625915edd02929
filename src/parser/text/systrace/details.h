/* Turns what follows an event's name into the message that a binary trace would have. */
#pragma once

#include "base/vec.h"
#include "parser/text/systrace/kinds.h"

/* Appends the fields to `message`, and gives the name of a symbol apart. False if a value is
 * missing or malformed. */
bool details_encode(const struct systrace_kind *kind, struct bytes text, struct buffer *message,
                    struct bytes *symbol);

/* The short forms of trace-cmd's scheduler plugin. */
details_splitter details_split_switch, details_split_wakeup;
