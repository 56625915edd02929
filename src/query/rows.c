#include "query/rows.h"

#include "base/pool.h"

void cells_bind(sqlite3_stmt *statement, const struct cell *cells, int count)
{
    for (int i = 0; i < count; i++) {
        int code = cell_bind(statement, i + 1, cells[i]);
        if (code != SQLITE_OK)
            fatal("cannot pass a value to SQLite: %s", sqlite3_errstr(code));
    }
}

struct cell *cells_of_row(sqlite3_stmt *row, struct cell *cells)
{
    for (int i = 0, count = sqlite3_column_count(row); i < count; i++)
        cells[i] = cell_of_column(row, i);
    return cells;
}

const char *column_copy(sqlite3_stmt *row, int column)
{
    return pool_copy(column_bytes(row, column)).data;
}
