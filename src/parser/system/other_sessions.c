/* The other recordings that ran at the same time, each as a track of its states. */
#include "model/states.h"
#include "model/tracks.h"
#include "parser/system/system.h"
#include "storage/arg_sets.h"

#include <inttypes.h>

enum { SESSION_DISABLED = 1, SESSION_CLONED = 5 };

static const char *const state_names[] = {[SESSION_DISABLED] = "DISABLED",
                                          "CONFIGURED",
                                          "STARTED",
                                          "DISABLING_WAITING_STOP_ACKS",
                                          [SESSION_CLONED] = "CLONED_READ_ONLY"};

static const struct track_kind session_kind = {
    "concurrent_tracing_sessions", TRACK_OF_STATES, {{"session_id"}}};

/* A clone has the name of its original, and is first seen in the state that says so. */
static string_id track_name(struct database *db, const ConcurrentSessionEvent *event)
{
    struct buffer name = {0};
    if (event->session_name.len)
        buffer_append(&name, FIELD_TEXT(event, session_name));
    else
        buffer_printf(&name, "Session %" PRIu64, event->session_id);
    if (event->state == SESSION_CLONED)
        buffer_append(&name, BYTES(" (clone)"));
    string_id id = intern(db, buffer_bytes(&name));
    VEC_FREE(&name);
    return id;
}

static void set_state(struct import *import, int64_t ts, const ConcurrentSessionEvent *event)
{
    struct database *db = import->db;
    uint32_t track = track_get_named(import, &session_kind, DIMENSIONS((int64_t)event->session_id),
                                     track_name(db, event));
    struct arg_list args = args_new(db);
    args_add(&args, "consumer_uid", ARG_INT, event->consumer_uid);
    args_add(&args, "num_data_sources", ARG_INT, event->num_data_sources);
    state_update(import, ts, track, NULL_STRING, intern_c(db, state_names[event->state]), &args);
    if (event->state == SESSION_DISABLED)
        state_update(import, ts, track, NULL_STRING, NULL_STRING, NULL);
    VEC_FREE(&args);
}

void other_session_apply(struct import *import, const struct packet *packet)
{
    ConcurrentSessionEvent *event =
        PACKET_UNPACK(import, packet->payload, concurrent_session_event);
    if (!event)
        return;
    if (event->state && event->state < COUNT_OF(state_names))
        set_state(import, packet->ts, event);
    else
        import_count(import, STAT_concurrent_session_event_unknown_state);
    PACKET_FREE(event);
}
