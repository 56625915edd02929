#include "parser/track_event/chrome_metadata.h"

#include "generated/wire/packet.h"
#include "generated/wire/track_event.h"
#include "model/flows.h"
#include "model/metadata.h"
#include "model/track_kinds.h"
#include "parser/track_event/fields.h"
#include "parser/track_event/translations.h"
#include "wire/descriptor.h"

#include <inttypes.h>
#include <netinet/in.h>
#include <resolv.h>

/* A trace may hold several browsers. Their rows are told apart by a prefix that counts them. */
struct chrome_metadata {
    unsigned packet_count, bundle_count;
    struct buffer name, value;
};

IMPORT_STATE(chrome_metadata, struct chrome_metadata)

static struct bytes prefixed(struct chrome_metadata *state, const char *prefix, struct bytes name)
{
    state->name.count = 0;
    buffer_append(&state->name, bytes_of(prefix));
    buffer_append(&state->name, name);
    return buffer_bytes(&state->name);
}

/* Two to a line. */
static struct bytes spell_field_trials(struct buffer *text, struct bytes metadata)
{
    size_t count = 0;
    text->count = 0;
    PROTO_FOR_EACH (trial, metadata) {
        if (trial.number != ChromeMetadataPacket_field_trial_hashes)
            continue;
        buffer_printf(
            text, "%s{ name: %" PRIu32 ", group: %" PRIu32 " } ",
            count && count % 2 == 0 ? "\n" : "",
            (uint32_t)proto_find(trial.bytes, ChromeMetadataPacket_FinchHash_name).value,
            (uint32_t)proto_find(trial.bytes, ChromeMetadataPacket_FinchHash_group).value);
        count++;
    }
    return buffer_bytes(text);
}

static void add_background_tracing(struct import *import, struct bytes background)
{
    struct buffer *base64 = &chrome_metadata(import)->value;
    VEC_RESERVE(base64, (background.size + 2) / 3 * 4 + 1);
    b64_ntop((const uint8_t *)background.data, background.size, base64->items, base64->capacity);
    metadata_put_text(import, METADATA_REPEAT, BYTES("cr-background_tracing_metadata"),
                      bytes_of(base64->items));
    struct field scenario = proto_find(background, BackgroundTracingMetadata_scenario_name_hash);
    if (scenario.number)
        metadata_put_int(import, METADATA_REPEAT, BYTES("cr-scenario_name_hash"),
                         (uint32_t)scenario.value);
}

void chrome_metadata_scan(struct import *import, const struct packet *packet)
{
    static const struct {
        uint32_t field;
        enum field_kind kind;
        const char *name;
    } rows[] = {
        {ChromeMetadataPacket_chrome_version_code, FIELD_INT32, "playstore_version_code"},
        {ChromeMetadataPacket_app_version, FIELD_STRING, "product-version"},
        {ChromeMetadataPacket_os_name, FIELD_STRING, "os-name"},
        {ChromeMetadataPacket_app_package_name, FIELD_STRING, "package-name"},
        {ChromeMetadataPacket_channel, FIELD_UINT32, "channel"},
        {ChromeMetadataPacket_enabled_categories, FIELD_STRING, "enabled_categories"},
        {ChromeMetadataPacket_field_trial_hashes, FIELD_MESSAGE, "field_trial_hashes"},
    };
    struct field_set fields;
    if (!fields_read(&fields, packet->payload)) {
        packet_count_malformed(import);
        return;
    }
    struct chrome_metadata *state = chrome_metadata(import);
    char prefix[8];
    snprintf(prefix, sizeof prefix, "cr-%c-", (char)('a' + state->packet_count++ % 26));
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        if (!fields_have(&fields, rows[i].field))
            continue;
        struct bytes name = prefixed(state, prefix, bytes_of(rows[i].name));
        if (rows[i].kind == FIELD_STRING)
            metadata_put_text(import, METADATA_REPEAT, name, fields_bytes(&fields, rows[i].field));
        else if (rows[i].kind == FIELD_MESSAGE)
            metadata_put_text(import, METADATA_REPEAT, name,
                              spell_field_trials(&state->value, packet->payload));
        else
            metadata_put_int(import, METADATA_REPEAT, name,
                             field_integer(rows[i].kind, fields_number(&fields, rows[i].field)));
    }
    if (fields_have(&fields, ChromeMetadataPacket_background_tracing_metadata))
        add_background_tracing(
            import, fields_bytes(&fields, ChromeMetadataPacket_background_tracing_metadata));
}

static void add_untyped_metadata(struct import *import, const char *prefix, struct bytes entry)
{
    struct field_set fields;
    fields_read(&fields, entry);
    struct bytes name =
        prefixed(chrome_metadata(import), prefix, fields_bytes(&fields, ChromeMetadata_name));
    if (fields_have(&fields, ChromeMetadata_string_value))
        metadata_put_text(import, METADATA_REPEAT, name,
                          fields_bytes(&fields, ChromeMetadata_string_value));
    else if (fields_have(&fields, ChromeMetadata_int_value))
        metadata_put_int(import, METADATA_REPEAT, name,
                         (int64_t)fields_number(&fields, ChromeMetadata_int_value));
    else if (fields_have(&fields, ChromeMetadata_bool_value))
        metadata_put_int(import, METADATA_REPEAT, name,
                         fields_number(&fields, ChromeMetadata_bool_value) != 0);
    else if (fields_have(&fields, ChromeMetadata_json_value))
        metadata_put_text(import, METADATA_REPEAT, name,
                          fields_bytes(&fields, ChromeMetadata_json_value));
    else
        import_count(import, STAT_empty_chrome_metadata);
}

void chrome_events_apply(struct import *import, const struct packet *packet)
{
    /* Perfetto reads only the typed metadata of a packet that has both kinds. */
    if (proto_find(packet->whole, TracePacket_chrome_metadata).number) {
        import_count(import, STAT_tracemill_chrome_legacy_data_skipped);
        return;
    }
    struct chrome_metadata *state = chrome_metadata(import);
    char prefix[16] = "cr-";
    if (proto_find(packet->payload, ChromeEventBundle_metadata).number && state->bundle_count++)
        snprintf(prefix, sizeof prefix, "cr-%u-", state->bundle_count);
    PROTO_FOR_EACH (field, packet->payload) {
        if (field.number == ChromeEventBundle_metadata)
            add_untyped_metadata(import, prefix, field.bytes);
        else if (field.number != ChromeEventBundle_string_table)
            import_count(import, STAT_tracemill_chrome_legacy_data_skipped);
    }
}

void chrome_trigger_apply(struct import *import, const struct packet *packet)
{
    struct field_set fields;
    if (!fields_read(&fields, packet->payload)) {
        packet_count_malformed(import);
        return;
    }
    uint32_t hash = (uint32_t)fields_number(&fields, ChromeTrigger_trigger_name_hash);
    struct bytes name = fields_bytes(&fields, ChromeTrigger_trigger_name);
    struct slice *slice =
        slice_instant(import, packet->ts, track_get(import, &triggers_kind, NO_DIMENSIONS),
                      NULL_STRING, intern(import->db, name.data ? name : BYTES("chrome_trigger")));
    if (!name.data)
        name = translated_value(value_translations(import), STUDY_HASH, hash);
    struct arg_list args = args_new(import->db);
    args_add(&args, "chrome_trigger.name_hash", ARG_UINT, hash);
    if (name.data)
        args_add_string(&args, "chrome_trigger.name", name);
    slice_add_args(import, slice, &args);
    VEC_FREE(&args);
    uint64_t flow = fields_number(&fields, ChromeTrigger_flow_id);
    if (slice && fields_have(&fields, ChromeTrigger_flow_id) && flow_is_active(import, flow))
        flow_end(import, slice, flow, true);
    metadata_put_int(import, METADATA_REPEAT, BYTES("cr-triggered_rule_name_hash"), hash);
}

/* Events before the range are kept, as Perfetto keeps them by default. */
void range_of_interest_scan(struct import *import, const struct packet *packet)
{
    struct field start = proto_find(packet->payload, TrackEventRangeOfInterest_start_us);
    if (start.number)
        metadata_set_int(import, "range_of_interest_start_us", (int64_t)start.value);
    else
        import_count(import, STAT_track_event_range_of_interest_missing_start_us);
}
