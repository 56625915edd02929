/* The folder that an export writes to.
 *
 *   TABLE/label=X/part-N.parquet   the rows of some traces; N is the file's id in the ledger
 *   .tracemill/catalog.db          the ledger, and the catalog of databases that came with none
 *   .tracemill/lock                whoever holds it may use the ledger and move files
 *   .tracemill/drafts/RUN/         one export's unfinished files, and a lock that says it is alive
 *
 * A change is one transaction of the ledger, which also lists the renames that it needs. They are
 * made after its commit, or if the process dies, by the next to take the lock. So a reader never
 * finds an unfinished file, and the ledger never disagrees with the files when it is read. */
#pragma once

#include "catalog/catalog.h"

#include <stdatomic.h>

#define LAKE_STATE ".tracemill"

struct lake {
    const char *folder;
    bool sync;
    char *state, *drafts; /* The second is this run's own folder. */
    int lock, alive;
    atomic_uint draft_count;
    struct catalog *ledger; /* Only between lake_begin() and lake_commit() or lake_roll_back(). */
};

/* It is made if it is missing. Whatever this returns, lake_close() must follow. */
bool lake_open(struct lake *lake, const char *folder, bool sync, struct error *error);
void lake_close(struct lake *lake);

/* Waits for other processes. Threads must take turns themselves. */
bool lake_begin(struct lake *lake, struct error *error);
bool lake_commit(struct lake *lake, struct error *error);
void lake_roll_back(struct lake *lake);

/* Paths are within the lake unless they say otherwise, and from the heap. */
char *lake_new_draft(struct lake *lake);
char *lake_file_path(const char *table, const char *folder, int64_t file);

/* The path by which it can be opened. */
char *lake_full_path(const struct lake *lake, const char *path);

/* Both happen at the commit, in the order of the calls. The first may replace a file. */
void lake_move(struct lake *lake, const char *from, const char *to);
void lake_remove(struct lake *lake, const char *path);
