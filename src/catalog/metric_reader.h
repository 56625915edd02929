/* Reads the tables of metric_store.h directly, many times faster than their view does. */
#pragma once

#include "catalog/catalog.h"

struct metric_value {
    const char *name, *subject, *unit; /* NULL comes as "". They last for the one call. */
    double value;
};

typedef void metric_visitor(void *context, const struct metric_value *metric);

/* A reader holds no pool memory between calls. */
struct metric_reader *metric_reader_open(const struct catalog *catalog);
void metric_reader_close(struct metric_reader *reader);

/* Visits a trace's finite numbers. */
void metric_reader_visit(struct metric_reader *reader, int64_t trace_id, metric_visitor *visit,
                         void *context);
