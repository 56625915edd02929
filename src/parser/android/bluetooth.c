/* Packets between the Bluetooth stack and its controller. */
#include "generated/wire/android.h"
#include "model/slices.h"
#include "model/tracks.h"
#include "parser/android/android.h"
#include "wire/descriptor.h"

static const struct track_kind bluetooth_kind = {"bluetooth_trace_event", TRACK_OF_SLICES,
                                                 .name = "BluetoothTraceEvent"};

static const struct field_arg packet_args[] = {
    {BluetoothTraceEvent_count, ARG_UINT, "Count"},
    {BluetoothTraceEvent_length, ARG_UINT, "Length"},
    {BluetoothTraceEvent_op_code, ARG_UINT, "Op Code"},
    {BluetoothTraceEvent_event_code, ARG_UINT, "Event Code"},
    {BluetoothTraceEvent_subevent_code, ARG_UINT, "Subevent Code"},
    {BluetoothTraceEvent_connection_handle, ARG_UINT, "Handle"},
    {0},
};

void bluetooth_apply(struct import *import, const struct packet *packet)
{
    const struct field_set event = fields_of(packet->payload);
    struct arg_list args = args_new(import->db);
    const struct field type = fields_get(&event, BluetoothTraceEvent_packet_type);
    if (type.number) {
        struct bytes name =
            descriptor_enum_name(builtin_type(ENUM_BluetoothTracePacketType), (int32_t)type.value);
        args_add_string(&args, "TracePacketType",
                        name.data ? name : BYTES("PBZERO_UNKNOWN_ENUM_VALUE"));
    }
    args_add_fields(&args, &event, packet_args);
    uint32_t track = track_get(import, &bluetooth_kind, NO_DIMENSIONS);
    struct slice *slice = slice_complete(
        import, packet->ts, (uint32_t)fields_number(&event, BluetoothTraceEvent_duration), track,
        NULL_STRING, intern_c(import->db, bluetooth_kind.name));
    slice_add_args(import, slice, &args);
    VEC_FREE(&args);
}
