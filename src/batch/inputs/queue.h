/* The files that a batch has yet to do, largest first, but after a stream, whose sender would not
 * wait. They wait in a temporary database, so memory does not grow with their number. Everything is
 * added before anything is taken. */
#pragma once

#include "batch/inputs/inputs.h"

#include <sqlite3.h>

struct queue {
    sqlite3 *db;
    sqlite3_stmt *add, *take;
    int64_t files, bytes; /* Of all that was added. */
    bool has_stream;
    int64_t taken;
};

struct queue *queue_open(void);
void queue_close(struct queue *queue);

/* A file that is added twice is there once. */
void queue_add(struct queue *queue, const struct input *input);

static inline bool queue_is_empty(const struct queue *queue)
{
    return queue->taken == queue->files;
}

/* Its text lasts until the next call. */
struct input queue_take(struct queue *queue);
