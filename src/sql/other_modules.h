/* The modules of Perfetto's library that are not built in, and the public names that each defines.
 * other_modules.txt has a line for each: the module, and then its names. */
#pragma once

#include "base/bytes.h"

#define OTHER_MODULES_ADVICE "--override-stdlib FOLDER reads it from a copy of Perfetto's library."

/* Walks the list. `rest` starts zeroed. False after the last module. */
struct other_module {
    struct bytes rest, name, objects;
};
bool other_module_next(struct other_module *module);

/* The module's name, or NO_BYTES. */
struct bytes other_module_defining(struct bytes name);
