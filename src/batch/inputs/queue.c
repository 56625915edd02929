#include "batch/inputs/queue.h"

#include "base/alloc.h"
#include "query/rows.h"

#include <stdlib.h>

static void check(const struct queue *queue, int code, int expected)
{
    if (code != expected)
        fatal("cannot keep the list of inputs in a temporary file: %s", sqlite3_errmsg(queue->db));
}

struct queue *queue_open(void)
{
    static const char create[] = "PRAGMA journal_mode = OFF; BEGIN; CREATE TABLE input "
                                 "(size, file, modified_ms, stamp, problem, is_stream, "
                                 "PRIMARY KEY (file)) WITHOUT ROWID";
    static const char add[] = "INSERT OR IGNORE INTO input VALUES (?, ?, ?, ?, ?, ?)";
    static const char take[] = "SELECT * FROM input ORDER BY is_stream DESC, size DESC, file";
    struct queue *queue = xcalloc(1, sizeof *queue);
    check(queue, sqlite3_open("", &queue->db), SQLITE_OK);
    check(queue, sqlite3_exec(queue->db, create, NULL, NULL, NULL), SQLITE_OK);
    check(queue, sqlite3_prepare_v2(queue->db, add, -1, &queue->add, NULL), SQLITE_OK);
    check(queue, sqlite3_prepare_v2(queue->db, take, -1, &queue->take, NULL), SQLITE_OK);
    return queue;
}

void queue_close(struct queue *queue)
{
    sqlite3_finalize(queue->add);
    sqlite3_finalize(queue->take);
    sqlite3_close(queue->db);
    free(queue);
}

void queue_add(struct queue *queue, const struct input *input)
{
    cells_bind(queue->add, CELLS(cell_integer(input->size), cell_text(input->file),
                                 cell_integer(input->modified_ms), cell_integer(input->stamp),
                                 cell_text(input->problem), cell_integer(input->is_stream)));
    check(queue, sqlite3_step(queue->add), SQLITE_DONE);
    sqlite3_reset(queue->add);
    if (sqlite3_changes(queue->db)) {
        queue->files++;
        queue->bytes += input->size;
        queue->has_stream |= input->is_stream;
    }
}

struct input queue_take(struct queue *queue)
{
    sqlite3_stmt *row = queue->take;
    check(queue, sqlite3_step(row), SQLITE_ROW);
    queue->taken++;
    return (struct input){.size = sqlite3_column_int64(row, 0),
                          .file = column_text(row, 1),
                          .modified_ms = sqlite3_column_int64(row, 2),
                          .stamp = sqlite3_column_int64(row, 3),
                          .problem = column_text(row, 4),
                          .is_stream = sqlite3_column_int(row, 5)};
}
