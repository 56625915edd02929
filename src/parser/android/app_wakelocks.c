/* The wakelocks that apps hold, as a slice from each acquisition to its release. */
#include "generated/wire/android.h"
#include "generated/wire/packet.h"
#include "model/slices.h"
#include "model/track_sets.h"
#include "parser/android/android.h"

static const struct track_kind wakelock_kind = {"app_wakelock_events", TRACK_OF_SLICES,
                                                .name = "app_wakelock_events"};

static const struct field_arg owner_args[] = {
    {AppWakelockInfo_owner_pid, ARG_INT, "owner_pid"},
    {AppWakelockInfo_owner_uid, ARG_INT, "owner_uid"},
    {AppWakelockInfo_work_uid, ARG_INT, "work_uid"},
    {0},
};

/* An AppWakelockInfo, read once for all the changes that refer to it. */
struct wakelock {
    bool is_read;
    string_id tag;
    uint64_t cookie;
    struct arg_list args;
};

IMPORT_STATE(wakelocks_by_address, struct map)

static const struct wakelock *wakelock_of(struct import *import, struct bytes message)
{
    struct wakelock *wakelock =
        map_object(wakelocks_by_address(import), (uintptr_t)message.data, sizeof *wakelock);
    if (wakelock->is_read)
        return wakelock;
    const struct field_set info = fields_of(message);
    wakelock->is_read = true;
    wakelock->tag = intern(import->db, fields_bytes(&info, AppWakelockInfo_tag));
    wakelock->args = args_new(import->db);
    args_add(&wakelock->args, "flags", ARG_INT,
             (int32_t)fields_number(&info, AppWakelockInfo_flags));
    args_add_fields(&wakelock->args, &info, owner_args);

    /* A release has no id: it is paired with the acquisition that says all the same. */
    wakelock->cookie = wakelock->tag;
    for (size_t field = AppWakelockInfo_flags; field <= AppWakelockInfo_work_uid; field++)
        wakelock->cookie = key_mix(wakelock->cookie, fields_number(&info, field));
    return wakelock;
}

/* `extra` says whether it is an acquisition. */
static void apply_change(struct import *import, const struct packet *change)
{
    const struct wakelock *wakelock = wakelock_of(import, change->payload);
    struct track_set *tracks = track_set_get(import, &wakelock_kind, NO_DIMENSIONS);
    if (!change->extra) {
        slice_end(import, change->ts, track_set_end(import, tracks, (int64_t)wakelock->cookie),
                  NULL_STRING, NULL_STRING);
        return;
    }
    uint32_t track = track_set_begin(import, tracks, (int64_t)wakelock->cookie);
    struct arg_list args = wakelock->args; /* Only this copy's count is reset. */
    slice_add_args(import, slice_begin(import, change->ts, track, NULL_STRING, wakelock->tag),
                   &args);
}

void app_wakelocks_scan(struct import *import, const struct packet *packet)
{
    AppWakelockBundle *bundle = PACKET_UNPACK(import, packet->payload, app_wakelock_bundle);
    if (!bundle) {
        import_count(import, STAT_app_wakelock_parse_error);
        return;
    }
    for (size_t i = 0; i < MIN(bundle->n_intern_id, bundle->n_encoded_ts); i++) {
        struct bytes info = interned_or_counted(
            import, packet->state, InternedData_app_wakelock_info, bundle->intern_id[i]);
        /* The delay after the packet, then a bit for "acquired". */
        uint64_t encoded = bundle->encoded_ts[i];
        if (info.data)
            packet_schedule_part(import, packet, time_add(packet->ts, (int64_t)(encoded >> 1)),
                                 info, encoded & 1, apply_change);
        else
            import_count(import, STAT_app_wakelock_unknown_id);
    }
    PACKET_FREE(bundle);
}
