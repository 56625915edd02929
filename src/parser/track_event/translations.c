#include "parser/track_event/translations.h"

#include "base/hash.h"
#include "generated/wire/profiles.h"
#include "model/translations.h"
#include "parser/proto/field_values.h"
#include "parser/track_event/chrome.pb-c.h"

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

static void add_hashes(struct import *import, enum translated_value what,
                       Chrome__TranslationTable__Hash *const *entries, size_t count)
{
    for (size_t i = 0; i < count; i++)
        add_name(import, what, entries[i]->hash, pool_copy(BYTES_OF_BINARY(entries[i]->name)));
}

static void add_names(struct import *import, enum translated_name what,
                      const Chrome__TranslationTable__Names *names)
{
    for (size_t i = 0; names && i < names->n_entries; i++) {
        string_id raw = FIELD_STRING(import->db, names->entries[i], raw);
        string_id readable = FIELD_STRING(import->db, names->entries[i], readable);
        if (raw && readable)
            translation_add(import, what, raw, readable);
    }
}

void translation_table_scan(struct import *import, const struct packet *packet)
{
    Chrome__TranslationTable *table =
        PACKET_UNPACK(import, packet->payload, chrome__translation_table);
    if (!table)
        return;
    add_names(import, TRANSLATE_SLICE, table->slice_names);
    add_names(import, TRANSLATE_PROCESS_TRACK, table->process_track_names);
    const Chrome__TranslationTable__Hashes *const hashes[TRANSLATED_VALUES] = {
        [HISTOGRAM_HASH] = table->histograms,
        [USER_EVENT_HASH] = table->user_events,
        [STUDY_HASH] = table->studies};
    for (enum translated_value what = 0; what < TRANSLATED_VALUES; what++)
        if (hashes[what])
            add_hashes(import, what, hashes[what]->entries, hashes[what]->n_entries);
    const Chrome__TranslationTable__Marks *marks = table->performance_marks;
    if (marks) {
        add_hashes(import, MARK_SITE_HASH, marks->sites, marks->n_sites);
        add_hashes(import, MARK_HASH, marks->marks, marks->n_marks);
    }
    PACKET_FREE(table);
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
    FOR_EACH_MESSAGE (class, packet->payload, DeobfuscationMapping_obfuscated_classes) {
        translations->package = package;
        translations->package_version = version;
        add_name(import, CLASS_NAME,
                 hash_bytes(proto_find(class, ObfuscatedClass_obfuscated_name).bytes, 0),
                 proto_find(class, ObfuscatedClass_deobfuscated_name).bytes);
    }
}
