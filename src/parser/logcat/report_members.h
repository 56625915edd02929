/* The other members of a bug report's zip. Its services dump their state as protobuf, which content
 * alone does not tell from a trace, so these go by their paths. */
#pragma once

#include <stdbool.h>

/* Both take the path within the zip. The first is never a trace. The second was copied from the
 * device, and may be anything. */
bool report_member_is_dump(const char *path);
bool report_member_is_copy(const char *path);
