/* One file or archive member, from when the scheduler takes it up until it is in the catalog. */
#pragma once

#include "base/vec.h"
#include "batch/inputs/inputs.h"
#include "batch/worker/messages.pb-c.h"

/* A file on disk or a stream, shared by its own task and those of its members. */
struct origin {
    char *file;
    int64_t stamp;
    bool is_unpacked; /* It is an archive, and all of its members have been handed out. */
    bool is_stream;
    size_t tasks;
    VEC(char *) doubted; /* The sources of the corrupt archives in it, itself included. */
};

struct task {
    struct origin *origin;
    char *source;
    char *spool;  /* A member's content. NULL for a file. */
    char *damage; /* What went wrong while a member was unpacked, or NULL. */
    unsigned depth;
    int64_t size, modified_ms;
    int64_t weight;         /* The bytes of its origin that it stands for. */
    int64_t archive_offset; /* Up to here, an archive's weight has passed to its members. */
    char *content_hash;     /* NULL until it is known. */
    bool is_retry;
    double began;
};

struct task *task_of_file(const struct input *input);
struct task *task_of_member(struct task *archive, const Batch__Member *member);

/* Whether it is the reading of a stream, and not of one of its members. */
static inline bool task_is_stream(const struct task *task)
{
    return task->origin->is_stream && task->depth == 0;
}

/* Also removes its spool file. */
void task_free(struct task *task);
