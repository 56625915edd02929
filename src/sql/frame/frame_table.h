/* A virtual table whose rows are a frame, computed from its arguments if it has any:
 *
 *     SELECT * FROM following_flow(42) WHERE slice_out > 7
 *
 * Its columns are the frame's (NULL past those), then one hidden column for each argument, and then
 * the hidden
 * `_auto_id`, which counts rows from 0. `rowid` counts from 1. A hidden column gives way to another
 * of its name.
 *
 * Rows come in row order, unless the query asks for another. The table indexes itself once it is
 * searched repeatedly, and the indexes last as long as the frame. */
#pragma once

#include "sql/frame/frame.h"

struct frame_shape {
    const char *columns; /* As in CREATE TABLE, without the brackets: "id INTEGER, name TEXT". */
    int column_count;
    const char *const *arguments; /* The names of their hidden columns. */
    int argument_count;
    int optional_count; /* How many of the last may be left out. They are then null pointers. */

    /* For the query planner, if they are known: about how many rows there are, a bit for each
     * column in which no value repeats, and for each column about how many values it has, or 0. */
    size_t rows;
    uint64_t unique_columns;
    const size_t *distinct;

    /* If the source can seek: the column, and about how many rows have each value. */
    int key_column;
    size_t rows_per_key;

    /* If so, `rowid` is the integer in this column, and there is no `_auto_id`. */
    bool has_own_rowid;
    int rowid_column;
};

/* Callbacks return an SQLite result code, and may set `error` to a text from sqlite3_mprintf(). */
struct frame_source {
    struct frame_shape shape;

    /* May be NULL. Otherwise it gives the shape, when a statement first names the table. The
     * shape's texts must last as long as the context. */
    int (*describe)(void *context, struct frame_shape *shape, char **error);

    /* Gives a reference to the rows. No more can be appended to them. A cursor calls it again only
     * for other arguments, or for a pointer that is not a FRAME_POINTER. A source that wants
     * its rows kept between statements retains the frame, and gives it again. */
    int (*compute)(struct connection *connection, void *context, sqlite3_value **arguments,
                   struct frame **rows, char **error);

    /* May be NULL. Called once no statement can reach the table, and also if adding it fails. */
    void (*release)(void *context);

    /* May be NULL. For a table whose rows are costly to compute, when a query wants only those with
     * one value of the key column: gives at least those, or leaves `rows` NULL to compute all. */
    int (*seek)(struct connection *connection, void *context, sqlite3_value *key,
                struct frame **rows, char **error);
};

/* The `compute` of a table whose one argument is a FRAME_POINTER to its rows. */
int frame_table_pointed_rows(struct connection *connection, void *context,
                             sqlite3_value **arguments, struct frame **rows, char **error);

/* Makes the table known by this name, in place of an earlier one, with no change to any schema. A
 * stored table or view of that name hides it until `CREATE VIRTUAL TABLE temp.NAME USING NAME`.
 * The source must outlast the connection. */
int frame_table_add(struct connection *connection, const char *name,
                    const struct frame_source *source, void *context);

/* Adds a module for `CREATE VIRTUAL TABLE t USING NAME(word, ...)`. For each such table, `create`
 * makes the source's context from the words. */
typedef int frame_table_creator(struct connection *connection, int count, const char *const *words,
                                void **context, char **error);
int frame_module_add(struct connection *connection, const char *name,
                     const struct frame_source *source, frame_table_creator *create);
