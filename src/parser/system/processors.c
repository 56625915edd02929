/* The descriptions of the machine's CPUs and GPUs. */
#include "generated/tables/system.h"
#include "model/machine.h"
#include "parser/system/system.h"
#include "storage/arg_sets.h"

/* The bits of Cpu.features. */
static const char *const feature_keys[] = {"cpu_features.mte", "cpu_features.mte3"};

struct ranked_cpu {
    uint32_t strength, cpu;
};

static int by_strength(const void *a, const void *b)
{
    return COMPARE(((const struct ranked_cpu *)a)->strength,
                   ((const struct ranked_cpu *)b)->strength);
}

static uint32_t top_frequency(const CpuInfo__Cpu *cpu)
{
    uint32_t top = 0;
    for (size_t i = 0; i < cpu->n_frequencies; i++)
        top = MAX(top, cpu->frequencies[i]);
    return top;
}

/* Clusters count up from the weakest CPUs: by capacity, or else by top frequency, if
 * all have one. */
static void number_clusters(struct import *import, CpuInfo__Cpu *const *cpus, uint32_t count)
{
    bool all_capacities = true, all_frequencies = true;
    for (uint32_t i = 0; i < count; i++) {
        all_capacities &= cpus[i]->has_capacity != 0;
        all_frequencies &= cpus[i]->n_frequencies > 0;
    }
    VEC(struct ranked_cpu) ranked = {0};
    for (uint32_t i = 0; i < count; i++) {
        uint32_t by_frequency = all_frequencies ? top_frequency(cpus[i]) : 0;
        VEC_PUSH(&ranked,
                 (struct ranked_cpu){all_capacities ? cpus[i]->capacity : by_frequency, i});
    }
    VEC_SORT(&ranked, by_strength);
    int64_t cluster = 0;
    VEC_FOR_EACH (each, &ranked) {
        cluster += each > ranked.items && each->strength > each[-1].strength;
        cpu_get(import, each->cpu)->cluster_id = cluster;
    }
    VEC_FREE(&ranked);
}

static void add_identity(struct import *import, const CpuInfo__Cpu *cpu, struct arg_list *args)
{
    const CpuInfo__ArmIdentifier *arm = cpu->arm_identifier;
    if (arm) {
        args_add(args, "arm_cpu_implementer", ARG_UINT, arm->implementer);
        args_add(args, "arm_cpu_architecture", ARG_UINT, arm->architecture);
        args_add(args, "arm_cpu_variant", ARG_UINT, arm->variant);
        args_add(args, "arm_cpu_part", ARG_UINT, arm->part);
        args_add(args, "arm_cpu_revision", ARG_UINT, arm->revision);
    }
    for (size_t bit = 0; bit < COUNT_OF(feature_keys); bit++)
        if (cpu->features >> bit & 1)
            args_add(args, feature_keys[bit], ARG_BOOL, true);
    if (cpu->features)
        args_add(args, "cpu_features.raw_bitmap", ARG_UINT, (int64_t)cpu->features);
    if (cpu->features >> COUNT_OF(feature_keys))
        import_count(import, STAT_cpu_info_unknown_cpu_features);
}

/* A later description replaces only what it gives. */
static void set_unless_empty(struct database *db, int64_t *column, struct bytes text)
{
    if (text.size)
        *column = intern(db, text);
}

static void commit_unless_empty(struct database *db, int64_t *column, struct arg_list *args)
{
    if (args->count)
        *column = args_commit(db, args);
    VEC_FREE(args);
}

static void describe_cpu(struct import *import, uint32_t number, const CpuInfo__Cpu *cpu)
{
    struct database *db = import->db;
    struct cpu_row *row = cpu_get(import, number);
    const uint32_t ucpu = ucpu_of(import, number);
    set_unless_empty(db, &row->processor, FIELD_TEXT(cpu, processor));
    if (cpu->has_capacity)
        row->capacity = cpu->capacity;
    for (size_t i = 0; i < cpu->n_frequencies; i++)
        *cpu_available_frequencies_row_add(db) = (struct cpu_available_frequencies_row){
            .cpu = ucpu, .ucpu = ucpu, .freq = cpu->frequencies[i]};
    struct arg_list args = args_new(db);
    add_identity(import, cpu, &args);
    commit_unless_empty(db, &row->arg_set_id, &args);
}

void cpu_info_scan(struct import *import, const struct packet *packet)
{
    CpuInfo *info = PACKET_UNPACK(import, packet->payload, cpu_info);
    if (!info)
        return;
    if (info->n_cpus == 0) {
        import_count(import, STAT_cpu_info_empty);
    } else if (info->n_cpus > CPU_COUNT_MAX) {
        packet_count_malformed(import);
    } else {
        for (uint32_t i = 0; i < info->n_cpus; i++)
            describe_cpu(import, i, info->cpus[i]);
        number_clusters(import, info->cpus, (uint32_t)info->n_cpus);
        time_in_state_set_cpus(import, info);
    }
    PACKET_FREE(info);
}

static void describe_gpu(struct import *import, uint32_t number, const GpuInfo__Gpu *gpu)
{
    struct database *db = import->db;
    struct gpu_row *row = gpu_row_at(db, gpu_get(import, number));
    set_unless_empty(db, &row->name, FIELD_TEXT(gpu, name));
    set_unless_empty(db, &row->vendor, FIELD_TEXT(gpu, vendor));
    set_unless_empty(db, &row->model, FIELD_TEXT(gpu, model));
    set_unless_empty(db, &row->architecture, FIELD_TEXT(gpu, architecture));
    set_unless_empty(db, &row->pci_bdf, FIELD_TEXT(gpu, pci_bdf));

    struct buffer uuid = {0};
    for (size_t i = 0; i < gpu->uuid.len; i++)
        buffer_printf(&uuid, "%02x", gpu->uuid.data[i]);
    set_unless_empty(db, &row->uuid, buffer_bytes(&uuid));
    VEC_FREE(&uuid);

    struct arg_list args = args_new(db);
    for (size_t i = 0; i < gpu->n_extra_info; i++) {
        const GpuInfo__KeyValue *extra = gpu->extra_info[i];
        string_id key = FIELD_STRING(db, extra, key);
        if (key && extra->has_value)
            args_put(&args, key, key, ARG_STRING, FIELD_STRING(db, extra, value));
    }
    commit_unless_empty(db, &row->arg_set_id, &args);
}

void gpu_info_scan(struct import *import, const struct packet *packet)
{
    GpuInfo *info = PACKET_UNPACK(import, packet->payload, gpu_info);
    if (!info)
        return;
    for (uint32_t i = 0; i < info->n_gpus; i++)
        describe_gpu(import, i, info->gpus[i]);
    PACKET_FREE(info);
}
