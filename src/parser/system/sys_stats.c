/* Counters that are polled for the whole machine, from /proc and /sys. */
#include "generated/wire/packet.h"
#include "model/counters.h"
#include "model/machine.h"
#include "parser/system/system.h"
#include "storage/arg_sets.h"
#include "wire/descriptor.h"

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

static double number_in(struct bytes message, uint32_t field)
{
    return (double)proto_find(message, field).value;
}

static string_id text_in(const struct poll *poll, struct bytes message, uint32_t field)
{
    return intern(poll->import->db, text_or_empty(proto_find(message, field).bytes));
}

static void add_meminfo(const struct poll *poll, struct bytes message)
{
    uint64_t key = proto_find(message, SysStats_MeminfoValue_key).value;
    if (key >= COUNT_OF(meminfo_names))
        import_count(poll->import, STAT_meminfo_unknown_keys);
    else
        sample(poll, &meminfo_kind, DIMENSIONS(intern_c(poll->import->db, meminfo_names[key])),
               number_in(message, SysStats_MeminfoValue_value) * KIB);
}

/* A line of /proc/vmstat is called as its enum value is, in lower case. NULL_STRING if unknown. */
static string_id name_vmstat(struct database *db, int32_t key)
{
    if (key == 0)
        return intern_c(db, "VmstatUnspecified");
    return enum_word(db, ENUM_VmstatCounters, BYTES("VMSTAT_"), (uint64_t)key, NULL);
}

static void add_vmstat(const struct poll *poll, struct bytes message)
{
    uint32_t key = (uint32_t)proto_find(message, SysStats_VmstatValue_key).value;
    uint64_t *name = map_slot(vmstat_names(poll->import), key);
    if (!*name)
        *name = name_vmstat(poll->import->db, (int32_t)key);
    if (*name)
        sample(poll, &vmstat_kind, DIMENSIONS((int64_t)*name),
               number_in(message, SysStats_VmstatValue_value));
    else
        import_count(poll->import, STAT_vmstat_unknown_keys);
}

static void add_cpu_times(const struct poll *poll, struct bytes message)
{
    const struct flat_message times = flat_message_of(message);
    const struct field *cpu = &times.of[SysStats_CpuTimes_cpu_id];
    if (!cpu->number) {
        import_count(poll->import, STAT_invalid_cpu_times);
        return;
    }
    for (uint32_t field = SysStats_CpuTimes_user_ns; field <= SysStats_CpuTimes_steal_ns; field++) {
        struct bytes name = descriptor_field(builtin_type(MESSAGE_SysStats_CpuTimes), field)->name;
        sample(poll, &cpu_times_kind,
               DIMENSIONS((uint32_t)cpu->value, intern(poll->import->db, name)),
               (double)times.of[field].value);
    }
}

static void add_interrupts(const struct poll *poll, const struct track_kind *kind,
                           struct bytes message)
{
    sample(poll, kind, DIMENSIONS((uint32_t)proto_find(message, SysStats_InterruptCount_irq).value),
           number_in(message, SysStats_InterruptCount_count));
}

static void add_free_blocks(const struct poll *poll, struct bytes message)
{
    string_id node = text_in(poll, message, SysStats_BuddyInfo_node);
    string_id zone = text_in(poll, message, SysStats_BuddyInfo_zone);
    uint32_t block_size = system_page_size(poll->import);
    PROTO_FOR_EACH (field, message) {
        if (field.number != SysStats_BuddyInfo_order_pages)
            continue;
        sample(poll, &buddy_kind, DIMENSIONS(node, zone, block_size / 1024), (double)field.value);
        block_size *= 2;
    }
}

static void add_pressure(const struct poll *poll, struct bytes message)
{
    uint64_t resource = proto_find(message, SysStats_PsiSample_resource).value;
    if (resource >= COUNT_OF(pressure_names))
        import_count(poll->import, STAT_psi_unknown_resource);
    else
        sample(poll, &pressure_kind,
               DIMENSIONS(intern_c(poll->import->db, pressure_names[resource])),
               number_in(message, SysStats_PsiSample_total_ns));
}

static void add_idle_states(const struct poll *poll, struct bytes message)
{
    uint32_t cpu = (uint32_t)proto_find(message, SysStats_CpuIdleState_cpu_id).value;
    PROTO_FOR_EACH (entry, message)
        if (entry.number == SysStats_CpuIdleState_cpuidle_state_entry)
            sample(poll, &idle_state_kind,
                   DIMENSIONS(cpu, text_in(poll, entry.bytes, SysStats_CpuIdleStateEntry_state)),
                   number_in(entry.bytes, SysStats_CpuIdleStateEntry_duration_us));
}

static void add_slab(const struct poll *poll, struct bytes message)
{
    struct database *db = poll->import->db;
    uint32_t pages = (uint32_t)proto_find(message, SysStats_SlabInfo_pages_per_slab).value;
    uint32_t slabs = (uint32_t)proto_find(message, SysStats_SlabInfo_num_slabs).value;
    int64_t id =
        sample(poll, &slab_kind, DIMENSIONS(text_in(poll, message, SysStats_SlabInfo_name)),
               (double)pages * slabs * system_page_size(poll->import));
    struct arg_list args = args_new(db);
    args_add(&args, "pages_per_slab", ARG_UINT, pages);
    args_add(&args, "num_slabs", ARG_UINT, slabs);
    counter_set_args(poll->import, id, args_commit(db, &args));
    VEC_FREE(&args);
}

static void add_thermal_zone(const struct poll *poll, struct bytes message)
{
    sample(poll, &thermal_kind, DIMENSIONS(text_in(poll, message, SysStats_ThermalZone_type)),
           number_in(message, SysStats_ThermalZone_temp));
}

static void add_device_frequency(const struct poll *poll, struct bytes message)
{
    sample(poll, &clock_frequency_kind,
           DIMENSIONS(text_in(poll, message, SysStats_DevfreqValue_key)),
           number_in(message, SysStats_DevfreqValue_value));
}

static void add_irq(const struct poll *poll, struct bytes message)
{
    add_interrupts(poll, &irq_kind, message);
}

static void add_softirq(const struct poll *poll, struct bytes message)
{
    add_interrupts(poll, &softirq_kind, message);
}

static void add_disk(const struct poll *poll, struct bytes message)
{
    disk_stats_add(poll->import, poll->ts, message);
}

/* By field number: the reader of a message, or the track of a plain number. */
static const struct section {
    void (*add)(const struct poll *poll, struct bytes message);
    const struct track_kind *total;
} sections[] = {
    [SysStats_meminfo] = {add_meminfo},
    [SysStats_vmstat] = {add_vmstat},
    [SysStats_cpu_stat] = {add_cpu_times},
    [SysStats_num_irq] = {add_irq},
    [SysStats_num_softirq] = {add_softirq},
    [SysStats_devfreq] = {add_device_frequency},
    [SysStats_buddy_info] = {add_free_blocks},
    [SysStats_disk_stat] = {add_disk},
    [SysStats_psi] = {add_pressure},
    [SysStats_thermal_zone] = {add_thermal_zone},
    [SysStats_cpuidle_state] = {add_idle_states},
    [SysStats_slab_info] = {add_slab},
    [SysStats_num_forks] = {.total = &forks_kind},
    [SysStats_num_irq_total] = {.total = &irq_total_kind},
    [SysStats_num_softirq_total] = {.total = &softirq_total_kind},
};

void sys_stats_apply(struct import *import, const struct packet *packet)
{
    const struct poll poll = {import, packet->ts};
    uint32_t cpu = 0;
    PROTO_FOR_EACH (field, packet->payload) {
        const struct section *section =
            &sections[field.number < COUNT_OF(sections) ? field.number : 0];
        if (section->add)
            section->add(&poll, field.bytes);
        else if (section->total)
            sample(&poll, section->total, NO_DIMENSIONS, (double)field.value);
        else if (field.number == SysStats_cpufreq_khz)
            sample(&poll, &cpu_frequency_kind, DIMENSIONS(cpu++), (double)field.value);
        else if (field.number == SysStats_gpufreq_mhz)
            sample(&poll, &gpu_frequency_kind, DIMENSIONS(gpu_get(import, 0), 0),
                   (double)field.value);
    }
}
