/* Tells files that are plainly something else from those that may be destroyed traces. */
#pragma once

#include "base/bytes.h"

/* What a file that no importer knows is ("a picture"), or NULL if it may have been a trace. */
const char *other_file_kind(const char *name, struct bytes head);

/* It is no trace, though its content may look like one. */
bool is_other_by_name(const char *name);
