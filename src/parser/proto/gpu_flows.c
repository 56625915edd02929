#include "parser/proto/gpu_flows.h"

#include "generated/wire/graphics.h"
#include "generated/wire/track_event.h"
#include "model/flows.h"
#include "wire/fields.h"

/* Slices that share one id are linked each to each. This keeps the total linear in the trace. */
enum { FLOWS_ALLOWED_PER_MENTION = 64 };

typedef VEC(int64_t) slice_list;

/* The slices that have mentioned one event id. */
struct gpu_event {
    slice_list stages, waiting_stages;
    int64_t submitter, waiter; /* The latest of each on a CPU, or NULL_CELL. */
};

struct gpu_flows {
    struct map events;
    size_t allowance;
};

IMPORT_STATE(gpu_flows, struct gpu_flows)

static struct gpu_event *mention(struct import *import, uint64_t event_id)
{
    struct gpu_flows *state = gpu_flows(import);
    state->allowance += FLOWS_ALLOWED_PER_MENTION;
    struct gpu_event *event = map_find_object(&state->events, event_id);
    if (!event) {
        event = map_object(&state->events, event_id, sizeof *event);
        event->submitter = event->waiter = NULL_CELL;
    }
    return event;
}

enum direction { FROM_SLICE, TO_SLICE };

static void connect_all(struct import *import, int64_t slice, enum direction direction,
                        const slice_list *others)
{
    struct gpu_flows *state = gpu_flows(import);
    size_t count = MIN(others->count, state->allowance);
    state->allowance -= count;
    stats_add(import->stats, STAT_tracemill_gpu_flows_dropped, (int64_t)(others->count - count));
    for (size_t i = others->count - count; i < others->count; i++)
        flow_connect(import, direction == FROM_SLICE ? slice : others->items[i],
                     direction == FROM_SLICE ? others->items[i] : slice);
}

void gpu_flows_add_stage(struct import *import, int64_t slice, uint64_t event_id,
                         struct bytes event)
{
    struct gpu_event *own = mention(import, event_id);
    VEC_PUSH(&own->stages, slice);
    flow_connect(import, own->submitter, slice);
    flow_connect(import, slice, own->waiter);
    connect_all(import, slice, FROM_SLICE, &own->waiting_stages);
    FOR_EACH_NUMBER (id, event, GpuRenderStageEvent_event_wait_ids) {
        struct gpu_event *other = mention(import, id);
        connect_all(import, slice, TO_SLICE, &other->stages);
        VEC_PUSH(&other->waiting_stages, slice);
    }
}

void gpu_flows_add_correlation(struct import *import, int64_t slice, struct bytes correlation)
{
    FOR_EACH_NUMBER (id, correlation, GpuCorrelation_render_stage_submission_event_ids) {
        struct gpu_event *event = mention(import, id);
        event->submitter = slice;
        connect_all(import, slice, FROM_SLICE, &event->stages);
    }
    FOR_EACH_NUMBER (id, correlation, GpuCorrelation_render_stage_wait_event_ids) {
        struct gpu_event *event = mention(import, id);
        event->waiter = slice;
        connect_all(import, slice, TO_SLICE, &event->stages);
    }
}
