#include "parser/track_event/translations.h"

#include "base/hash.h"
#include "generated/wire/profiles.h"
#include "generated/wire/track_event.h"
#include "model/translations.h"
#include "wire/cursor.h"

/* The fields of an entry of a protobuf map. */
enum { ENTRY_KEY = 1, ENTRY_VALUE = 2 };

IMPORT_STATE(translations_of, struct value_translations)

const struct value_translations *value_translations(struct import *import)
{
    return translations_of(import);
}

/* The first translation stays. */
static void add_name(struct import *import, enum translated_value what, uint64_t key,
                     struct bytes name)
{
    struct bytes *known = map_object(&translations_of(import)->names[what], key, sizeof *known);
    if (!known->data)
        *known = name.data ? name : BYTES("");
}

static void add_hashes(struct import *import, enum translated_value what, struct bytes table,
                       uint32_t map_field)
{
    PROTO_FOR_EACH (entry, table)
        if (entry.number == map_field)
            add_name(import, what, proto_find(entry.bytes, ENTRY_KEY).value,
                     proto_find(entry.bytes, ENTRY_VALUE).bytes);
}

static void add_names(struct import *import, enum translated_name what, struct bytes table)
{
    PROTO_FOR_EACH (entry, table) {
        string_id raw = intern(import->db, proto_find(entry.bytes, ENTRY_KEY).bytes);
        string_id readable = intern(import->db, proto_find(entry.bytes, ENTRY_VALUE).bytes);
        if (raw && readable)
            translation_add(import, what, raw, readable);
    }
}

void translation_table_scan(struct import *import, const struct packet *packet)
{
    static const struct {
        uint32_t table, map;
        enum translated_value what;
    } hash_tables[] = {
        {TranslationTable_chrome_histogram, ChromeHistorgramTranslationTable_hash_to_name,
         HISTOGRAM_HASH},
        {TranslationTable_chrome_user_event, ChromeUserEventTranslationTable_action_hash_to_name,
         USER_EVENT_HASH},
        {TranslationTable_chrome_performance_mark,
         ChromePerformanceMarkTranslationTable_site_hash_to_name, MARK_SITE_HASH},
        {TranslationTable_chrome_performance_mark,
         ChromePerformanceMarkTranslationTable_mark_hash_to_name, MARK_HASH},
        {TranslationTable_chrome_study, ChromeStudyTranslationTable_hash_to_name, STUDY_HASH},
    };
    PROTO_FOR_EACH (table, packet->payload) {
        if (table.number == TranslationTable_slice_name)
            add_names(import, TRANSLATE_SLICE, table.bytes);
        if (table.number == TranslationTable_process_track_name)
            add_names(import, TRANSLATE_PROCESS_TRACK, table.bytes);
        for (size_t i = 0; i < COUNT_OF(hash_tables); i++)
            if (table.number == hash_tables[i].table)
                add_hashes(import, hash_tables[i].what, table.bytes, hash_tables[i].map);
    }
}

void class_names_scan(struct import *import, const struct packet *packet)
{
    struct value_translations *translations = translations_of(import);
    struct bytes package = proto_find(packet->payload, DeobfuscationMapping_package_name).bytes;
    uint64_t version = proto_find(packet->payload, DeobfuscationMapping_version_code).value;
    bool is_another = translations->package.size && (!bytes_equal(package, translations->package) ||
                                                     version != translations->package_version);
    if (!package.size || is_another)
        return;
    PROTO_FOR_EACH (class, packet->payload) {
        if (class.number != DeobfuscationMapping_obfuscated_classes)
            continue;
        translations->package = package;
        translations->package_version = version;
        add_name(import, CLASS_NAME,
                 hash_bytes(proto_find(class.bytes, ObfuscatedClass_obfuscated_name).bytes, 0),
                 proto_find(class.bytes, ObfuscatedClass_deobfuscated_name).bytes);
    }
}
