/* Finished database files, as libsqlite3 sees them. */
#pragma once

#include "base/error.h"

#include <sqlite3.h>
#include <stddef.h>

#define DATABASE_MAGIC "SQLite format 3"
#define DATABASE_APPLICATION_ID 0x546d6c44 /* "TmlD" */
#define DATABASE_FORMAT_VERSION 1

/* For main(): lets SQLite work on a file system that has no locks. That is safe, as a database is
 * replaced and never changed, and the writer of a catalog insists on a lock of its own. */
void database_allow_missing_locks(void);

/* Whether it starts as any SQLite file does. */
bool file_is_database(int fd);

/* sqlite3_open_v2() of a file by any name, even ":memory:" or "file:x". */
bool database_open_file(const char *path, sqlite3 **db, int flags);

/* NULL, with an error that names the file, unless it is a trace database of a known version. */
sqlite3 *database_open_readonly(const char *path, struct error *error);

static inline bool database_has_table(sqlite3 *db, const char *table)
{
    return sqlite3_table_column_metadata(db, "main", table, NULL, NULL, NULL, NULL, NULL, NULL) ==
           SQLITE_OK;
}

/* Before a database is replaced: SQLite would replay the old one's journal onto the new one. */
bool database_remove_journals(const char *destination, struct error *error);
