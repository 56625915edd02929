/* What the steps of one export share. What one trace has in one table is a piece: the unit that is
 * exported, found to be stale, and replaced. */
#pragma once

#include "batch/budget.h"
#include "export/export.h"
#include "export/lake.h"
#include "export/source.h"
#include "export/tables.h"

struct export_run {
    const struct export_options *options;
    struct export_summary *summary;
    struct budget budget;
    struct export_tables tables;
    struct source source;
    struct lake lake;
};

/* It changes whenever the piece's rows may have. */
static inline int64_t piece_stamp(const struct export_trace *trace,
                                  const struct export_table *table)
{
    return trace->stamps[table->origin] ^ table->fingerprint;
}

/* The folder of its files, within the table's. */
static inline const char *piece_folder(const struct export_trace *trace,
                                       const struct export_table *table)
{
    return table->origin == FROM_DATABASE ? trace->folder : "";
}
