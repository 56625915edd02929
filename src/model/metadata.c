#include "model/metadata.h"

#include "base/hash.h"

/* What a name tells of, by how it starts. Others tell of one machine during one recording. */
static const struct {
    const char *prefix;
    enum import_scope scope;
} subjects[] = {
    {"android_profile_", SCOPE_FILE},
    {"android_", SCOPE_MACHINE},
    {"benchmark_", SCOPE_FILE},
    {"manifest_attribute.", SCOPE_DATABASE},
    {"range_of_interest_start_us", SCOPE_FILE},
    {"statsd_triggering_subscription_id", SCOPE_FILE},
    {"system_", SCOPE_MACHINE},
    {"timezone_off_mins", SCOPE_MACHINE},
    {"trace_config_pbtxt", SCOPE_FILE},
    {"trace_size_bytes", SCOPE_FILE},
    {"trace_time_clock_id", SCOPE_DATABASE},
    {"trace_trigger", SCOPE_FILE},
    {"trace_type", SCOPE_FILE},
    {"trace_uuid", SCOPE_FILE},
    {"tracing_service_version", SCOPE_MACHINE},
    {"ui_state", SCOPE_FILE},
    {"unique_session_name", SCOPE_FILE},
};

DATABASE_STATE(rows_by_key, struct map)

static enum import_scope scope_of(struct bytes name)
{
    for (size_t i = 0; i < COUNT_OF(subjects); i++)
        if (bytes_start_with(name, bytes_of(subjects[i].prefix)))
            return subjects[i].scope;
    return SCOPE_IMPORT;
}

static uint64_t key_of(const struct import *import, struct bytes name)
{
    return hash_bytes(name, import->owners[scope_of(name)]->number);
}

static struct metadata_row *add_row(struct import *import, struct bytes name, const char *key_type)
{
    const enum import_scope scope = scope_of(name);
    struct metadata_row *row = metadata_row_add(import->db);
    row->name = intern(import->db, name);
    row->key_type = intern_c(import->db, key_type);
    row->trace_id = import->file_id;
    if (scope == SCOPE_IMPORT || scope == SCOPE_MACHINE)
        row->machine_id = import->machine_id;
    return row;
}

static void put(struct import *import, enum metadata_mode mode, struct bytes name, int64_t number,
                string_id text)
{
    uint64_t key = key_of(import, name);
    struct metadata_row *row =
        mode == METADATA_SET ? map_find_object(rows_by_key(import), key) : NULL;
    if (!row)
        row = add_row(import, name, mode == METADATA_APPEND ? "multi" : "single");
    if (mode == METADATA_SET)
        *map_slot(rows_by_key(import), key) = (uintptr_t)row;
    row->int_value = number;
    row->str_value = text;
}

void metadata_put_int(struct import *import, enum metadata_mode mode, struct bytes name,
                      int64_t value)
{
    put(import, mode, name, value, NULL_STRING);
}

void metadata_put_text(struct import *import, enum metadata_mode mode, struct bytes name,
                       struct bytes value)
{
    put(import, mode, name, NULL_CELL, intern(import->db, value));
}

const struct metadata_row *metadata_find(struct import *import, const char *name)
{
    return map_find_object(rows_by_key(import), key_of(import, bytes_of(name)));
}

void metadata_set_uuid(struct import *import, uint64_t high, uint64_t low)
{
    string_id text =
        intern_printf(import->db, "%08x-%04x-%04x-%04x-%012llx", (unsigned)(high >> 32),
                      (unsigned)(uint16_t)(high >> 16), (unsigned)(uint16_t)high,
                      (unsigned)(low >> 48), (unsigned long long)(low << 16 >> 16));
    put(import, METADATA_SET, BYTES("trace_uuid"), NULL_CELL, text);
}

void metadata_finish(struct import *import)
{
    if (metadata_find(import, "trace_uuid"))
        return;
    struct bytes start = bytes_head(import->trace, MIB);
    uint64_t high = hash_bytes(start, import->trace.size);
    metadata_set_uuid(import, high, hash_bytes(start, high));
}
