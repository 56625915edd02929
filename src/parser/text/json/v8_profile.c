/* Events that hold samples: V8's CPU profiles, and the single samples of the format's own. */
#include "model/threads.h"
#include "parser/text/json/event.h"
#include "parser/text/json/samples.h"
#include "parser/v8_samples.h"
#include "storage/arg_sets.h"

IMPORT_STATE(whole_profile_count, uint64_t)

static void add_samples(struct import *import, int64_t ts, const struct v8_session_id *session,
                        const struct packed_args *packed)
{
    struct arg_list args = args_new(import->db);
    packed_args_load(import->db, packed, &args);
    if (!v8_samples_add(import, session, &args)) {
        import_count(import, STAT_json_tokenizer_failure);
        tally_skip_late(import, SKIPPED_PROFILE, ts);
    }
    VEC_FREE(&args);
}

void json_apply_profile(void *context, const struct event_record *record,
                        const struct event_store_view *store)
{
    struct import *import = context;
    const struct json_event *event = event_store_body(store, record->ref);
    struct v8_session_id session = {.pid = json_pid(import, event, store)};
    session.tid = json_tid(import, event, store);
    if (event->flags & HAS_FRAME_ID) {
        thread_get_in_process(import, session.tid, session.pid);
        json_add_sample(import, record->ts, session.tid, packed_text_bytes(store, event->frame_id));
    } else if (event->flags & HAS_FLOW_ID && event->args) {
        session.id = event->flow_id;
        add_samples(import, record->ts, &session, packed_args_at(store, event->args));
    } else {
        ++*stats_at(import->stats, STAT_tracemill_json_events_skipped, event->phase);
    }
}

void json_add_whole_profile(struct import *import, int64_t ts, int64_t pid, int64_t tid,
                            const struct packed_args *packed)
{
    /* It has no id. V8's own count upwards. */
    add_samples(import, ts, &(struct v8_session_id){--*whole_profile_count(import), pid, tid},
                packed);
}
