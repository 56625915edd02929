/* The samples of the Trace Event Format. Each names a member of "stackFrames", which names its
 * caller. They get their rows after the merge, when every thread's process is known. */
#pragma once

#include "parser/tally.h"

/* For the scan, in either order. Both take the inside of the member's object or array. */
void json_scan_stack_frames(struct import *import, struct bytes frames);
void json_scan_samples(struct import *import, struct bytes samples, struct tally *tally);

/* For a sample that is an event. `frame` is the text of the frame's id. */
void json_add_sample(struct import *import, int64_t ts, int64_t tid, struct bytes frame);
