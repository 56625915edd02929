/* Folders, as `mkdir -p` and `rm -r` treat them. */
#pragma once

#include "base/error.h"

bool folders_make(const char *folder, struct error *error);

/* As much of it as it can. Links are not followed. */
void folder_remove(const char *folder);
