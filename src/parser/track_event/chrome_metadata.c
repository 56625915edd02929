#include "parser/track_event/chrome_metadata.h"

#include "generated/wire/packet.h"
#include "generated/wire/track_event.h"
#include "model/flows.h"
#include "model/metadata.h"
#include "model/track_kinds.h"
#include "parser/proto/field_values.h"
#include "parser/track_event/chrome.pb-c.h"
#include "parser/track_event/translations.h"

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

/* Two to a line. Absent if there are none. */
static struct bytes spell_field_trials(struct buffer *text, const Chrome__Metadata *metadata)
{
    text->count = 0;
    for (size_t i = 0; i < metadata->n_field_trials; i++)
        buffer_printf(text, "%s{ name: %" PRIu32 ", group: %" PRIu32 " } ",
                      i && i % 2 == 0 ? "\n" : "", metadata->field_trials[i]->name,
                      metadata->field_trials[i]->group);
    return text->count ? buffer_bytes(text) : NO_BYTES;
}

static void add_background_tracing(struct import *import, struct bytes message)
{
    struct buffer *base64 = &chrome_metadata(import)->value;
    VEC_RESERVE(base64, (message.size + 2) / 3 * 4 + 1);
    b64_ntop((const uint8_t *)message.data, message.size, base64->items, base64->capacity);
    metadata_put_text(import, METADATA_REPEAT, BYTES("cr-background_tracing_metadata"),
                      bytes_of(base64->items));
    Chrome__BackgroundTracing *background =
        PACKET_UNPACK(import, message, chrome__background_tracing);
    if (background && background->has_scenario_name_hash)
        metadata_put_int(import, METADATA_REPEAT, BYTES("cr-scenario_name_hash"),
                         background->scenario_name_hash);
    PACKET_FREE(background);
}

void chrome_metadata_scan(struct import *import, const struct packet *packet)
{
    Chrome__Metadata *metadata = PACKET_UNPACK(import, packet->payload, chrome__metadata);
    if (!metadata)
        return;
    struct chrome_metadata *state = chrome_metadata(import);
    const struct {
        const char *name;
        struct bytes text;
        bool has_number;
        int64_t number;
    } rows[] = {
        {"playstore_version_code", NO_BYTES, metadata->has_version_code, metadata->version_code},
        {"product-version", FIELD_TEXT(metadata, app_version)},
        {"os-name", FIELD_TEXT(metadata, os_name)},
        {"package-name", FIELD_TEXT(metadata, app_package_name)},
        {"channel", NO_BYTES, metadata->has_channel, metadata->channel},
        {"enabled_categories", FIELD_TEXT(metadata, enabled_categories)},
        {"field_trial_hashes", spell_field_trials(&state->value, metadata)},
    };
    char prefix[8];
    snprintf(prefix, sizeof prefix, "cr-%c-", (char)('a' + state->packet_count++ % 26));
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct bytes name = prefixed(state, prefix, bytes_of(rows[i].name));
        if (rows[i].text.data)
            metadata_put_text(import, METADATA_REPEAT, name, rows[i].text);
        else if (rows[i].has_number)
            metadata_put_int(import, METADATA_REPEAT, name, rows[i].number);
    }
    if (metadata->has_background_tracing)
        add_background_tracing(import, FIELD_TEXT(metadata, background_tracing));
    PACKET_FREE(metadata);
}

static void add_untyped_metadata(struct import *import, const char *prefix, struct bytes message)
{
    Chrome__UntypedMetadata *entry = PACKET_UNPACK(import, message, chrome__untyped_metadata);
    if (!entry)
        return;
    struct bytes name = prefixed(chrome_metadata(import), prefix, FIELD_TEXT(entry, name));
    if (entry->has_string_value)
        metadata_put_text(import, METADATA_REPEAT, name, FIELD_TEXT(entry, string_value));
    else if (entry->has_int_value)
        metadata_put_int(import, METADATA_REPEAT, name, entry->int_value);
    else if (entry->has_bool_value)
        metadata_put_int(import, METADATA_REPEAT, name, entry->bool_value);
    else if (entry->has_json_value)
        metadata_put_text(import, METADATA_REPEAT, name, FIELD_TEXT(entry, json_value));
    else
        import_count(import, STAT_empty_chrome_metadata);
    PACKET_FREE(entry);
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
    Chrome__Trigger *trigger = PACKET_UNPACK(import, packet->payload, chrome__trigger);
    if (!trigger)
        return;
    const uint32_t hash = trigger->name_hash;
    struct bytes name = FIELD_TEXT(trigger, name);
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
    if (slice && trigger->has_flow_id && flow_is_active(import, trigger->flow_id))
        flow_end(import, slice, trigger->flow_id, true);
    metadata_put_int(import, METADATA_REPEAT, BYTES("cr-triggered_rule_name_hash"), hash);
    PACKET_FREE(trigger);
}

/* Events before the range are kept, as Perfetto keeps them by default. */
void range_of_interest_scan(struct import *import, const struct packet *packet)
{
    Chrome__RangeOfInterest *range =
        PACKET_UNPACK(import, packet->payload, chrome__range_of_interest);
    if (range && range->has_start_us)
        metadata_set_int(import, "range_of_interest_start_us", range->start_us);
    else
        import_count(import, STAT_track_event_range_of_interest_missing_start_us);
    PACKET_FREE(range);
}
