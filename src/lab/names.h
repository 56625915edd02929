/* Makes names match between runs, though they hold frame numbers, addresses and other ids. */
#pragma once

#include "base/vec.h"

/* A guest's names end in this and its id, as in the module _machines. That id is never folded. */
#define ON_MACHINE " on machine "

/* The SQL that appends them to a name. */
#define AND_MACHINE(table) \
    " || iif(" table ".machine_id, '" ON_MACHINE "' || " table ".machine_id, '')"

/* Puts the name into `folded`, with '#' for each number and id: "fence 17 of @3fa9c1" becomes
 * "fence # of @#". One digit after a capital stays, as in "V8.Execute". A '#' at the end is taken
 * for digits that were folded before. Returns the buffer's text. */
struct bytes name_fold(struct buffer *folded, const char *name);

/* Keeps one spelling for names that fold alike: theirs while they all have the same, and then the
 * folded one. `kept` starts as NULL, and is in pool memory. */
void name_unify(const char **kept, const char *name);
