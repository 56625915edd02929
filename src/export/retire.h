/* Takes pieces out of the lake's files, or moves them to another label. A file that also holds
 * others is written anew from itself, as their databases may be gone. So is each file of a table
 * that has grown, with NULL in the new columns. */
#pragma once

#include "export/run.h"

struct departure {
    int64_t file, trace_id;
    const char *folder; /* Where it goes, or NULL to drop it. */
};

struct departures {
    struct departure *items;
    size_t count, capacity;
};

/* Within a transaction of the lake. A dropped piece is left in the ledger as owed. */
bool retire(struct export_run *run, struct departures *departures, struct error *error);
