#include "batch/task.h"

#include "base/alloc.h"
#include "base/units.h"
#include "unpack/unpack.h"

#include <unistd.h>

struct task *task_of_file(const struct input *input)
{
    struct origin *origin = xmalloc(sizeof *origin);
    *origin = (struct origin){.file = xstrdup(input->file),
                              .stamp = input->stamp,
                              .is_stream = input->is_stream,
                              .tasks = 1};
    struct task *task = xmalloc(sizeof *task);
    *task = (struct task){.origin = origin,
                          .source = xstrdup(input->file),
                          .size = input->size,
                          .modified_ms = input->modified_ms,
                          .weight = input->size,
                          .began = monotonic_seconds()};
    return task;
}

struct task *task_of_member(struct task *archive, const Batch__Member *member)
{
    int64_t weight = MIN(MAX(member->archive_offset - archive->archive_offset, 0), archive->weight);
    archive->archive_offset += weight;
    archive->weight -= weight;
    archive->origin->tasks++;
    struct task *task = xmalloc(sizeof *task);
    *task = (struct task){.origin = archive->origin,
                          .source = xasprintf("%s/%s", archive->source, member->name),
                          .spool = member->spool ? xstrdup(member->spool) : NULL,
                          .damage = member->state == MEMBER_CUT ? xstrdup(member->error) : NULL,
                          .depth = archive->depth + 1,
                          .size = member->size,
                          .modified_ms =
                              member->modified_ms > 0 ? member->modified_ms : archive->modified_ms,
                          .weight = weight,
                          .began = monotonic_seconds()};
    return task;
}

void task_free(struct task *task)
{
    if (task->spool)
        unlink(task->spool);
    if (--task->origin->tasks == 0) {
        VEC_FOR_EACH (source, &task->origin->doubted)
            free(*source);
        VEC_FREE(&task->origin->doubted);
        free(task->origin->file);
        free(task->origin);
    }
    free(task->source);
    free(task->spool);
    free(task->damage);
    free(task->content_hash);
    free(task);
}
