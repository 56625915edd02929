/* Linux's graphics core: vertical blanks, the GPU scheduler's jobs, and DMA fences. A ring of jobs
 * and a timeline of fences both finish in order, so each is a queue whose head has the open slice.
 */
#include "model/flows.h"
#include "parser/kernel/families.h"

static const struct track_kind vblank_kind = {
    "drm_vblank", TRACK_OF_SLICES, {{"drm_crtc"}}, .name = "vblank-{0}"};
static const struct track_kind ring_kind = {
    "drm_sched_ring", TRACK_OF_SLICES, {{"name", DIMENSION_TEXT}}, .name = "sched-{0}"};
static const struct track_kind timeline_kind = {
    "drm_fence", TRACK_OF_SLICES, {{"name", DIMENSION_TEXT}, {"context"}}, .name = "fence-{0}-{1}"};

/* Since Linux 6.17 a job is known by its fence, and before that by a number in its ring. */
enum work_type { NUMBERED_JOB, FENCED_JOB, FENCE };

struct work {
    enum work_type type;
    uint64_t context, number;
};

struct queue {
    VEC(struct work) waiting;
    size_t head;
    uint32_t track;
    bool has_track;
    bool sees_emits; /* A timeline's fences start when emitted, if its driver logs that. */
};

struct drm_state {
    struct map rings, timelines; /* struct queue, by name and by context. */
    struct map ring_of_job;      /* Of those that have been run, by job_fence(). */
    struct map submissions;      /* The slice that queued a job, by submission_key(). */
};

IMPORT_STATE(drm_state, struct drm_state)

static uint64_t submission_key(const struct queue *ring, struct work job)
{
    return key_mix(key_mix(key_mix(ring->track, job.type), job.context), job.number);
}

static void put_work_args(struct import *import, struct work work)
{
    if (work.type == FENCED_JOB)
        scratch_put(import, "fence context", ARG_UINT, (int64_t)work.context);
    scratch_put(import, work.type == NUMBERED_JOB ? "gpu sched job" : "fence seqno", ARG_UINT,
                (int64_t)work.number);
}

static void begin_head(struct import *import, int64_t ts, const struct queue *queue)
{
    const struct work work = queue->waiting.items[queue->head];
    struct slice *const slice =
        slice_begin(import, ts, queue->track, NULL_STRING,
                    static_text(import, work.type == FENCE ? "fence" : "job"));
    put_work_args(import, work);
    scratch_add_to(import, slice);

    struct map *const submissions = &drm_state(import)->submissions;
    const uint64_t *const submission = map_find(submissions, submission_key(queue, work));
    if (submission) {
        flow_connect(import, (int64_t)*submission, slice_id(slice));
        map_remove(submissions, submission_key(queue, work));
    }
}

static void queue_push(struct import *import, int64_t ts, struct queue *queue, struct work work)
{
    VEC_PUSH(&queue->waiting, work);
    if (queue->waiting.count == 1)
        begin_head(import, ts, queue);
}

/* The queue must not be empty. `waiting.count` is 0 whenever it is. */
static void queue_pop(struct import *import, int64_t ts, struct queue *queue, size_t count)
{
    slice_end(import, ts, queue->track, NULL_STRING, NULL_STRING);
    queue->head += count;
    const size_t left = queue->waiting.count - queue->head;
    if (left <= queue->head) {
        memmove(queue->waiting.items, queue->waiting.items + queue->head,
                left * sizeof(struct work));
        queue->waiting.count = left;
        queue->head = 0;
    }
    if (left)
        begin_head(import, ts, queue);
}

static struct queue *queue_get(struct import *import, struct map *queues, uint64_t key,
                               const struct track_kind *kind, const struct dimension_values *values)
{
    struct queue *const queue = map_object(queues, key, sizeof *queue);
    if (!queue->has_track)
        *queue = (struct queue){.track = track_get(import, kind, values), .has_track = true};
    return queue;
}

static struct queue *ring_of(struct import *import, const struct ftrace_event *event)
{
    const int64_t name = field_named(import, event, "name");
    return queue_get(import, &drm_state(import)->rings, (uint64_t)name, &ring_kind,
                     DIMENSIONS(name));
}

static bool has_fenced_job(const struct ftrace_event *event)
{
    const uint32_t number = ftrace_number(event);
    return number == FtraceEvent_drm_sched_job_queue || number == FtraceEvent_drm_sched_job_run ||
           number == FtraceEvent_drm_sched_job_done;
}

static struct work job_of(struct import *import, const struct ftrace_event *event)
{
    if (!has_fenced_job(event))
        return (struct work){NUMBERED_JOB, 0, (uint64_t)field_named(import, event, "id")};
    return (struct work){FENCED_JOB, (uint64_t)field_named(import, event, "fence_context"),
                         (uint64_t)field_named(import, event, "fence_seqno")};
}

/* What the events of a job's start and end have in common. */
static uint64_t job_fence(struct import *import, const struct ftrace_event *event)
{
    if (!has_fenced_job(event))
        return (uint64_t)field_named(import, event, "fence");
    const struct work job = job_of(import, event);
    return key_mix(job.context, job.number);
}

static void on_job_queued(struct import *import, const struct ftrace_event *event)
{
    static const struct rule mark = {INSTANT, THREAD_TRACK, .name = TEXT("drm_sched_job_queue")};
    struct slice *const slice = rule_apply(import, event, &mark);
    if (!slice)
        return;
    const int64_t id = slice->id;
    const struct work job = job_of(import, event);
    scratch_put(import, "gpu sched ring", ARG_STRING, field_named(import, event, "name"));
    put_work_args(import, job);
    scratch_add_to(import, slice);
    const uint64_t key = submission_key(ring_of(import, event), job);
    *map_slot(&drm_state(import)->submissions, key) = (uint64_t)id;
}

static void on_job_run(struct import *import, const struct ftrace_event *event)
{
    struct queue *const ring = ring_of(import, event);
    uint64_t *const known = map_slot(&drm_state(import)->ring_of_job, job_fence(import, event));
    if (!*known)
        *known = (uintptr_t)ring;
    queue_push(import, event->ts, ring, job_of(import, event));
}

static void on_job_done(struct import *import, const struct ftrace_event *event)
{
    struct map *const rings = &drm_state(import)->ring_of_job;
    const uint64_t fence = job_fence(import, event);
    struct queue *const ring = map_find_object(rings, fence);
    if (!ring)
        return;
    map_remove(rings, fence);
    queue_pop(import, event->ts, ring, 1);
}

static void on_fence(struct import *import, const struct ftrace_event *event)
{
    const int64_t name = field_named(import, event, "timeline");
    if (name == static_text(import, "unbound")) /* Fence arrays, which keep no order. */
        return;
    const int64_t context = field_named(import, event, "context");
    const struct work fence = {FENCE, 0, (uint64_t)field_named(import, event, "seqno")};
    struct queue *const timeline =
        queue_get(import, &drm_state(import)->timelines, (uint64_t)context, &timeline_kind,
                  DIMENSIONS(name, context));
    const size_t pending = timeline->waiting.count - timeline->head;
    switch (ftrace_number(event)) {
    case FtraceEvent_dma_fence_init:
        if (!timeline->sees_emits)
            queue_push(import, event->ts, timeline, fence);
        break;
    case FtraceEvent_dma_fence_emit:
        if (!timeline->sees_emits && pending)
            queue_pop(import, event->ts, timeline, pending);
        timeline->sees_emits = true;
        queue_push(import, event->ts, timeline, fence);
        break;
    default: /* Signalled. One that is older than the head began before the trace. */
        if (pending && fence.number >= timeline->waiting.items[timeline->head].number)
            queue_pop(import, event->ts, timeline, 1);
    }
}

static const struct rule_arg vblank_args[] = {{"vblank seqno", ARG_UINT, FIELD(seq)}, {NULL}};

const struct ftrace_handler drm_handlers[] = {
    RULES(drm_vblank_event, {INSTANT, &vblank_kind, .on = {FIELD(crtc)}, .name = TEXT("signal"),
                             .args = vblank_args}),
    RULES(drm_vblank_event_delivered, {INSTANT, &vblank_kind, .on = {FIELD(crtc)},
                                       .name = TEXT("deliver"), .args = vblank_args}),
    {FtraceEvent_drm_sched_job, on_job_queued},
    {FtraceEvent_drm_sched_job_queue, on_job_queued},
    {FtraceEvent_drm_run_job, on_job_run},
    {FtraceEvent_drm_sched_job_run, on_job_run},
    {FtraceEvent_drm_sched_process_job, on_job_done},
    {FtraceEvent_drm_sched_job_done, on_job_done},
    {FtraceEvent_dma_fence_init, on_fence},
    {FtraceEvent_dma_fence_emit, on_fence},
    {FtraceEvent_dma_fence_signaled, on_fence},
    RULES(dma_fence_wait_start, {BEGIN, THREAD_TRACK, .name = TEXT("dma_fence_wait"),
                                 .args = ARGS({"fence context", ARG_UINT, FIELD(context)},
                                              {"fence seqno", ARG_UINT, FIELD(seqno)})}),
    RULES(dma_fence_wait_end, {END, THREAD_TRACK}),
    {0},
};
