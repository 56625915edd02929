/* How much memory a GPU holds, in all and for each process. */
#pragma once

#include "model/model.h"

/* `upid` is NO_ID for the total. */
uint32_t gpu_memory_track(struct import *import, uint32_t gpu, uint32_t upid);
