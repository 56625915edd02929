#include "query/statement.h"

#include "base/alloc.h"
#include "base/pool.h"

#include <stdlib.h>

bool open_database_file(const char *path, sqlite3 **db, int flags)
{
    char *plain_path = xasprintf("%s%s", path[0] == '/' ? "" : "./", path);
    bool is_open = sqlite3_open_v2(plain_path, db, flags, NULL) == SQLITE_OK;
    free(plain_path);
    return is_open;
}

bool fail_statement(struct error *error, sqlite3_stmt *statement)
{
    return fail(error, "%s", sqlite3_errmsg(sqlite3_db_handle(statement)));
}

const char *column_copy(sqlite3_stmt *row, int column)
{
    return pool_copy(column_bytes(row, column)).data;
}
