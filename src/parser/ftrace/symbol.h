/* Kernel symbols. An event refers to one by an iid of the sequence that its bundle came on. */
#pragma once

#include "parser/ftrace/event.h"
#include "parser/proto/sequence.h"

/* The ftrace_detail() of a kind that has a symbol_field. */
struct symbol_detail {
    const struct sequence_state *sequence; /* NULL once `name` has been looked up. */
    string_id name, address;
};

/* The field of the event that refers to a symbol, or 0. */
uint8_t symbol_field_of(uint32_t event);

/* As ftrace_symbol(), but a missing one is not counted. */
NOINLINE string_id symbol_name(struct import *import, const struct ftrace_event *event);
