#include "parser/track_event/tasks.h"

#include "generated/wire/track_event.h"
#include "parser/track_event/decode.h"
#include "parser/track_event/event.h"

/* A task takes whole generations, as deltas restart only there, until it has this much. */
#define TASK_BYTES (4 * MIB)

IMPORT_STATE(event_plan, struct event_plan)

static void add_generation(struct import *import, struct span_range spans, size_t bytes)
{
    if (!import->tasks.count || VEC_LAST(&import->tasks)->decode != decode_events ||
        VEC_LAST(&import->tasks)->bytes >= TASK_BYTES) {
        struct event_task *task = pool_alloc(sizeof *task);
        task->plan = event_plan(import);
        import_add_task(import, (struct task){decode_events, task, 0, spans.first->first_ordinal});
    }
    struct task *last = VEC_LAST(&import->tasks);
    VEC_PUSH(&((struct event_task *)last->argument)->ranges, spans);
    last->bytes += bytes;
}

static void add_tasks(struct import *import)
{
    for (size_t i = 0; i < proto_sequence_count(import); i++) {
        const struct sequence *sequence = proto_sequence_at(import, i);
        const struct packet_span *first = sequence->spans.items;
        size_t bytes = 0;
        VEC_FOR_EACH (span, &sequence->spans) {
            bytes += span->packets.size;
            if (span == VEC_LAST(&sequence->spans) ||
                span[1].state->generation != span->state->generation) {
                add_generation(import, (struct span_range){first, span + 1}, bytes);
                first = span + 1;
                bytes = 0;
            }
        }
    }
}

void track_events_begin(struct import *import)
{
    *event_plan(import) = (struct event_plan){
        .lane = sorter_add_lane(import->sorter, (struct lane_spec){event_apply, import, TIES_BY_TAG,
                                                                   .foresee = event_foresee}),
        .tracks = declared_tracks(import),
        .threads = sequence_threads(import),
        .translations = value_translations(import),
    };
    import_on(import, HOOK_SCANNED, add_tasks);
}

bool track_event_has_own_time(struct bytes event)
{
    return proto_find(event, TrackEvent_timestamp_delta_us).number ||
           proto_find(event, TrackEvent_timestamp_absolute_us).value;
}
