#include "base/follower.h"

#include "base/invariant.h"
#include "base/pool.h"

static void take(const struct follower *follower, const char *notes, size_t count)
{
    struct pool_scope *own = pool_switch(follower->scope);
    follower->spec->take(follower->context, notes, count);
    pool_switch(own);
}

static void take_handed(struct job *job, unsigned thread)
{
    (void)thread;
    struct follower *follower = (struct follower *)job;
    for (size_t at = follower->taken; at < follower->handed; follower->taken = ++at)
        take(follower, follower->batches[at % follower->ring_size], FOLLOWER_BATCH_NOTES);
}

void follower_init(struct follower *follower, const struct follower_spec *spec, void *context,
                   struct helpers *helpers)
{
    *follower = (struct follower){.job = {take_handed, JOB_ROWS, .is_done = true},
                                  .spec = spec,
                                  .context = context,
                                  .helpers = helpers,
                                  .scope = pool_branch(),
                                  .ring_size = 1};
}

/* Its job may have ended just before the last batch was handed over. */
static void keep_going(struct follower *follower)
{
    if (job_is_done(&follower->job) && follower->taken < follower->handed)
        helpers_submit(follower->helpers, &follower->job);
}

static void wait_down_to(struct follower *follower, size_t batches_out)
{
    for (keep_going(follower); follower->handed - follower->taken > batches_out;
         keep_going(follower))
        helpers_wait(follower->helpers, &follower->job);
}

static void detach(struct follower *follower)
{
    if (follower->spec->detach)
        follower->spec->detach(follower->context);
    if (follower->helpers->count)
        follower->ring_size = FOLLOWER_BATCHES_MAX;
}

static void close_batch(struct follower *follower)
{
    if (follower->filled == FOLLOWER_FIRST_BATCHES)
        detach(follower);
    if (follower->filled++ < FOLLOWER_FIRST_BATCHES) {
        take(follower, follower->first, FOLLOWER_BATCH_NOTES);
    } else {
        follower->handed++;
        wait_down_to(follower, follower->ring_size - 1);
    }
}

void follower_make_room(struct follower *follower)
{
    INVARIANT(!helpers_are_in_job());
    if (follower->first)
        close_batch(follower);
    const size_t note_size = follower->spec->note_size;
    char **batch = &follower->batches[follower->handed % follower->ring_size];
    if (!*batch)
        *batch = pool_alloc_buffer((FOLLOWER_BATCH_NOTES + FOLLOWER_SLACK_NOTES) * note_size);
    follower->first = follower->next = *batch;
    follower->end = *batch + FOLLOWER_BATCH_NOTES * note_size;
}

void follower_take_rest(struct follower *follower)
{
    INVARIANT(!helpers_are_in_job());
    wait_down_to(follower, 0);
    helpers_wait(follower->helpers, &follower->job);
    const size_t count = (size_t)(follower->next - follower->first) / follower->spec->note_size;
    follower->next = follower->first;
    take(follower, follower->first, count);
}
