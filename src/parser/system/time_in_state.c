/* The milliseconds that a thread has spent at each CPU frequency. Each thread has one counter
 * track, and a sample's arguments say which frequency of which cluster it is about. */
#include "model/counters.h"
#include "model/threads.h"
#include "parser/system/system.h"
#include "storage/arg_sets.h"

/* A full report makes a sample of every frequency, so their number must be bounded. */
enum { FREQUENCIES_MAX = 2048 };

static const struct track_kind time_in_state_kind = {
    "time_in_state", TRACK_OF_COUNTERS, {{"utid"}}, .name = "time_in_state", .unit = "ms"};

struct frequency {
    uint32_t khz;
    uint32_t cluster_cpu; /* The first of the neighbouring CPUs that have the same frequencies. */
    bool of_cluster_cpu;
    uint64_t last_report; /* The last that named it. */
};

struct frequencies {
    VEC(struct frequency) all; /* Of each CPU in turn. Reports index them from 1. */
    uint64_t report;
};

IMPORT_STATE(frequencies_of, struct frequencies)

static bool same_frequencies(const CpuInfo__Cpu *a, const CpuInfo__Cpu *b)
{
    return bytes_equal(
        (struct bytes){(const char *)a->frequencies, a->n_frequencies * sizeof(uint32_t)},
        (struct bytes){(const char *)b->frequencies, b->n_frequencies * sizeof(uint32_t)});
}

void time_in_state_set_cpus(struct import *import, const CpuInfo *info)
{
    struct frequencies *known = frequencies_of(import);
    known->all.count = 0;
    uint32_t cluster_cpu = 0;
    for (uint32_t cpu = 0; cpu < info->n_cpus; cpu++) {
        const CpuInfo__Cpu *described = info->cpus[cpu];
        if (!same_frequencies(described, info->cpus[cluster_cpu]))
            cluster_cpu = cpu;
        for (size_t i = 0; i < described->n_frequencies && known->all.count < FREQUENCIES_MAX; i++)
            VEC_PUSH(&known->all, (struct frequency){described->frequencies[i], cluster_cpu,
                                                     cpu == cluster_cpu});
    }
}

static void add_sample(struct import *import, int64_t ts, uint32_t utid,
                       const struct frequency *frequency, uint64_t ticks)
{
    uint32_t track = track_get(import, &time_in_state_kind, DIMENSIONS(utid));
    int64_t id = counter_add(import, ts, track,
                             (double)ticks * 1000 / (double)system_ticks_per_second(import));
    struct arg_list args = args_new(import->db);
    args_add(&args, "time_in_state_cpu_id", ARG_UINT, frequency->cluster_cpu);
    args_add(&args, "freq", ARG_UINT, frequency->khz);
    counter_set_args(import, id, args_commit(import->db, &args));
    VEC_FREE(&args);
}

void time_in_state_add(struct import *import, int64_t ts, uint32_t pid,
                       const ProcessStats__Thread *thread)
{
    uint32_t utid = thread_get_in_process(import, thread->tid, pid);
    struct frequencies *known = frequencies_of(import);
    known->report++;
    for (size_t i = 0; i < MIN(thread->n_cpu_freq_indices, thread->n_cpu_freq_ticks); i++) {
        uint32_t index = thread->cpu_freq_indices[i];
        if (index == 0 || index > known->all.count) {
            import_count(import, STAT_thread_time_in_state_unknown_cpu_freq);
            continue;
        }
        known->all.items[index - 1].last_report = known->report;
        add_sample(import, ts, utid, &known->all.items[index - 1], thread->cpu_freq_ticks[i]);
    }
    /* What a full report leaves out is zero. */
    if (thread->cpu_freq_full)
        VEC_FOR_EACH (frequency, &known->all)
            if (frequency->of_cluster_cpu && frequency->last_report != known->report)
                add_sample(import, ts, utid, frequency, 0);
}
