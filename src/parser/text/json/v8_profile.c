/* V8's CPU profiles, the events of phase P. */
#include "parser/profiles/v8_samples.h"
#include "parser/text/json/event.h"
#include "storage/arg_sets.h"

void json_apply_profile(void *context, const struct event_record *record,
                        const struct shard_view *shard)
{
    struct import *import = context;
    const struct json_event *event = shard_body(shard, record->ref);
    if (!(event->flags & HAS_FLOW_ID) || !event->args) {
        ++*stats_at(import->stats, STAT_tracemill_json_events_skipped, event->phase);
        return;
    }
    struct v8_session_id session = {.id = event->flow_id, .pid = json_pid(import, event, shard)};
    session.tid = json_tid(import, event, shard);
    struct arg_list args = args_new(import->db);
    packed_args_load(import->db, packed_args_at(shard, event->args), &args);
    if (!v8_samples_add(import, &session, &args))
        import_count(import, STAT_json_tokenizer_failure);
    VEC_FREE(&args);
}
