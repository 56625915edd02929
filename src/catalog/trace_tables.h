/* The catalog's tables that have a `trace_id` column, whichever module made them. */
#pragma once

#include "catalog/catalog.h"

struct name_list trace_tables(struct catalog *catalog);

/* Deletes what was derived from the trace's database. Its tags stay. */
void trace_tables_forget(struct catalog *catalog, const struct name_list *tables, int64_t trace_id);

/* Traces get their ids in the order that they happen to finish. This puts the ids given since the
 * last call in the order of `source`, so they depend neither on -j nor on interruptions. */
void trace_tables_finalize_ids(struct catalog *catalog);
