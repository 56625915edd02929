/* /proc/diskstats gives running totals. The counters hold what each disk did between two polls. */
#include "model/counters.h"
#include "parser/system/system.h"

enum { SECTORS_PER_MB = 2048 };

static const struct track_kind disk_kind = {
    "diskstat",
    TRACK_OF_COUNTERS,
    {{"device_name", DIMENSION_TEXT}, {"counter_name", DIMENSION_TEXT}},
    .name = "diskstat.[{0}].{1}"};

#define TOTAL(name) MEMBER(SysStats__Disk, name)

/* A counter is the growth of one field, scaled, and perhaps per second of another's growth. */
static const struct disk_counter {
    const char *name, *unit;
    double divisor;
    struct member total, busy_ms;
} disk_counters[] = {
    {"read_amount", "MB", SECTORS_PER_MB, TOTAL(read_sectors)},
    {"read_throughput", "MB/s", SECTORS_PER_MB, TOTAL(read_sectors), TOTAL(read_time_ms)},
    {"write_amount", "MB", SECTORS_PER_MB, TOTAL(write_sectors)},
    {"write_throughput", "MB/s", SECTORS_PER_MB, TOTAL(write_sectors), TOTAL(write_time_ms)},
    {"discard_amount", "MB", SECTORS_PER_MB, TOTAL(discard_sectors)},
    {"discard_throughput", "MB/s", SECTORS_PER_MB, TOTAL(discard_sectors), TOTAL(discard_time_ms)},
    {"flush_amount", "count", 1, TOTAL(flush_count)},
    {"flush_time", "ms", 1, TOTAL(flush_time_ms)},
};

IMPORT_STATE(polls_by_disk, struct map)

static double growth(const SysStats__Disk *before, const SysStats__Disk *now, struct member total)
{
    return (double)(int64_t)((uint64_t)member_value(now, total) -
                             (uint64_t)member_value(before, total));
}

static double value_of(const struct disk_counter *counter, const SysStats__Disk *before,
                       const SysStats__Disk *now)
{
    const double amount = growth(before, now, counter->total) / counter->divisor;
    if (!counter->busy_ms.value)
        return amount;
    const double busy_ms = growth(before, now, counter->busy_ms);
    return busy_ms != 0 ? amount * 1000 / busy_ms : 0;
}

void disk_stats_add(struct import *import, int64_t ts, const SysStats__Disk *now)
{
    struct database *db = import->db;
    const string_id name = FIELD_STRING(db, now, device_name);
    SysStats__Disk *before = map_object(polls_by_disk(import), name, sizeof *before);
    const bool was_polled = before->base.descriptor;
    for (size_t i = 0; was_polled && i < COUNT_OF(disk_counters); i++) {
        const struct disk_counter *counter = &disk_counters[i];
        uint32_t track =
            track_get(import, &disk_kind, DIMENSIONS(name, intern_c(db, counter->name)));
        if (track_needs_details(import, track))
            track_row_at(db, track)->unit = intern_c(db, counter->unit);
        counter_add(import, ts, track, value_of(counter, before, now));
    }
    *before = *now; /* Only its numbers are read again. */
}
