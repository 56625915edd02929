/* Reads the rows of a table of a Firefox profile, in either of its layouts:
 *
 *     raw         {"schema": {"stack": 0, "time": 1}, "data": [[3, 0.5], [4, 1.5]]}
 *     processed   {"stack": [3, 4], "time": [0.5, 1.5]}
 *
 * A table ends at the first value that is not JSON, since the columns may be out of step from
 * there on. That is counted. */
#pragma once

#include "parser/text.h"

enum { GECKO_COLUMNS_MAX = 6 };

struct gecko_cell {
    struct bytes text; /* Absent if it is null or missing. */
    bool is_number;
    struct number number;
};

struct gecko_table {
    struct import *import;
    size_t column_count;
    bool has[GECKO_COLUMNS_MAX];
    struct gecko_cell row[GECKO_COLUMNS_MAX];

    bool is_raw;
    struct bytes rows;                       /* What is left of a raw one. */
    int64_t positions[GECKO_COLUMNS_MAX];    /* In its rows. */
    struct bytes columns[GECKO_COLUMNS_MAX]; /* What is left of a processed one. */
};

/* The names end with NULL. The first of them decides how many rows there are. */
struct gecko_table gecko_table_open(struct import *import, struct bytes object,
                                    const char *const *names);
bool gecko_table_next(struct gecko_table *table);

/* NULL_CELL unless it is a whole number below `count`. */
static inline int64_t gecko_index(const struct gecko_cell *cell, size_t count)
{
    return cell->is_number && cell->number.is_whole && (uint64_t)cell->number.whole < count
               ? cell->number.whole
               : NULL_CELL;
}
