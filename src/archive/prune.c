#include "archive/prune.h"

#include "catalog/metric_store.h"
#include "catalog/store.h"

bool archive_prune(const char *folder, double days, bool is_dry_run, struct prune_summary *summary,
                   struct error *error)
{
    *summary = (struct prune_summary){0};
    struct catalog *catalog = is_dry_run ? catalog_open(folder, CATALOG_READ, error)
                                         : store_open(folder, CATALOG_WRITE, error);
    if (!catalog)
        return false;
    bool is_removed = true;
    /* Files go first, which also makes room for the journal on a full disk. If we are killed
     * before the rows follow, the next prune finishes the job. */
    VEC(int64_t) pruned = {0};
    for (sqlite3_stmt *row = catalog_query(catalog,
                                           "SELECT id, path, database_bytes FROM trace "
                                           "WHERE path NOT NULL "
                                           "AND julianday(recorded_at) < julianday('now') - ?",
                                           CELLS(cell_real(days)));
         catalog_step(catalog, row);) {
        const char *path = column_text(row, 1);
        if (!is_dry_run && !store_remove(catalog, path)) {
            is_removed = fail_errno(error, "cannot remove %s/%s", folder, path);
            continue;
        }
        summary->databases++;
        summary->bytes += sqlite3_column_int64(row, 2);
        if (!is_dry_run)
            VEC_PUSH(&pruned, sqlite3_column_int64(row, 0));
    }
    if (is_dry_run) {
        catalog_close(catalog);
        return true;
    }
    catalog_execute(catalog, "BEGIN IMMEDIATE");
    VEC_FOR_EACH (id, &pruned)
        catalog_run(catalog, "UPDATE trace SET path = NULL, pruned = 1 WHERE id = ?",
                    CELLS(cell_integer(*id)));
    VEC_FREE(&pruned);
    if (metric_store_exists(catalog, "main"))
        metric_store_pack(catalog);
    catalog_execute(catalog, "COMMIT");
    catalog_shrink(catalog);
    store_close(catalog, true, true);
    return is_removed;
}
