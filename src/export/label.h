/* Folders by label, in the style of Hive: label=VALUE. */
#pragma once

#include <stdbool.h>

#define LABEL_COLUMN "label"

/* Holds a table's file of no rows. Its name makes readers take every label as text: they would make
 * a number of "007", and pyarrow fails if no trace has a label. */
#define LABEL_OF_NO_ROWS LABEL_COLUMN "=__EMPTY__/"

/* With a slash at its end, in pool memory. `label` may be NULL. `is_exact` is told whether readers
 * get the label back: not if it is too long for a name, or is not UTF-8. */
const char *label_folder(const char *label, bool *is_exact);
