#include "core/fixtures.h"

#include "base/hash.h"

#include <sqlite3.h>

void write_synthetic(const char *path, struct synthetic trace)
{
    FILE *file = fopen(path, "wb");
    cr_assert(file && synthetic_write(trace, file));
    fclose(file);
}

static int hash_row(void *context, int count, char **values, char **names)
{
    (void)names;
    uint64_t *hash = context;
    for (int i = 0; i < count; i++)
        *hash = hash_bytes(bytes_of(values[i] ? values[i] : "\x01"), *hash);
    return 0;
}

uint64_t database_digest(const char *path)
{
    const char *selects = query(
        path, "SELECT 'SELECT * FROM ' || name || ';' FROM sqlite_master WHERE type = 'table'");
    sqlite3 *db = NULL;
    uint64_t hash = 0;
    cr_assert_eq(sqlite3_open(path, &db), SQLITE_OK);
    cr_assert_eq(sqlite3_exec(db, selects, hash_row, &hash, NULL), SQLITE_OK, "%s",
                 sqlite3_errmsg(db));
    sqlite3_close(db);
    return hash;
}

int64_t query_number(const char *database, const char *sql)
{
    return strtoll(query(database, "%s", sql), NULL, 10);
}

const char *folder_listing(void)
{
    return run_ok("LC_ALL=C ls -A | paste -sd' ' | tr -d '\\n'");
}
