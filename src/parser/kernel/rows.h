/* The `ftrace_event` row of a decoded event, with its fields as arguments. */
#pragma once

#include "parser/kernel/event.h"

void ftrace_row_of_event(struct import *import, const struct ftrace_event *event);

/* For a payload's struct ftrace_fields. The second is for `generic` events. */
arg_speller spell_fields, spell_named_fields;
