/* The tables and views of `main`, as lazy frames in which row n is the row whose id is n. */
#pragma once

#include "sql/tables/btree.h"

/* The indexes that `tracemill index` adds. */
#define STORED_INDEX_PREFIX "_index_"

/* How a column is made from the fields of the table under it. */
enum making {
    MADE_BY_SQL, /* Only SQLite knows. */
    MADE_OF_FIELD,
    MADE_OF_SUM,
    MADE_OF_KEY, /* It depends on one integer field only, so it is computed once for each value. */
};

struct stored_column {
    struct bytes name, declared_type;
    enum making making;
    int type;        /* That its values should have. */
    uint64_t fields; /* Those that it may depend on. */

    /* A sum is one field, plus or minus the other if there are two, plus a constant. */
    int first_term;
    bool is_difference;
    int64_t constant;

    struct stored *lookup; /* For a key, if that is the id of the row that holds the value. */
    int lookup_column;
};

static inline bool stored_column_is_id(const struct stored_column *column)
{
    return column->making == MADE_OF_FIELD && column->fields == COLUMN_BIT(FIELD_ROWID);
}

struct stored {
    struct store *store;
    struct bytes name, sql; /* Each is followed by a NUL. */
    int64_t root;           /* 0 for a view. */
    bool has_own_index;     /* One that its user made. */
    bool is_guessed, is_empty, has_stand_in;
    const struct stored *guessed_base;

    /* The rest is known once it has been described. */
    LIST(struct stored_column) columns;
    struct stored *base;   /* The table under a view, or else itself. */
    int id;                /* The column that is the base's rowid, or -1. */
    bool is_filtered;      /* It has only some of the base's rows. */
    uint64_t reals, texts; /* Of a table's fields. */
    struct frame *frame;
};

/* One state of the database. If another program changes that, a new store takes over. */
struct store {
    struct connection *connection;
    struct store *older;
    int64_t version;
    struct btree_file file;
    struct arena texts;
    LIST(struct stored) tables;
    struct region reader;
};

/* The functions that give an int give an SQLite result code. On failure they may set `error`. */

/* The store of the database as it is now. It lasts as long as the connection. */
int store_current(struct connection *connection, struct store **store, char **error);

/* Keeps the file from changing in between. The first fails if it has changed already. */
int store_begin_reading(struct store *store, char **error);
void store_end_reading(struct store *store);

struct stored *store_find(const struct store *store, struct bytes name);

/* Copies a text, and puts a NUL after it. */
int store_keep(struct store *store, struct bytes *text);

/* Gives `code`. For an error of SQLite's own, it sets `error` to its message. */
int store_failure(const struct store *store, int code, char **error);

/* Sets `error`, and gives its code. */
int store_no_such_table(const char *name, char **error);

/* Makes a function of SQL fail. Takes over `error`, which may be NULL. */
void store_return_failure(sqlite3_context *call, int code, char *error);

int stored_describe(struct stored *table, char **error);

/* -1 if it has none of that name. It must have been described. */
int stored_find_column(const struct stored *table, struct bytes name);

/* The table under it, if a quick look says that each row is found by its id there. */
const struct stored *stored_guess_base(struct stored *table);

/* Sets `table->frame`. That is not lazy if the rows cannot be numbered by their ids. */
int stored_open(struct stored *table, char **error);

/* Finds and opens a table of the current store. */
int stored_named(struct connection *connection, const char *name, struct stored **table,
                 char **error);
