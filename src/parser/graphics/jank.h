/* Words for the masks of FrameTimelineEvent.JankType, which say why a frame was late. */
#pragma once

#include "storage/database.h"

/* Every reason: "Display HAL, App Deadline Missed". */
string_id jank_reasons(struct database *db, uint32_t jank);

/* One verdict, for a frame of the display and for an app's frame. */
const char *jank_tag_of_display(uint32_t jank);
const char *jank_tag_of_surface(uint32_t jank, bool dropped);
