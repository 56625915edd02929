/* The values of the platform's feature flags, as `aflags` lists them. */
#include "generated/tables/android.h"
#include "parser/android/android.h"

#define WORD(db, words, value) intern_c(db, NAME_OR(words, value, (words)[0]))
#define TEXT(db, flag, field) intern(db, text_or_empty(FIELD_TEXT(flag, field)))

static void add_flag(struct database *db, int64_t ts, const FeatureFlags__Flag *flag)
{
    static const char *const permissions[] = {"unspecified", "read-only", "read-write"};
    static const char *const origins[] = {"unspecified", "default", "server", "local"};
    static const char *const stores[] = {"unspecified", "none", "aconfigd", "device_config"};
    static const char *const types[] = {"unspecified", "boolean", "integer"};
    *feature_flag_row_add(db) = (struct feature_flag_row){
        .ts = ts,
        .package = TEXT(db, flag, pkg),
        .name = TEXT(db, flag, name),
        .flag_namespace = TEXT(db, flag, flag_namespace),
        .container = TEXT(db, flag, container),
        .value = TEXT(db, flag, value),
        .staged_value = FIELD_STRING(db, flag, staged_value),
        .permission = WORD(db, permissions, flag->permission),
        .value_picked_from = WORD(db, origins, flag->value_picked_from),
        .storage_backend = WORD(db, stores, flag->storage_backend),
        .type = WORD(db, types, flag->type),
    };
}

void feature_flags_apply(struct import *import, const struct packet *packet)
{
    FeatureFlags *list = PACKET_UNPACK(import, packet->payload, feature_flags);
    if (!list)
        return;
    if (list->has_error)
        import_count(import, STAT_android_aflags_errors);
    for (size_t i = 0; i < list->n_flags && !list->has_error; i++)
        add_flag(import->db, packet->ts, list->flags[i]);
    PACKET_FREE(list);
}
