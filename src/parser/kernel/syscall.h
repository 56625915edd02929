/* System calls, as slices on their thread's track. */
#pragma once

#include "model/import.h"

/* Ends the thread's sys_write slice early, if one is open. An atrace marker is itself a write, so
 * the slice that it begins or ends could not otherwise nest. */
void syscall_end_write(struct import *import, int64_t ts, uint32_t utid);
