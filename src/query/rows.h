/* Values between statements and the program, where a lack of memory is fatal. */
#pragma once

#include "sql/cell.h"
#include "sql/statement.h"

/* Binds copies of the cells to parameters 1 to `count`. */
void cells_bind(sqlite3_stmt *statement, const struct cell *cells, int count);

/* Fills in a cell for each column, and gives the cells. */
struct cell *cells_of_row(sqlite3_stmt *row, struct cell *cells);

/* The text in pool memory. */
const char *column_copy(sqlite3_stmt *row, int column);
