/* What the build's two code generators share. It is no part of the program. */
#pragma once

#include "base/bytes.h"

/* The content with a NUL after it, in pool memory. Absent if the file cannot be opened. */
struct bytes read_whole_file(const char *path);

/* An unchanged file keeps its time, so that what includes it is not compiled again. */
void write_if_changed(const char *folder, struct bytes name, const char *suffix,
                      struct bytes content);
