/* Takes apart the SQL of a stored view that only computes columns from the rows of one table:
 *
 *     CREATE VIEW name AS SELECT item, ... FROM source [alias] [WHERE condition]
 *
 * The views' own text says how their columns come about, so every release's views are understood,
 * and so are those that a user has changed. */
#pragma once

#include "sql/token.h"

/* How the views name the time from which they count. */
#define VIEW_ORIGIN "(SELECT ts FROM _origin WHERE id = 0)"

struct view {
    struct bytes items;
    struct bytes source, alias; /* Without one of its own, the alias is the source's name. */
    struct bytes condition;
};

/* False for any other view: one that joins, groups, sorts, collates or calls unknown functions. */
bool view_parse(struct bytes sql, struct view *view);

/* Takes the first of the items, and gives its expression. That is empty after the last. `name` may
 * be NULL. */
struct bytes view_take_item(struct bytes *items, struct bytes *name);

/* Whether an expression is exactly the pattern's tokens. Each `?` there stands for a name, which is
 * put in `names`. */
bool expression_matches(struct bytes expression, const char *pattern, struct bytes *names);

/* For `CAST(x AS type)`, leaves x and gives the type. Otherwise it gives nothing. */
struct bytes expression_take_cast(struct bytes *expression);

/* Takes what comes before the first `+` or `-` outside brackets, and that sign. */
struct bytes expression_take_term(struct bytes *expression, char *sign);
