/* How the recording was set up, and the names and labels that it was given. */
#include "generated/wire/config.h"
#include "model/metadata.h"
#include "parser/system/system.h"
#include "wire/text_format.h"

#include <resolv.h>

enum { FIRST_SELF_FLUSHING_VERSION = 54 };

/* Whether the last config wrote to a file as it went, and set no flush period. */
IMPORT_STATE(streams_unflushed, bool)

static void set_uuid(struct import *import, uint64_t high, uint64_t low)
{
    if (high || low)
        metadata_set_uuid(import, high, low);
}

void trace_uuid_scan(struct import *import, const struct packet *packet)
{
    TraceUuid *uuid = PACKET_UNPACK(import, packet->payload, trace_uuid);
    if (!uuid)
        return;
    set_uuid(import, uuid->msb, uuid->lsb);
    PACKET_FREE(uuid);
}

static void set_attributes(struct import *import, const TraceAttributes *attributes)
{
    for (size_t i = 0; i < attributes->n_attribute; i++) {
        const TraceAttributes__Attribute *attribute = attributes->attribute[i];
        struct bytes name =
            text_of(import->db, intern_printf(import->db, "trace_attribute.%.*s",
                                              BYTES_FORMAT(FIELD_TEXT(attribute, key))));
        if (attribute->has_long_value)
            metadata_put_int(import, METADATA_SET, name, attribute->long_value);
        else if (attribute->has_string_value)
            metadata_put_text(import, METADATA_SET, name, FIELD_TEXT(attribute, string_value));
    }
}

void trace_attributes_scan(struct import *import, const struct packet *packet)
{
    TraceAttributes *attributes = PACKET_UNPACK(import, packet->payload, trace_attributes);
    if (!attributes)
        return;
    set_attributes(import, attributes);
    PACKET_FREE(attributes);
}

/* The service names its version as in "Perfetto v54.1-0123abc". */
static bool service_flushes_itself(struct import *import)
{
    const struct metadata_row *row = metadata_find(import, "tracing_service_version");
    struct bytes version = row ? text_of(import->db, row->str_value) : NO_BYTES;
    const struct bytes prefix = BYTES("Perfetto v");
    return bytes_start_with(version, prefix) &&
           strtol(version.data + prefix.size, NULL, 10) >= FIRST_SELF_FLUSHING_VERSION;
}

static void check_flushing(struct import *import)
{
    if (*streams_unflushed(import) && !service_flushes_itself(import))
        import_count(import, STAT_config_write_into_file_no_flush);
}

static void read_names(struct import *import, const struct packet *packet)
{
    TraceConfig *config = PACKET_UNPACK(import, packet->payload, trace_config);
    if (!config)
        return;
    if (!metadata_find(import, "trace_uuid"))
        set_uuid(import, config->trace_uuid_msb, config->trace_uuid_lsb);
    metadata_set_if_given(import, "unique_session_name", FIELD_TEXT(config, unique_session_name));
    if (config->statsd_metadata && config->statsd_metadata->has_triggering_subscription_id)
        metadata_set_int(import, "statsd_triggering_subscription_id",
                         config->statsd_metadata->triggering_subscription_id);
    PACKET_FREE(config);

    struct buffer text = {0};
    text_format_message(&text, import->descriptors, MESSAGE_TraceConfig, packet->payload);
    metadata_set_text(import, "trace_config_pbtxt", buffer_bytes(&text));
    VEC_FREE(&text);
}

void trace_config_scan(struct import *import, const struct packet *packet)
{
    TraceConfig *config = PACKET_UNPACK(import, packet->payload, trace_config);
    if (!config)
        return;
    for (size_t i = 0; config->write_into_file && i < config->n_buffers; i++)
        if (config->buffers[i]->fill_policy == TraceConfig_BufferConfig_DISCARD)
            ++*stats_at(import->stats, STAT_config_write_into_file_discard, (int64_t)i);
    if (config->trace_attributes)
        set_attributes(import, config->trace_attributes);
    *streams_unflushed(import) = config->write_into_file && !config->flush_period_ms;
    PACKET_FREE(config);
    import_on(import, HOOK_MERGED, check_flushing);
    /* After the scan, by when any trace_uuid packet has had its say. */
    packet_schedule(import, packet, read_names);
}

void ui_state_scan(struct import *import, const struct packet *packet)
{
    size_t room = (packet->payload.size + 2) / 3 * 4 + 1;
    char *text = pool_alloc(room);
    b64_ntop((const uint8_t *)packet->payload.data, packet->payload.size, text, room);
    metadata_set_text(import, "ui_state", bytes_of(text));
    pool_release(text, room);
}
