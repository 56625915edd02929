#include "catalog/share_log.h"

#include "base/units.h"
#include "storage/open.h"

enum { NAMED_MAX = 100 };

static const char schema[] =
    "CREATE TABLE IF NOT EXISTS _shard (\n"
    "  listing INTEGER,\n"
    "  shard_count INTEGER,\n"
    "  shard_index INTEGER,\n"
    "  is_finished INTEGER,\n"
    "  input TEXT,     -- the batch's first\n"
    "  listed_at REAL,\n"
    "  PRIMARY KEY (listing, shard_count, shard_index, is_finished, input)\n"
    ") WITHOUT ROWID";

void share_log_add(struct catalog *catalog, struct input_share share, const char *first_input,
                   uint64_t listing, bool is_finished)
{
    catalog_execute(catalog, "%s", schema);
    catalog_run(catalog, "REPLACE INTO _shard VALUES (?, ?, ?, ?, ?, julianday())",
                CELLS(cell_integer((int64_t)listing), cell_integer(share.count),
                      cell_integer(share.index), cell_integer(is_finished),
                      cell_text(first_input)));
}

static void print_shares(struct catalog *catalog, FILE *out, struct cell listing, int64_t count)
{
    int64_t missing = 0;
    for (int64_t index = 0; index < count; index++) {
        if (catalog_run(catalog,
                        "SELECT 1 FROM _shard "
                        "WHERE (listing, shard_count, shard_index, is_finished) = (?, ?, ?, true)",
                        CELLS(listing, cell_integer(count), cell_integer(index))))
            continue;
        if (missing++ < NAMED_MAX)
            fprintf(out, "%s %lld/%lld", missing > 1 ? "," : "", (long long)index,
                    (long long)count);
    }
    if (missing > NAMED_MAX)
        fprintf(out, " and %s more", format_count(missing - NAMED_MAX).text);
}

bool share_log_print_missing(struct catalog *catalog, FILE *out, const char *prefix)
{
    /* Any whole set of shards will do, even if it divides the same files in another way. */
    static const char incomplete[] =
        "SELECT listing, shard_count, input "
        "FROM (SELECT listing, shard_count, input, max(listed_at) FROM _shard GROUP BY input) "
        "WHERE shard_count > 1 AND listing NOT IN (SELECT listing FROM _shard WHERE is_finished "
        "  GROUP BY listing, shard_count HAVING count(DISTINCT shard_index) = shard_count) "
        "GROUP BY listing ORDER BY input";
    enum { LISTING, COUNT, INPUT };
    if (!database_has_table(catalog->db, "_shard"))
        return false;
    bool has_any = false;
    for (sqlite3_stmt *row = catalog_query(catalog, incomplete, NULL, 0);
         catalog_step(catalog, row);) {
        fprintf(out, "%sshards of ", prefix);
        print_printable(out, column_bytes(row, INPUT));
        fputs(" are missing or unfinished:", out);
        print_shares(catalog, out, cell_of_column(row, LISTING), sqlite3_column_int64(row, COUNT));
        fputc('\n', out);
        has_any = true;
    }
    return has_any;
}
