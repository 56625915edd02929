#include "model/metadata.h"

#include "base/hash.h"
#include "model/machine.h"

/* How the names of rows with no machine_id start. */
static const char *const about_the_file[] = {
    "android_profile_",
    "benchmark_",
    "range_of_interest_start_us",
    "statsd_triggering_subscription_id",
    "trace_config_pbtxt",
    "trace_size_bytes",
    "trace_time_clock_id",
    "trace_trigger",
    "trace_type",
    "trace_uuid",
    "ui_state",
    "unique_session_name",
};

IMPORT_STATE(rows_by_name, struct map)

static struct metadata_row *add_row(struct database *db, struct bytes name, const char *key_type)
{
    struct metadata_row *row = metadata_row_add(db);
    row->name = intern(db, name);
    row->key_type = intern_c(db, key_type);
    row->trace_id = 0;
    row->machine_id = HOST_MACHINE_ID;
    for (size_t i = 0; i < COUNT_OF(about_the_file); i++)
        if (bytes_start_with(name, bytes_of(about_the_file[i])))
            row->machine_id = NULL_CELL;
    return row;
}

static void put(struct import *import, enum metadata_mode mode, struct bytes name, int64_t number,
                string_id text)
{
    uint64_t key = hash_bytes(name, 0);
    struct metadata_row *row =
        mode == METADATA_SET ? map_find_object(rows_by_name(import), key) : NULL;
    if (!row)
        row = add_row(import->db, name, mode == METADATA_APPEND ? "multi" : "single");
    if (mode == METADATA_SET)
        *map_slot(rows_by_name(import), key) = (uintptr_t)row;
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
    return map_find_object(rows_by_name(import), hash_bytes(bytes_of(name), 0));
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
