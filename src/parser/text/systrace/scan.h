/* What the wrappers of a text trace share. */
#pragma once

#include "parser/text/systrace/lines.h"

void systrace_begin(struct import *import);

/* For lines that run to the end of the file, which may be cut off. */
void systrace_add_lines_to_end(struct import *import, struct bytes text);
