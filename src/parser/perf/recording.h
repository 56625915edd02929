/* One perf.data file, as the parts of its reader share it.
 *
 *   scan.c        the header
 *   walk.c        a pass over the records, which cuts them into tasks
 *   features.c    the sections that describe the recording
 *   samples.c     samples and their counters: decoded in workers, applied in the merge
 *   processes.c   threads, and what each process has mapped at the time
 *   stacks.c      addresses into callsites
 *
 * Perfetto's tables list what Perfetto finds. What else is known goes in those of perf.sql. */
#pragma once

#include "model/import.h"
#include "parser/perf/events.h"
#include "parser/perf/symbols.h"

struct perf_process {
    struct address_map mappings;
    struct address_map before_exec; /* Until it is seen to run its new program. */
    struct address_map listed;      /* All that its own records have mapped, as in Perfetto. */
    uint64_t version;               /* Changes with any of them, and is no other process's. */
    string_id inherited_name;       /* Until it has one of its own. */
    bool is_fork_unsampled;         /* Its first sample adds its row of forked_process. */
};

struct perf_kernel {
    struct address_map image, modules;
    struct perf_mapping *last_image;
};

struct perf_recording {
    struct import *import;
    uint32_t lane;

    /* What the scan finds. */
    struct perf_events events;
    struct perf_symbols symbols;
    struct map build_ids; /* By pid and path. */
    struct buffer command;
    bool is_big_endian, is_simpleperf, is_part_of_folder;
    struct perf_reader first_mappings; /* Records that simpleperf keeps apart. */
    VEC(struct perf_record) untimed;   /* They describe the start, and wait for the merge. */

    /* The merge's. */
    struct map processes; /* By pid. */
    struct map exited;    /* Tids. */
    struct perf_kernel host, guest;
    uint64_t last_version, kernel_version;
    bool hides_untimed; /* Their mappings are not listed yet: see perf_samples_hide_untimed(). */
    struct map known_stacks, known_frames;
    VEC(struct chain_link) chain;
};

/* features.c. The first two count what they cannot read. */
void perf_feature_read(struct perf_recording *recording, uint64_t id, struct perf_reader section);
void perf_build_id_read(struct perf_recording *recording, struct perf_record record);

/* Absent if the file lists none. */
struct bytes perf_build_id_of(const struct perf_recording *recording, uint32_t pid,
                              struct bytes path);

/* samples.c. The first adds the lane, and the last is for when all events are known. */
struct perf_sampler *perf_samples_begin(struct perf_recording *recording);
void perf_samples_add_task(struct perf_sampler *sampler, struct perf_reader records);
void perf_samples_describe(struct perf_sampler *sampler);

/* Has the merge pass the record to perf_processes_apply(). Time 0 stands for the start. */
void perf_samples_interleave(struct perf_recording *recording, const struct perf_record *record,
                             uint64_t time);

/* Perfetto applies the records with no time where the file's first record with one is, and samples
 * of other CPUs may be earlier. Until that time, frames do not list their mappings. */
void perf_samples_hide_untimed(struct perf_recording *recording, uint64_t until);

/* processes.c. Takes a record of a mapping, a name, or a thread's start or end. */
void perf_processes_apply(struct perf_recording *recording, int64_t ts, struct perf_record record);

/* Notes that the process was sampled in that PERF_RECORD_MISC_* mode. */
struct perf_process *perf_process_sampled(struct perf_recording *recording, uint32_t pid,
                                          unsigned mode);

/* What is mapped at an address, and what stack_profile_frame is to name. Perfetto follows neither
 * fork nor exec, so they can differ. NULL stands for nothing. */
struct perf_place {
    const struct perf_mapping *actual, *listed;
};

struct perf_place perf_place_of(const struct perf_recording *recording,
                                const struct perf_process *process, unsigned mode,
                                uint64_t address);

/* stacks.c */
struct perf_stack {
    struct perf_reader chain; /* As in the sample. If it has no address, `ip` is the stack. */
    uint64_t ip;
    uint64_t hash; /* Of both, and of the mode. */
};

struct perf_stack perf_stack_of(const struct perf_sample *sample, unsigned mode);

int64_t perf_callsite(struct perf_recording *recording, const struct perf_process *process,
                      int64_t upid, unsigned mode, const struct perf_stack *stack);

/* Starts to load what perf_callsite() will look for first. */
void perf_callsite_foresee(const struct perf_recording *recording, uint32_t pid,
                           const struct perf_stack *stack);

static inline void perf_count_malformed(const struct import *import, struct stats *stats,
                                        const struct perf_record *record)
{
    ++*stats_at(stats, STAT_perf_record_skipped, record->type);
    import_count_corrupt(import, stats, record->body.rest);
}
