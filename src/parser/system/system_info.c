/* What the machine is: its kernel, its memory and, on Android, its build. */
#include "model/machine.h"
#include "model/metadata.h"
#include "parser/system/system.h"

#include <math.h>

struct system_units {
    uint32_t page_size;
    int64_t ticks_per_second;
};

IMPORT_STATE(units_of, struct system_units)

/* For recorders older than the android_sdk_version field. */
static const struct {
    const char *release;
    int sdk_version;
} android_releases[] = {
    {"5.0", 21}, {"5.0.1", 21}, {"5.0.2", 21}, {"5.1", 22}, {"5.1.1", 22}, {"6.0", 23}, {"7.0", 24},
    {"7.1", 25}, {"8.0", 26},   {"8.1", 27},   {"9", 28},   {"10", 29},    {"11", 30},  {"12", 31},
};

uint32_t system_page_size(struct import *import)
{
    return units_of(import)->page_size ? units_of(import)->page_size : 4096;
}

int64_t system_ticks_per_second(struct import *import)
{
    return units_of(import)->ticks_per_second > 0 ? units_of(import)->ticks_per_second : 100;
}

void metadata_set_if_given(struct import *import, const char *name, struct bytes text)
{
    if (text.data)
        metadata_set_text(import, name, text);
}

/* Fills both a row of `metadata` and a column of `machine`. */
static void set_text(struct import *import, const char *name, int64_t *column, struct bytes text)
{
    metadata_set_text(import, name, text);
    *column = intern(import->db, text);
}

static void set_number(struct import *import, const char *name, int64_t *column, int64_t value)
{
    metadata_set_int(import, name, value);
    *column = value;
}

static int64_t sdk_version_of(struct bytes release)
{
    /* Previews of Android 12 went by a letter. */
    if (bytes_start_with(release, BYTES("S")) || bytes_start_with(release, BYTES("T")))
        release = BYTES("12");
    for (size_t i = 0; i < COUNT_OF(android_releases); i++)
        if (bytes_equal(release, bytes_of(android_releases[i].release)))
            return android_releases[i].sdk_version;
    return NULL_CELL;
}

/* It reads brand/product/device:release/id/incremental:type/tags. Returns the SDK version that it
 * implies, or NULL_CELL. */
static int64_t read_fingerprint(struct import *import, struct bytes fingerprint)
{
    set_text(import, "android_build_fingerprint", &machine_of(import)->android_build_fingerprint,
             fingerprint);
    bytes_split(&fingerprint, ':');
    struct bytes release = bytes_split(&fingerprint, '/');
    bytes_split(&fingerprint, '/');
    struct bytes incremental = bytes_split(&fingerprint, ':');
    if (!fingerprint.data)
        return NULL_CELL;
    metadata_set_text(import, "android_incremental_build", incremental);
    return sdk_version_of(release);
}

static void read_android_build(struct import *import, const SystemInfo *info)
{
    struct machine_row *host = machine_of(import);
    int64_t sdk_version = NULL_CELL;
    if (info->has_android_build_fingerprint)
        sdk_version = read_fingerprint(import, FIELD_TEXT(info, android_build_fingerprint));
    if (info->has_android_sdk_version)
        sdk_version = info->android_sdk_version;
    if (sdk_version != NULL_CELL)
        set_number(import, "android_sdk_version", &host->android_sdk_version, sdk_version);
    if (info->has_android_device_manufacturer)
        set_text(import, "android_device_manufacturer", &host->android_device_manufacturer,
                 FIELD_TEXT(info, android_device_manufacturer));
    metadata_set_if_given(import, "android_soc_model", FIELD_TEXT(info, android_soc_model));
    metadata_set_if_given(import, "android_guest_soc_model",
                          FIELD_TEXT(info, android_guest_soc_model));
    metadata_set_if_given(import, "android_hardware_revision",
                          FIELD_TEXT(info, android_hardware_revision));
    metadata_set_if_given(import, "android_storage_model", FIELD_TEXT(info, android_storage_model));
    metadata_set_if_given(import, "android_ram_model", FIELD_TEXT(info, android_ram_model));
    metadata_set_if_given(import, "android_serial_console",
                          FIELD_TEXT(info, android_serial_console));
}

void system_info_scan(struct import *import, const struct packet *packet)
{
    SystemInfo *info = PACKET_UNPACK(import, packet->payload, system_info);
    if (!info)
        return;
    struct machine_row *host = machine_of(import);
    if (info->utsname) {
        set_text(import, "system_name", &host->sysname, FIELD_TEXT(info->utsname, sysname));
        set_text(import, "system_version", &host->version, FIELD_TEXT(info->utsname, version));
        set_text(import, "system_release", &host->release, FIELD_TEXT(info->utsname, release));
        set_text(import, "system_machine", &host->arch, FIELD_TEXT(info->utsname, machine));
    }
    if (info->has_machine_name)
        host->name = FIELD_STRING(import->db, info, machine_name);
    if (info->has_num_cpus)
        host->num_cpus = info->num_cpus;
    if (info->has_system_ram_bytes) {
        set_number(import, "system_ram_bytes", &host->system_ram_bytes, info->system_ram_bytes);
        set_number(import, "system_ram_gb", &host->system_ram_gb,
                   llround((double)info->system_ram_bytes / 1e9));
    }
    if (info->has_timezone_off_mins)
        metadata_set_int(import, "timezone_off_mins", info->timezone_off_mins);
    metadata_set_if_given(import, "tracing_service_version",
                          FIELD_TEXT(info, tracing_service_version));
    read_android_build(import, info);
    *units_of(import) = (struct system_units){info->page_size, info->hz};
    PACKET_FREE(info);
}
