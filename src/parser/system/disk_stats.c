/* /proc/diskstats gives running totals. The counters hold what each disk did between two polls. */
#include "generated/wire/packet.h"
#include "model/counters.h"
#include "parser/system/system.h"

enum { SECTORS_PER_MB = 2048, DISK_FIELD_COUNT = SysStats_DiskStat_flush_time_ms + 1 };

static const struct track_kind disk_kind = {
    "diskstat",
    TRACK_OF_COUNTERS,
    {{"device_name", DIMENSION_TEXT}, {"counter_name", DIMENSION_TEXT}},
    .name = "diskstat.[{0}].{1}"};

/* A counter is the growth of one field, scaled, and perhaps per second of another's growth. */
static const struct disk_counter {
    const char *name, *unit;
    double divisor;
    uint32_t field, busy_ms_field;
} disk_counters[] = {
    {"read_amount", "MB", SECTORS_PER_MB, SysStats_DiskStat_read_sectors},
    {"read_throughput", "MB/s", SECTORS_PER_MB, SysStats_DiskStat_read_sectors,
     SysStats_DiskStat_read_time_ms},
    {"write_amount", "MB", SECTORS_PER_MB, SysStats_DiskStat_write_sectors},
    {"write_throughput", "MB/s", SECTORS_PER_MB, SysStats_DiskStat_write_sectors,
     SysStats_DiskStat_write_time_ms},
    {"discard_amount", "MB", SECTORS_PER_MB, SysStats_DiskStat_discard_sectors},
    {"discard_throughput", "MB/s", SECTORS_PER_MB, SysStats_DiskStat_discard_sectors,
     SysStats_DiskStat_discard_time_ms},
    {"flush_amount", "count", 1, SysStats_DiskStat_flush_count},
    {"flush_time", "ms", 1, SysStats_DiskStat_flush_time_ms},
};

struct disk {
    bool polled;
    uint64_t totals[DISK_FIELD_COUNT];
};

IMPORT_STATE(disks_by_name, struct map)

static void add_sample(struct import *import, int64_t ts, string_id disk,
                       const struct disk_counter *counter, const int64_t *growth)
{
    double value = (double)growth[counter->field] / counter->divisor;
    if (counter->busy_ms_field)
        value = growth[counter->busy_ms_field]
                    ? value * 1000 / (double)growth[counter->busy_ms_field]
                    : 0;
    uint32_t track =
        track_get(import, &disk_kind, DIMENSIONS(disk, intern_c(import->db, counter->name)));
    if (track_needs_details(import, track))
        track_row_at(import->db, track)->unit = intern_c(import->db, counter->unit);
    counter_add(import, ts, track, value);
}

void disk_stats_add(struct import *import, int64_t ts, struct bytes message)
{
    const struct flat_message now = flat_message_of(message);
    string_id name = intern(import->db, now.of[SysStats_DiskStat_device_name].bytes);
    struct disk *disk = map_object(disks_by_name(import), name, sizeof *disk);
    int64_t growth[DISK_FIELD_COUNT];
    for (size_t field = 0; field < DISK_FIELD_COUNT; field++) {
        growth[field] = (int64_t)(now.of[field].value - disk->totals[field]);
        disk->totals[field] = now.of[field].value;
    }
    for (size_t i = 0; disk->polled && i < COUNT_OF(disk_counters); i++)
        add_sample(import, ts, name, &disk_counters[i], growth);
    disk->polled = true;
}
