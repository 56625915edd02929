/* The catalog's view `metric(trace_id, name, subject, value, unit)`, and the tables behind it.
 *
 * A real trace has ten thousand values, whose subjects recur in every run but for the numbers in
 * them. So whole values are packed into sheets of JSON, which stock SQLite can unpack:
 *
 *   _metric_text    names, units, and subjects as printf() formats     7: "wait_fence(%s)"
 *   _metric_sheet   kinds: [[name, unit], ...]                         [[1,2],[3,4]]
 *                   lines: [[subject, a value for each kind,
 *                            the format's arguments, last first], ...] [[7,1,5200,142]]
 *   _metric_row     any other row as it is: fractions, which JSON might round, and what users write
 *
 * To change a trace's metrics, stage them, edit the table temp.staged_metric, and store that. */
#pragma once

#include "base/map.h"
#include "catalog/catalog.h"

/* Both the view and its tables are made when the first trace is measured. */
bool metric_store_exists(const struct catalog *catalog, const char *schema);

/* Until it is closed, it needs the pool scope that it was opened in. */
struct metric_writer {
    struct catalog *catalog;
    struct map text_ids; /* By hash. */
};

/* Makes the tables if they are missing. */
struct metric_writer metric_writer_open(struct catalog *catalog);
void metric_writer_close(struct metric_writer *writer);

/* Fills temp.staged_metric(name, subject, value, unit) with a trace's rows in a catalog of any
 * format, attached as `schema`. */
void metric_writer_stage(const struct metric_writer *writer, const char *schema, int64_t trace_id);

/* Replaces the trace's rows with the staged ones. */
void metric_writer_store(struct metric_writer *writer, int64_t trace_id);

/* Turns format 1's plain table `metric` into the view. */
void metric_store_migrate(struct catalog *catalog);

/* Packs what has been written through the view. */
void metric_store_pack(struct catalog *catalog);
