/* What a trace says, anywhere in it, about the hashes and obfuscated names in its arguments. It is
 * gathered in the scan, so that workers can translate. */
#pragma once

#include "parser/proto/packet.h"

enum translated_value {
    HISTOGRAM_HASH,
    USER_EVENT_HASH,
    MARK_SITE_HASH,
    MARK_HASH,
    STUDY_HASH,
    CLASS_NAME, /* Its key is the hash_bytes() of the obfuscated name, with seed 0. */
    TRANSLATED_VALUES
};

struct value_translations {
    struct map names[TRANSLATED_VALUES]; /* Each value is a struct bytes. */
    struct bytes package;                /* The first with obfuscated classes. Only it counts. */
    uint64_t package_version;
};

packet_handler translation_table_scan;
packet_handler class_names_scan; /* For deobfuscation_mapping. */

const struct value_translations *value_translations(struct import *import);

/* Absent if the trace gives none. */
static inline struct bytes translated_value(const struct value_translations *translations,
                                            enum translated_value what, uint64_t key)
{
    const struct bytes *name = map_find_object(&translations->names[what], key);
    return name ? *name : NO_BYTES;
}
