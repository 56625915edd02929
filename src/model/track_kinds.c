#include "model/track_kinds.h"

#include "model/machine.h"
#include "model/threads.h"
#include "storage/arg_sets.h"

const struct track_kind cpu_frequency_kind = {
    "cpu_frequency", TRACK_OF_COUNTERS, {{"cpu"}}, .name = "cpufreq"};

const struct track_kind cpu_idle_kind = {
    "cpu_idle", TRACK_OF_COUNTERS, {{"cpu"}}, .name = "cpuidle"};

const struct track_kind gpu_frequency_kind = {
    "gpu_frequency", TRACK_OF_COUNTERS, {{"ugpu"}, {"gpu"}}, .name = "gpufreq", .unit = "kHz"};

const struct track_kind clock_frequency_kind = {"clock_frequency",
                                                TRACK_OF_COUNTERS,
                                                {{"linux_device", DIMENSION_TEXT}},
                                                .name = "{0} Frequency"};

const struct track_kind cpu_max_limit_kind = {
    "cpu_max_frequency_limit", TRACK_OF_COUNTERS, {{"cpu"}}, .name = "Cpu {0} Max Freq Limit"};

const struct track_kind cpu_min_limit_kind = {
    "cpu_min_frequency_limit", TRACK_OF_COUNTERS, {{"cpu"}}, .name = "Cpu {0} Min Freq Limit"};

const struct track_kind clock_state_kind = {
    "clock_state", TRACK_OF_COUNTERS, {{"linux_device", DIMENSION_TEXT}}, .name = "{0} State"};

const struct track_kind temperature_kind = {"thermal_temperature",
                                            TRACK_OF_COUNTERS,
                                            {{"thermal_zone", DIMENSION_TEXT}},
                                            .name = "{0} Temperature"};

const struct track_kind cooling_kind = {"cooling_device_counter",
                                        TRACK_OF_COUNTERS,
                                        {{"linux_device", DIMENSION_TEXT}},
                                        .name = "{0} Cooling Device"};

const struct track_kind battery_counter_kind = {
    "battery_counter",
    TRACK_OF_COUNTERS,
    {{"battery_name", DIMENSION_TEXT}, {"counter_name", DIMENSION_TEXT}},
    .name = "batt.{0}.{1}"};

const struct track_kind atrace_counter_kind = {
    "atrace_counter", TRACK_OF_COUNTERS, {{"upid"}, {"name", DIMENSION_TEXT}}, .name = "{1}"};

const struct track_kind battery_stats_kind = {
    "battery_stats", TRACK_OF_COUNTERS, {{"counter_key", DIMENSION_TEXT}}, .name = "{0}"};

const struct track_kind screen_state_kind = {"screen_state", TRACK_OF_COUNTERS,
                                             .name = "ScreenState"};

const struct track_kind device_state_kind = {"android_device_state", TRACK_OF_SLICES,
                                             .name = "DeviceStateChanged"};

const struct track_kind triggers_kind = {"triggers", TRACK_OF_SLICES, .name = "Trace Triggers"};

const struct track_kind legacy_global_instants_kind = {"legacy_chrome_global_instants",
                                                       .content = TRACK_OF_SLICES};

const struct track_kind process_instant_kind = {"chrome_process_instant", TRACK_OF_SLICES,
                                                .dimensions = {{"upid"}}};

const struct process_counter_kind oom_score_adj_kind = {
    {"oom_score_adj", TRACK_OF_COUNTERS, {{"upid"}}, .name = "oom_score_adj"},
    {"oom_score_adj_thread_fallback", TRACK_OF_COUNTERS, {{"utid"}}, .name = "oom_score_adj"},
};

static const char *describe_memory(const struct database *db, const struct dimension_values *values)
{
    static const struct {
        const char *key, *text;
    } descriptions[] = {
#define DESCRIPTION(key, text) {key, text},
#include "model/memory_descriptions.def"
#undef DESCRIPTION
    };
    for (size_t i = 0; i < COUNT_OF(descriptions); i++)
        if (bytes_equal(text_of(db, values->of[1]), bytes_of(descriptions[i].key)))
            return descriptions[i].text;
    return NULL;
}

const struct process_counter_kind process_memory_kind = {
    {"process_memory",
     TRACK_OF_COUNTERS,
     {{"upid"}, {"process_memory_key", DIMENSION_TEXT}},
     .name = "mem.{1}",
     .describe = describe_memory},
    {"process_memory_thread_fallback",
     TRACK_OF_COUNTERS,
     {{"utid"}, {"process_memory_key", DIMENSION_TEXT}},
     .name = "mem.{1}"},
};

uint32_t battery_track(struct import *import, struct bytes battery, struct bytes counter)
{
    struct database *db = import->db;
    uint32_t track =
        track_get(import, &battery_counter_kind,
                  DIMENSIONS(intern(db, battery.size ? battery : BYTES("")), intern(db, counter)));
    if (!battery.size && track_needs_details(import, track))
        track_row_at(db, track)->name = intern_printf(db, "batt.%.*s", BYTES_FORMAT(counter));
    return track;
}

static const struct track_kind thread_graph_kind = {
    "thread_funcgraph", TRACK_OF_SLICES, {{"utid"}}, .name = "Funcgraph"};
static const struct track_kind idle_graph_kind = {
    "cpu_funcgraph", TRACK_OF_SLICES, {{"cpu"}}, .name = "swapper{0} -funcgraph"};

uint32_t function_graph_track(struct import *import, uint32_t utid, uint32_t cpu)
{
    return utid != import->idle_utid ? track_get(import, &thread_graph_kind, DIMENSIONS(utid))
                                     : track_get(import, &idle_graph_kind, DIMENSIONS(cpu));
}

uint32_t chrome_instant_track(struct import *import, uint32_t upid)
{
    uint32_t track = upid == NO_ID ? track_get(import, &legacy_global_instants_kind, NO_DIMENSIONS)
                                   : track_get(import, &process_instant_kind, DIMENSIONS(upid));
    if (track_needs_details(import, track)) {
        struct arg_list args = args_new(import->db);
        args_add_string(&args, "source", BYTES("chrome"));
        track_set_args(import, track, &args);
        VEC_FREE(&args);
    }
    return track;
}

uint32_t gpu_memory_track(struct import *import, uint32_t gpu, uint32_t upid)
{
    static const struct track_kind total_kind = {
        "gpu_memory", TRACK_OF_COUNTERS, {{"ugpu"}, {"gpu"}}, "GPU Memory", "bytes"};
    static const struct track_kind process_kind = {"process_gpu_memory",
                                                   TRACK_OF_COUNTERS,
                                                   {{"ugpu"}, {"gpu"}, {"upid"}},
                                                   "GPU Memory",
                                                   "bytes"};
    uint32_t ugpu = gpu_get(import, gpu);
    return upid == NO_ID ? track_get(import, &total_kind, DIMENSIONS(ugpu, gpu))
                         : track_get(import, &process_kind, DIMENSIONS(ugpu, gpu, upid));
}
