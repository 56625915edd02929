/* Exports the pieces that are due. Traces of one label form packs; a pack gets one file in each
 * table, and enters the lake as a whole. Threads share a pack by traces, and a large trace by
 * tables.
 *
 * A pack is given up if one of its traces fails, which is then marked as left out, or if another
 * export has been quicker with one of its pieces. */
#pragma once

#include "export/run.h"

enum packs_content { PACKS_OF_DATABASES, PACKS_OF_CATALOG };

/* `is_complete` is told whether no pack was given up. False if the lake cannot be written. */
bool packs_export(struct export_run *run, enum packs_content content, bool *is_complete,
                  struct error *error);
