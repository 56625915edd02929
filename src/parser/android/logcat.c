/* Android's logs. A packet holds many messages, each with its own reading of the wall clock. */
#include "generated/wire/android.h"
#include "model/logs.h"
#include "model/threads.h"
#include "parser/android/android.h"

/* Perfetto cuts the text of a binary event's fields to this. */
enum { FIELDS_TEXT_MAX = 4095 };

IMPORT_STATE(scratch_text, struct buffer)

/* Appends " name=value" for one field of a binary event. */
static void append_field(struct buffer *text, struct bytes message)
{
    const struct field_set arg = fields_of(message);
    const struct field name = fields_get(&arg, AndroidLogPacket_LogEvent_Arg_name);
    const struct field string = fields_get(&arg, AndroidLogPacket_LogEvent_Arg_string_value);
    const struct field integer = fields_get(&arg, AndroidLogPacket_LogEvent_Arg_int_value);
    const struct field real = fields_get(&arg, AndroidLogPacket_LogEvent_Arg_float_value);
    buffer_printf(text, " %.*s=", BYTES_FORMAT(name.bytes));
    if (string.number)
        buffer_printf(text, "\"%.*s\"", BYTES_FORMAT(string.bytes));
    else if (integer.number)
        buffer_printf(text, "%lld", (long long)integer.value);
    else if (real.number)
        buffer_printf(text, "%f", (double)field_float(real));
}

static struct bytes with_fields(struct import *import, struct bytes event, struct bytes message)
{
    struct buffer *text = scratch_text(import);
    text->count = 0;
    buffer_append(text, message);
    PROTO_FOR_EACH (field, event)
        if (field.number == AndroidLogPacket_LogEvent_args)
            append_field(text, field.bytes);
    return bytes_head(buffer_bytes(text), message.size + FIELDS_TEXT_MAX);
}

static void add_message(struct import *import, const struct packet *packet)
{
    struct database *db = import->db;
    const struct field_set event = fields_of(packet->payload);
    uint32_t utid = thread_get_in_process(
        import, (uint32_t)fields_number(&event, AndroidLogPacket_LogEvent_tid),
        (uint32_t)fields_number(&event, AndroidLogPacket_LogEvent_pid));
    uint8_t priority = (uint8_t)fields_number(&event, AndroidLogPacket_LogEvent_prio);
    struct bytes message = text_or_empty(fields_bytes(&event, AndroidLogPacket_LogEvent_message));
    if (fields_have(&event, AndroidLogPacket_LogEvent_args))
        message = with_fields(import, packet->payload, message);

    struct logs_row *row = log_add(import, packet->ts, utid, intern_c(db, "android_logcat"));
    row->prio = priority ? priority : AndroidLogPriority_PRIO_INFO;
    row->tag = intern(db, fields_bytes(&event, AndroidLogPacket_LogEvent_tag));
    row->msg = intern(db, message);
}

static void read_totals(struct stats *stats, struct bytes message)
{
    PROTO_FOR_EACH (field, message) {
        if (field.number == AndroidLogPacket_Stats_num_total)
            stats_set(stats, STAT_android_log_num_total, (int64_t)field.value);
        else if (field.number == AndroidLogPacket_Stats_num_failed)
            stats_set(stats, STAT_android_log_num_failed, (int64_t)field.value);
        else if (field.number == AndroidLogPacket_Stats_num_skipped)
            stats_set(stats, STAT_android_log_num_skipped, (int64_t)field.value);
    }
}

void logcat_scan(struct import *import, const struct packet *packet)
{
    PROTO_FOR_EACH (field, packet->payload) {
        if (field.number == AndroidLogPacket_stats)
            read_totals(import->stats, field.bytes);
        if (field.number != AndroidLogPacket_events)
            continue;
        int64_t ts = (int64_t)proto_find(field.bytes, AndroidLogPacket_LogEvent_timestamp).value;
        if (packet_convert_time(import, packet, CLOCK_KEY_REALTIME, &ts))
            packet_schedule_part(import, packet, ts, field.bytes, 0, add_message);
    }
}
