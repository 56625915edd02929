/* Changes finished trace databases: one file, or each one of a batch's folder.
 *
 * The change is made in a copy, which then replaces the file in one rename. So whenever it is
 * stopped the file is whole, and whoever has it open keeps reading the old one. */
#pragma once

#include "base/error.h"

#include <sqlite3.h>
#include <stddef.h>

/* For a folder, the callbacks run in worker processes. */
struct amendment {
    /* May be NULL. If it gives true, the database is left alone. */
    bool (*is_done)(void *context, sqlite3 *original);

    /* `copy` is writable, has no journal, and is in no transaction. The original, at `path`, cannot
     * change meanwhile. The path is put before the error. */
    bool (*apply)(void *context, const char *path, sqlite3 *copy, struct error *error);

    void *context;
    unsigned jobs; /* 0: one for each core. */
    bool sync;

    /* Another change to the same copy, or NULL. Both are applied unless both are done. */
    const struct amendment *then;
};

struct amend_summary {
    int64_t amended, unchanged, failed;
};

/* In a folder, a database that fails is named on standard error and counted, and the others go on.
 * The catalog's `database_bytes` follow the files. */
bool amend(const char *path, const struct amendment *amendment, struct amend_summary *summary,
           struct error *error);
