#include "query/statement.h"

#include "base/pool.h"

bool fail_statement(struct error *error, sqlite3_stmt *statement)
{
    return fail(error, "%s", sqlite3_errmsg(sqlite3_db_handle(statement)));
}

const char *column_copy(sqlite3_stmt *row, int column)
{
    return pool_copy(column_bytes(row, column)).data;
}
