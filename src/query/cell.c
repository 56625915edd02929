#include "query/cell.h"

#include "base/error.h"

#include <math.h>

struct cell cell_real(double value)
{
    return isnan(value) ? CELL_NULL : (struct cell){.type = SQLITE_FLOAT, .real = value};
}

struct cell cell_text(const char *text)
{
    return text ? cell_bytes(bytes_of(text)) : CELL_NULL;
}

struct cell cell_of_column(sqlite3_stmt *statement, int column)
{
    struct cell cell = {.type = sqlite3_column_type(statement, column)};
    if (cell.type == SQLITE_INTEGER) {
        cell.integer = sqlite3_column_int64(statement, column);
    } else if (cell.type == SQLITE_FLOAT) {
        cell.real = sqlite3_column_double(statement, column);
    } else if (cell.type != SQLITE_NULL) {
        const char *data = sqlite3_column_blob(statement, column);
        cell.text = data ? (struct bytes){data, (size_t)sqlite3_column_bytes(statement, column)}
                         : BYTES("");
    }
    return cell;
}

static int bind(sqlite3_stmt *statement, int parameter, const struct cell *cell)
{
    switch (cell->type) {
    case SQLITE_INTEGER:
        return sqlite3_bind_int64(statement, parameter, cell->integer);
    case SQLITE_FLOAT:
        return sqlite3_bind_double(statement, parameter, cell->real);
    case SQLITE_TEXT:
        return sqlite3_bind_text64(statement, parameter, cell->text.data, cell->text.size,
                                   SQLITE_TRANSIENT, SQLITE_UTF8);
    case SQLITE_BLOB:
        return sqlite3_bind_blob64(statement, parameter, cell->text.data, cell->text.size,
                                   SQLITE_TRANSIENT);
    default:
        return sqlite3_bind_null(statement, parameter);
    }
}

void cells_bind(sqlite3_stmt *statement, const struct cell *cells, int count)
{
    for (int i = 0; i < count; i++) {
        int code = bind(statement, i + 1, &cells[i]);
        if (code != SQLITE_OK)
            fatal("cannot pass a value to SQLite: %s", sqlite3_errstr(code));
    }
}
