/* Kernel symbols: functions that an event names by a number, or in a text trace by name. */
#pragma once

#include "parser/kernel/event.h"

/* The ftrace_detail() of a kind that has a symbol_field. */
struct symbol_detail {
    uint32_t name; /* A packed text, or 0 if the trace has none. */
    string_id address;
};

/* The field of the event that refers to a symbol, or 0. */
uint8_t symbol_field_of(uint32_t event);

/* As ftrace_symbol(), but a missing one is not counted. */
string_id symbol_name(struct import *import, const struct ftrace_event *event);
