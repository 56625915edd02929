/* The states of threads: "Running", "R", "S" and so on. Rows hold them as small numbers. */
#pragma once

#include "model/import.h"

typedef uint8_t task_state;

/* Adds the rows of enum first_task_state, if they are missing. */
void task_states_begin(struct import *import);

/* TASK_UNKNOWN, which is shown as NULL, if there is no number left for a new name. */
task_state task_state_named(struct import *import, struct bytes name);

/* What the prev_state of a sched_switch means on the traced kernel. TASK_UNKNOWN if nothing. */
task_state task_state_of_bits(struct import *import, uint16_t bits);
