/* The samples of `perf script`: gathered from their lines in workers, and applied in the merge. */
#pragma once

#include "model/import.h"
#include "parser/perf_script/lines.h"

/* Adds the lanes. A heading that has less than `kind` is then unreadable. */
const struct script *script_begin(struct import *import, struct bytes text, enum heading_kind kind);

/* The lines must not begin or end inside a sample. */
void script_add_task(struct import *import, const struct script *script, struct bytes lines);
