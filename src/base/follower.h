/* Work that must keep its order, but whose results the coordinator does not need. The coordinator
 * writes notes, and the follower takes them a batch at a time, on any one thread at once.
 *
 * What the follower changes is its own, until follower_catch_up() lends it to the coordinator, who
 * has it up to the next note. A coordinator that catches up often thus does the work itself.
 *
 * Which notes make a batch depends only on the calls, and not on the helpers. The coordinator takes
 * the first batches, so a small job involves no other thread. */
#pragma once

#include "base/helpers.h"
#include "base/macros.h"

enum { FOLLOWER_BATCH_NOTES = 4096, FOLLOWER_FIRST_BATCHES = 4, FOLLOWER_BATCHES_MAX = 8 };

/* Notes can be read this many beyond a batch's end, to prefetch what they point at. */
enum { FOLLOWER_SLACK_NOTES = 48 };

struct follower_spec {
    size_t note_size;
    void (*take)(void *context, const void *notes, size_t count);
    /* Optional: called by the coordinator before the first batch that another thread may take. */
    void (*detach)(void *context);
};

struct follower {
    struct job job;
    const struct follower_spec *spec;
    void *context;
    struct helpers *helpers;
    struct pool_scope *scope;
    char *batches[FOLLOWER_BATCHES_MAX]; /* A ring. */
    size_t ring_size, filled;
    atomic_size_t handed, taken;

    /* The batch being written. It is kept off the cache lines that the other thread uses. */
    char before[CACHE_LINE_BYTES];
    char *first, *next, *end;
    char after[CACHE_LINE_BYTES];
};

/* It lasts as long as the current pool scope, whose memory `take` may also resize and release. */
void follower_init(struct follower *follower, const struct follower_spec *spec, void *context,
                   struct helpers *helpers);

COLD void follower_make_room(struct follower *follower);

/* Room for a note, which the caller fills. */
static inline void *follower_note(struct follower *follower, size_t note_size)
{
    if (UNLIKELY(follower->next == follower->end))
        follower_make_room(follower);
    char *note = follower->next;
    follower->next += note_size;
    PREFETCH_TO_WRITE(note, KIB);
    return note;
}

NOINLINE void follower_take_rest(struct follower *follower);

/* A zeroed follower is. */
static inline bool follower_is_caught_up(const struct follower *follower)
{
    return follower->next == follower->first;
}

/* Returns when all notes are taken. */
static inline void follower_catch_up(struct follower *follower)
{
    if (!follower_is_caught_up(follower))
        follower_take_rest(follower);
}
