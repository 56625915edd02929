/* The tables that can be exported. Their schemas come from this program's own declarations and
 * never from a database, so every file of a table has the same. */
#pragma once

#include "export/export.h"
#include "parquet/rows.h"

/* Where a table's rows are: in each trace's database, or in one of three tables of the catalog. */
enum origin { FROM_DATABASE, FROM_METRIC, FROM_TAG, FROM_TRACE, ORIGINS };

struct export_table {
    const char *name;
    enum origin origin;
    const char *module; /* That defines it, or NULL. */
    const char *alias;  /* Another name for the same rows, or NULL. */
    int64_t fingerprint;

    /* The first is trace_id. A table that only the lake knows has none, and cannot be exported. */
    VEC(struct parquet_field) fields;
    VEC(const char *) column_names; /* In SQL, for each other field. */

    bool is_asked;
    bool is_large;  /* It can have millions of rows. */
    int64_t id;     /* In the lake, or 0 if it is not there. */
    bool has_grown; /* Its files in the lake lack some of its columns. */
};

/* In pool memory. Those of the catalog are first, and of them `trace` is last. */
struct export_tables {
    struct export_table *items;
    size_t count, capacity;
};

bool export_tables_list(struct export_tables *tables, const struct export_options *options,
                        struct error *error);
struct export_table *export_tables_find(const struct export_tables *tables, struct bytes name);

static inline struct parquet_schema export_table_schema(const struct export_table *table)
{
    return (struct parquet_schema){table->fields.items, table->fields.count};
}

/* "trace_id BIGINT, name VARCHAR", in pool memory. */
const char *export_table_columns(const struct export_table *table);

/* The first of such a list that the table does not have, with that type. Absent if it has all. */
struct bytes export_table_lacks(const struct export_table *table, struct bytes columns);
