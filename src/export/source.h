/* The traces that an export is given: those of an archive, or one database. A database that belongs
 * to no archive is entered in the lake's own catalog, and is then like any other. */
#pragma once

#include "export/lake.h"
#include "export/tables.h"

/* In pool memory. */
struct export_trace {
    int64_t catalog_id;
    const char *source, *content_hash; /* Together they say which trace it is. */
    const char *database;              /* NULL if it has none. */
    const char *label, *folder;
    int64_t rows, bytes;
    int64_t stamps[ORIGINS];
    bool is_selected, is_pruned, has_exact_folder;

    int64_t id;      /* In the lake, or 0 if it is not there. */
    bool *is_due;    /* For each table, whether this run is to export it. */
    bool is_in_lake; /* Some table of its database is. */
    bool is_exported, is_relabelled, is_left_out, has_failed;
};

struct source {
    struct catalog *catalog;
    VEC(struct export_trace) traces;
    char *database;     /* The one that was named, or NULL. */
    int64_t only_id;    /* Its id in the catalog. */
    int64_t unfinished; /* Traces that are left out, as their batch may still renumber them. */
};

/* Checks the target, before any lake is made. Whatever it returns, source_close() must follow. */
bool source_open(struct source *source, const struct export_options *options, struct error *error);
void source_close(struct source *source);

bool source_list(struct source *source, const char *where, struct lake *lake, struct error *error);

/* Whether the archive has read that file, or the members or files below that name, and no longer
 * says that it could not. */
bool source_has_read(const struct source *source, const char *name);

/* A trace's rows of a table of the catalog, with the id that it has in the lake. NULL if the
 * catalog has no such table. The catalog owns the statement. */
sqlite3_stmt *source_rows(const struct source *source, const struct export_trace *trace,
                          enum origin origin);
