/* The table of installed packages, for packets that name one in passing. */
#pragma once

#include "model/import.h"

/* Lists the package under that uid, unless it is there already. */
void package_note(struct import *import, string_id name, int64_t uid);
