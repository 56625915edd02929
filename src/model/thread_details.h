/* What threads.c needs of thread_details.c. */
#pragma once

#include "model/threads.h"

/* Each adds a row that no look-up finds yet, and returns its id. */
uint32_t thread_add_row(struct import *import, int64_t ts, int64_t tid);
uint32_t process_add_row(struct import *import, int64_t ts, int64_t pid);
