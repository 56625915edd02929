/* A Parquet file on its way into the lake. Several threads may add row groups to it. It is open
 * only while they do, as an export has very many. */
#pragma once

#include "export/lake.h"
#include "parquet/writer.h"

#include <pthread.h>

struct draft {
    struct lake *lake;
    struct parquet_writer writer;
    char *path; /* NULL until it has rows. */
    int failure;
    pthread_mutex_t lock;
};

void draft_begin(struct draft *draft, struct lake *lake, struct parquet_schema schema);

/* Writes the rows, if there are any, and clears them. A failure shows when it is finished. */
void draft_add(struct draft *draft, struct parquet_rows *rows, struct parquet_group *group);
bool draft_finish(struct draft *draft, struct error *error);

/* Enters a finished one in the ledger, to be moved into place at the commit. Gives its id. */
int64_t draft_submit(const struct draft *draft, int64_t table_id, const char *table,
                     const char *folder);

/* The file stays until the lake is closed, unless it is discarded first. */
void draft_discard(const struct draft *draft);
void draft_free(struct draft *draft);
