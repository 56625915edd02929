/* Messages of the GPU driver, as instants named after their severity. */
#include "model/slices.h"
#include "model/tracks.h"
#include "parser/graphics/gpu.pb-c.h"
#include "parser/graphics/graphics.h"

void gpu_log_apply(struct import *import, const struct packet *packet)
{
    static const struct track_kind kind = {"gpu_log", TRACK_OF_SLICES, .name = "GPU Log"};
    static const char *const severities[] = {"UNSPECIFIED", "VERBOSE", "DEBUG",
                                             "INFO",        "WARNING", "ERROR"};
    Gpu__Log *log = PACKET_UNPACK(import, packet->payload, gpu__log);
    if (!log)
        return;
    struct arg_list args = args_new(import->db);
    if (log->has_tag)
        args_add_string(&args, "tag", FIELD_TEXT(log, tag));
    if (log->has_text)
        args_add_string(&args, "message", FIELD_TEXT(log, text));
    string_id name = intern_c(import->db, NAME_OR(severities, log->severity, "UNKNOWN_SEVERITY"));
    uint32_t track = track_get(import, &kind, NO_DIMENSIONS);
    slice_add_args(import, slice_instant(import, packet->ts, track, NULL_STRING, name), &args);
    VEC_FREE(&args);
    PACKET_FREE(log);
}
