/* DIR/catalog.db, which says what became of every trace of an archive. catalog.c holds the schema,
 * and docs/catalog.md describes it.
 *
 * Other modules may add tables. Rows of a table with a `trace_id` column follow their trace: they
 * are renumbered with it, carried over by a merge, and deleted when it is converted again. */
#pragma once

#include "base/error.h"
#include "base/vec.h"
#include "sql/cell.h"
#include "sql/connection.h"
#include "sql/statement.h"

#define CATALOG_NAME "catalog.db"

enum { CATALOG_FORMAT = 2 };

/* In SQL on `trace`: the source lies in that folder or archive. An index can find these. */
#define SOURCE_IS_BELOW(name) "(source > " name " || '/' AND source < " name " || '0')"

/* All but the first bring a catalog of an earlier format up to date. */
enum catalog_access {
    CATALOG_READ,   /* Works beside a writer. */
    CATALOG_COPY,   /* The same, but it may be changed, and the changes are thrown away. */
    CATALOG_WRITE,  /* Refused while another process has it open for writing. */
    CATALOG_CREATE, /* The same, making the folder and the catalog if they are missing. */
};

struct catalog {
    sqlite3 *db;
    struct connection connection; /* On `db`: its kept statements, and functions for conditions. */
    char *folder;
    int lock, format;
};

struct catalog *catalog_open(const char *folder, enum catalog_access access, struct error *error);
void catalog_close(struct catalog *catalog);

/* An empty one that is never stored, for paths that are relative to the folder. */
struct catalog *catalog_open_temporary(const char *folder);

bool catalog_is_writable(const struct catalog *catalog);

/* Gives unused pages back to the file system, if they are many and there is room to do it. */
void catalog_shrink(struct catalog *catalog);

/* Whether another process has it open for writing. */
bool catalog_is_being_written(const struct catalog *catalog);

/* Selects from the traces that meet a user's condition (NULL: all), by id. Both it and the columns
 * see the table `trace` with a further column for each key of a tag. NULL on failure. */
sqlite3_stmt *catalog_prepare_where(struct catalog *catalog, const char *columns,
                                    const char *condition);

/* A trace that has a database. */
struct catalog_trace {
    int64_t id;
    const char *source;
};

/* Two arrays of one length, in pool memory. The paths can be opened as they are. */
struct catalog_selection {
    VEC(struct catalog_trace) traces;
    VEC(const char *) paths;
};

/* The traces that have a database and meet such a condition. */
bool catalog_select(struct catalog *catalog, const char *condition,
                    struct catalog_selection *selection, struct error *error);

/* For the program's own SQL, which fails only if the disk does. That is fatal, and the open
 * transaction is rolled back. `sql` must be a literal: its statement is kept by its address.
 *
 *     for (sqlite3_stmt *row = catalog_query(c, "...", CELLS(id)); catalog_step(c, row);)
 */
sqlite3_stmt *catalog_query(struct catalog *catalog, const char *sql, const struct cell *parameters,
                            int count);
bool catalog_step(const struct catalog *catalog, sqlite3_stmt *statement);

/* A statement that the caller keeps and finalizes. */
sqlite3_stmt *catalog_prepare(const struct catalog *catalog, const char *sql);

/* Runs a kept statement to its end. Returns the first value of its last row as a number, or 0. */
int64_t catalog_run(struct catalog *catalog, const char *sql, const struct cell *parameters,
                    int count);

struct name_list {
    const char **items;
    size_t count, capacity;
};

/* The first column of such a statement's rows, as a VEC in pool memory. */
struct name_list catalog_list(struct catalog *catalog, const char *sql);

/* Runs statements that are formatted by sqlite3_mprintf(), and not kept. Failure is fatal. */
void catalog_execute(const struct catalog *catalog, const char *format, ...);
