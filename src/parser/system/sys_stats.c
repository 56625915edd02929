/* Counters that are polled for the whole machine, from /proc and /sys. */
#include "generated/wire/packet.h"
#include "model/counters.h"
#include "model/machine.h"
#include "parser/system/system.h"
#include "storage/arg_sets.h"

static const struct track_kind meminfo_kind = {"meminfo",
                                               TRACK_OF_COUNTERS,
                                               {{"meminfo_key", DIMENSION_TEXT}},
                                               .name = "{0}",
                                               .unit = "bytes"};
static const struct track_kind vmstat_kind = {
    "vmstat", TRACK_OF_COUNTERS, {{"vmstat_key", DIMENSION_TEXT}}, .name = "{0}"};
static const struct track_kind cpu_times_kind = {"cpustat",
                                                 TRACK_OF_COUNTERS,
                                                 {{"cpu"}, {"cpustat_key", DIMENSION_TEXT}},
                                                 .name = "cpu.times.{1}"};
static const struct track_kind irq_kind = {
    "num_irq", TRACK_OF_COUNTERS, {{"irq"}}, .name = "num_irq (id: {0})"};
static const struct track_kind softirq_kind = {
    "num_softirq", TRACK_OF_COUNTERS, {{"irq"}}, .name = "num_softirq (id: {0})"};
static const struct track_kind forks_kind = {"num_forks", TRACK_OF_COUNTERS, .name = "num_forks"};
static const struct track_kind irq_total_kind = {"num_irq_total", TRACK_OF_COUNTERS,
                                                 .name = "num_irq_total"};
static const struct track_kind softirq_total_kind = {"num_softirq_total", TRACK_OF_COUNTERS,
                                                     .name = "num_softirq_total"};
static const struct track_kind buddy_kind = {"buddyinfo",
                                             TRACK_OF_COUNTERS,
                                             {{"buddyinfo_node", DIMENSION_TEXT},
                                              {"buddyinfo_zone", DIMENSION_TEXT},
                                              {"buddyinfo_chunk_size_kb"}},
                                             .name = "mem.buddyinfo[{0}][{1}][{2} kB]"};
static const struct track_kind pressure_kind = {
    "psi", TRACK_OF_COUNTERS, {{"psi_resource", DIMENSION_TEXT}}, .name = "psi.{0}"};
static const struct track_kind thermal_kind = {"thermal_temperature_sys",
                                               TRACK_OF_COUNTERS,
                                               {{"thermal_zone", DIMENSION_TEXT}},
                                               .name = "{0}",
                                               .unit = "C"};
static const struct track_kind idle_state_kind = {"cpu_idle_state",
                                                  TRACK_OF_COUNTERS,
                                                  {{"cpu"}, {"state", DIMENSION_TEXT}},
                                                  .name = "cpuidle{0}.{1}",
                                                  .unit = "us"};
static const struct track_kind slab_kind = {"slabinfo",
                                            TRACK_OF_COUNTERS,
                                            {{"slab_name", DIMENSION_TEXT}},
                                            .name = "mem.slab.{0}",
                                            .unit = "bytes"};

/* The lines of /proc/meminfo, in the order of the MeminfoCounters enum. */
static const char *const meminfo_names[] = {
    "MemUnspecified", "MemTotal",     "MemFree",        "MemAvailable",  "Buffers",
    "Cached",         "SwapCached",   "Active",         "Inactive",      "Active(anon)",
    "Inactive(anon)", "Active(file)", "Inactive(file)", "Unevictable",   "Mlocked",
    "SwapTotal",      "SwapFree",     "Dirty",          "Writeback",     "AnonPages",
    "Mapped",         "Shmem",        "Slab",           "SReclaimable",  "SUnreclaim",
    "KernelStack",    "PageTables",   "CommitLimit",    "Committed_AS",  "VmallocTotal",
    "VmallocUsed",    "VmallocChunk", "CmaTotal",       "CmaFree",       "Gpu",
    "Zram",           "Misc",         "ION_heap",       "ION_heap_pool",
};

/* In the order of the PsiResource enum. */
static const char *const pressure_names[] = {
    "resource.unspecified", "cpu.some", "cpu.full", "io.some", "io.full", "mem.some", "mem.full",
};

IMPORT_STATE(vmstat_names, struct map)

/* One packet's counters. */
struct poll {
    struct import *import;
    int64_t ts;
};

static int64_t sample(const struct poll *poll, const struct track_kind *kind,
                      const struct dimension_values *values, double value)
{
    return counter_add(poll->import, poll->ts, track_get(poll->import, kind, values), value);
}

static string_id text_id(const struct poll *poll, ProtobufCBinaryData text)
{
    return intern(poll->import->db, text_or_empty(BYTES_OF_BINARY(text)));
}

static void add_meminfo(const struct poll *poll, const SysStats__Keyed *line)
{
    if (line->key >= COUNT_OF(meminfo_names))
        import_count(poll->import, STAT_meminfo_unknown_keys);
    else
        sample(poll, &meminfo_kind,
               DIMENSIONS(intern_c(poll->import->db, meminfo_names[line->key])),
               (double)line->value * KIB);
}

/* A line of /proc/vmstat is called as its enum value is, in lower case. NULL_STRING if unknown. */
static string_id name_vmstat(struct database *db, int32_t key)
{
    if (key == 0)
        return intern_c(db, "VmstatUnspecified");
    return enum_word(db, ENUM_VmstatCounters, BYTES("VMSTAT_"), (uint64_t)key, NULL);
}

static void add_vmstat(const struct poll *poll, const SysStats__Keyed *line)
{
    uint64_t *name = map_slot(vmstat_names(poll->import), line->key);
    if (!*name)
        *name = name_vmstat(poll->import->db, (int32_t)line->key);
    if (*name)
        sample(poll, &vmstat_kind, DIMENSIONS((int64_t)*name), (double)line->value);
    else
        import_count(poll->import, STAT_vmstat_unknown_keys);
}

static void add_cpu_times(const struct poll *poll, const SysStats__CpuTimes *cpu)
{
    if (!cpu->has_cpu_id) {
        import_count(poll->import, STAT_invalid_cpu_times);
        return;
    }
    const struct {
        const char *name;
        uint64_t ns;
    } times[] = {
        {"user_ns", cpu->user_ns},
        {"user_nice_ns", cpu->user_nice_ns},
        {"system_mode_ns", cpu->system_mode_ns},
        {"idle_ns", cpu->idle_ns},
        {"io_wait_ns", cpu->io_wait_ns},
        {"irq_ns", cpu->irq_ns},
        {"softirq_ns", cpu->softirq_ns},
        {"steal_ns", cpu->steal_ns},
    };
    for (size_t i = 0; i < COUNT_OF(times); i++)
        sample(poll, &cpu_times_kind,
               DIMENSIONS(cpu->cpu_id, intern_c(poll->import->db, times[i].name)),
               (double)times[i].ns);
}

static void add_irq(const struct poll *poll, const SysStats__Keyed *irq)
{
    sample(poll, &irq_kind, DIMENSIONS(irq->key), (double)irq->value);
}

static void add_softirq(const struct poll *poll, const SysStats__Keyed *irq)
{
    sample(poll, &softirq_kind, DIMENSIONS(irq->key), (double)irq->value);
}

static void add_device_frequency(const struct poll *poll, const SysStats__Named *device)
{
    sample(poll, &clock_frequency_kind, DIMENSIONS(text_id(poll, device->name)),
           (double)device->value);
}

static void add_free_blocks(const struct poll *poll, const SysStats__FreeBlocks *blocks)
{
    const string_id node = text_id(poll, blocks->node), zone = text_id(poll, blocks->zone);
    uint32_t block_size = system_page_size(poll->import);
    for (size_t order = 0; order < blocks->n_order_pages; order++, block_size *= 2)
        sample(poll, &buddy_kind, DIMENSIONS(node, zone, block_size / 1024),
               blocks->order_pages[order]);
}

static void add_disk(const struct poll *poll, const SysStats__Disk *disk)
{
    disk_stats_add(poll->import, poll->ts, disk);
}

static void add_pressure(const struct poll *poll, const SysStats__Keyed *stall)
{
    if (stall->key >= COUNT_OF(pressure_names))
        import_count(poll->import, STAT_psi_unknown_resource);
    else
        sample(poll, &pressure_kind,
               DIMENSIONS(intern_c(poll->import->db, pressure_names[stall->key])),
               (double)stall->value);
}

static void add_thermal_zone(const struct poll *poll, const SysStats__ThermalZone *zone)
{
    sample(poll, &thermal_kind, DIMENSIONS(text_id(poll, zone->type)), (double)zone->temp);
}

static void add_idle_states(const struct poll *poll, const SysStats__IdleStates *cpu)
{
    for (size_t i = 0; i < cpu->n_durations_us; i++)
        sample(poll, &idle_state_kind,
               DIMENSIONS(cpu->cpu_id, text_id(poll, cpu->durations_us[i]->name)),
               (double)cpu->durations_us[i]->value);
}

static void add_slab(const struct poll *poll, const SysStats__Slab *slab)
{
    struct database *db = poll->import->db;
    int64_t id =
        sample(poll, &slab_kind, DIMENSIONS(text_id(poll, slab->name)),
               (double)slab->pages_per_slab * slab->num_slabs * system_page_size(poll->import));
    struct arg_list args = args_new(db);
    args_add(&args, "pages_per_slab", ARG_UINT, slab->pages_per_slab);
    args_add(&args, "num_slabs", ARG_UINT, slab->num_slabs);
    counter_set_args(poll->import, id, args_commit(db, &args));
    VEC_FREE(&args);
}

static void add_plain_numbers(const struct poll *poll, const SysStats *stats)
{
    if (stats->has_num_forks)
        sample(poll, &forks_kind, NO_DIMENSIONS, (double)stats->num_forks);
    if (stats->has_num_irq_total)
        sample(poll, &irq_total_kind, NO_DIMENSIONS, (double)stats->num_irq_total);
    if (stats->has_num_softirq_total)
        sample(poll, &softirq_total_kind, NO_DIMENSIONS, (double)stats->num_softirq_total);
    for (uint32_t cpu = 0; cpu < stats->n_cpufreq_khz; cpu++)
        sample(poll, &cpu_frequency_kind, DIMENSIONS(cpu), stats->cpufreq_khz[cpu]);
    for (size_t i = 0; i < stats->n_gpufreq_mhz; i++)
        sample(poll, &gpu_frequency_kind, DIMENSIONS(gpu_get(poll->import, 0), 0),
               (double)stats->gpufreq_mhz[i]);
}

#define ADD_EACH(section, add)                      \
    for (size_t i = 0; i < stats->n_##section; i++) \
    (add)(&poll, stats->section[i])

void sys_stats_apply(struct import *import, const struct packet *packet)
{
    SysStats *stats = PACKET_UNPACK(import, packet->payload, sys_stats);
    if (!stats)
        return;
    const struct poll poll = {import, packet->ts};
    ADD_EACH(meminfo, add_meminfo);
    ADD_EACH(vmstat, add_vmstat);
    ADD_EACH(cpu_stat, add_cpu_times);
    ADD_EACH(num_irq, add_irq);
    ADD_EACH(num_softirq, add_softirq);
    ADD_EACH(devfreq, add_device_frequency);
    ADD_EACH(buddy_info, add_free_blocks);
    ADD_EACH(disk_stat, add_disk);
    ADD_EACH(psi, add_pressure);
    ADD_EACH(thermal_zone, add_thermal_zone);
    ADD_EACH(cpuidle_state, add_idle_states);
    ADD_EACH(slab_info, add_slab);
    add_plain_numbers(&poll, stats);
    PACKET_FREE(stats);
}
