/* Log text, alone in a file or as a section of a bug report. */
#pragma once

#include "parser/logcat/entries.h"

/* Returns the form of the last entry. */
enum log_sequel log_text_read(struct log_entries *log, struct bytes rest);
