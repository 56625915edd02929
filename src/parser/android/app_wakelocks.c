/* The wakelocks that apps hold, as a slice from each acquisition to its release. */
#include "generated/wire/packet.h"
#include "parser/android/android.h"
#include "parser/model/slices.h"
#include "parser/model/track_sets.h"

static const struct track_kind wakelock_kind = {"app_wakelock_events", TRACK_OF_SLICES, .name = "app_wakelock_events"};

/* A release has no id: it is paired with the acquisition that says all the same. */
static int64_t cookie_of(string_id tag, const AppWakelockInfo *info)
{
    const int32_t parts[] = {info->flags, info->owner_pid, info->owner_uid, info->work_uid};
    uint64_t cookie = tag;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        cookie = key_mix(cookie, (uint32_t)parts[i]);
    return (int64_t)cookie;
}

static void describe(struct import *import, struct slice *slice, const AppWakelockInfo *info)
{
    struct arg_list args = args_new(import->db);
    args_add(&args, "flags", ARG_INT, info->flags);
    if (info->has_owner_pid)
        args_add(&args, "owner_pid", ARG_INT, info->owner_pid);
    if (info->has_owner_uid)
        args_add(&args, "owner_uid", ARG_INT, info->owner_uid);
    if (info->has_work_uid)
        args_add(&args, "work_uid", ARG_INT, info->work_uid);
    slice_add_args(import, slice, &args);
    VEC_FREE(&args);
}

/* `extra` says whether it is an acquisition. */
static void apply_change(struct import *import, const struct packet *change)
{
    AppWakelockInfo *info = PACKET_UNPACK(import, change->payload, app_wakelock_info);
    if (!info)
        return;
    struct track_set *tracks = track_set_get(import, &wakelock_kind, NO_DIMENSIONS);
    string_id tag = FIELD_STRING(import->db, info, tag);
    int64_t cookie = cookie_of(tag, info);
    if (change->extra)
        describe(import, slice_begin(import, change->ts, track_set_begin(import, tracks, cookie), NULL_STRING, tag), info);
    else
        slice_end(import, change->ts, track_set_end(import, tracks, cookie), NULL_STRING, NULL_STRING);
    PACKET_FREE(info);
}

void app_wakelocks_scan(struct import *import, const struct packet *packet)
{
    AppWakelockBundle *bundle = PACKET_UNPACK(import, packet->payload, app_wakelock_bundle);
    if (!bundle) {
        import_count(import, STAT_app_wakelock_parse_error);
        return;
    }
    for (size_t i = 0; i < MIN(bundle->n_intern_id, bundle->n_encoded_ts); i++) {
        struct bytes info = sequence_interned(packet->state, InternedData_app_wakelock_info, bundle->intern_id[i]);
        uint64_t encoded = bundle->encoded_ts[i]; /* The delay after the packet, then a bit for "acquired". */
        if (info.data)
            schedule_part(import, packet, time_add(packet->ts, (int64_t)(encoded >> 1)), info, encoded & 1, apply_change);
        else
            import_count(import, STAT_app_wakelock_unknown_id);
    }
    PACKET_FREE(bundle);
}
