#include "catalog/trace_tables.h"

struct name_list trace_tables(struct catalog *catalog)
{
    return catalog_list(
        catalog,
        "SELECT t.name FROM main.sqlite_schema AS t WHERE type = 'table' AND EXISTS "
        "(SELECT 1 FROM pragma_table_info(t.name, 'main') AS c WHERE c.name = 'trace_id')");
}

void trace_tables_forget(struct catalog *catalog, const struct name_list *tables, int64_t trace_id)
{
    VEC_FOR_EACH (table, tables)
        if (strcmp(*table, "tag") != 0 && strcmp(*table, "_mended") != 0)
            catalog_execute(catalog, "DELETE FROM main.\"%w\" WHERE trace_id = %lld", *table,
                            (long long)trace_id);
}

/* By way of negative ids, as no two rows may have the same one even for a moment. */
static void renumber(const struct catalog *catalog, const char *table, const char *column)
{
    catalog_execute(catalog,
                    "UPDATE main.\"%w\" SET %s = -(SELECT new FROM renumbering WHERE old = %s) "
                    "WHERE %s IN (SELECT old FROM renumbering);"
                    "UPDATE main.\"%w\" SET %s = -%s WHERE %s < 0",
                    table, column, column, column, table, column, column, column);
}

void trace_tables_finalize_ids(struct catalog *catalog)
{
    if (!catalog_run(catalog, "SELECT (SELECT max(id) FROM trace) > last_final_id FROM _numbering",
                     NULL, 0))
        return;
    catalog_execute(catalog, "CREATE TEMP TABLE renumbering (old INTEGER PRIMARY KEY, new);"
                             "INSERT INTO renumbering "
                             "SELECT id, last_final_id + row_number() OVER (ORDER BY source, id) "
                             "FROM _numbering, trace WHERE id > last_final_id;"
                             "DELETE FROM renumbering WHERE old = new");
    renumber(catalog, "trace", "id");
    struct name_list tables = trace_tables(catalog);
    VEC_FOR_EACH (table, &tables)
        renumber(catalog, *table, "trace_id");
    VEC_FREE(&tables);
    catalog_execute(catalog, "DROP TABLE renumbering;"
                             "UPDATE _numbering SET last_final_id = (SELECT max(id) FROM trace)");
}
