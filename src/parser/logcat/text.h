/* Log text, alone in a file or as a section of a bug report. */
#pragma once

#include "parser/logcat/entries.h"

void log_text_read(struct log_entries *log, struct bytes text);
