/* Exports the pieces that are due, in threads. A pack enters the lake as a whole. It is given up if
 * one of its traces fails, which is then marked as left out, or if another export has been quicker
 * with one of its pieces or has changed one of its tables. */
#pragma once

#include "export/packing.h"

/* `is_complete` is told whether no pack was given up. False if the lake cannot be written. */
bool packs_export(struct export_run *run, enum packs_content content, bool *is_complete,
                  struct error *error);
