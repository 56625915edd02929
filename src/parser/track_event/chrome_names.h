/* The names of Chrome's processes and threads, for traces that give only their type. */
#pragma once

#include "base/bytes.h"

/* Absent for an unspecified or unknown type. */
struct bytes chrome_process_name(int32_t type);
struct bytes chrome_thread_name(int32_t type);
