/* The `ftrace_event` row of a decoded event, with its fields as arguments. */
#pragma once

#include "parser/kernel/event.h"
#include "storage/arg_sets.h"

void ftrace_row_of_event(struct import *import, const struct ftrace_event *event);
