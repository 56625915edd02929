/* Writes perf.data, for tests and benchmarks. It needs no test framework.
 *
 * Event number N has id N + 1. All have the fields of struct made_sample, and a trailer. */
#pragma once

#include "base/vec.h"

#include <linux/perf_event.h>
#include <stdio.h>

struct made_event {
    const char *name;
    uint32_t type;
    uint64_t config;
    bool reads_group;
};

struct made_sample {
    uint64_t time;
    uint32_t pid, tid, cpu, event;
    uint64_t period;
    uint64_t counts[2]; /* Of the first two events, if this one reads its group. */
    uint64_t chain[64]; /* From the leaf up, to the first 0. Kernel addresses have the top bit. */
};

struct perf_data {
    bool is_big_endian;
    struct made_event events[3]; /* To the first with no name. */
    struct buffer records;
    struct buffer features[256]; /* That of the events' names is added. */
};

/* Appends a value for each letter: 'q' a uint64_t, 'l' and 'h' an unsigned as 32 and 16 bits, 'z' a
 * text with its NUL, and 's' the same padded to 8 bytes. */
void perf_pack(const struct perf_data *data, struct buffer *out, const char *letters, ...);

void perf_add_record(struct perf_data *data, uint32_t type, unsigned misc, struct bytes body);
void perf_add_sample(struct perf_data *data, const struct made_sample *sample);
void perf_add_name(struct perf_data *data, uint64_t time, uint32_t pid, uint32_t tid,
                   const char *name, bool is_exec);

/* An MMAP2 of a process, or an MMAP of the kernel if the pid is -1. */
struct made_mapping {
    uint64_t time;
    uint32_t pid;
    uint64_t start, size, offset;
    const char *path;
    const char *build_id; /* Optional. */
};

void perf_add_mapping(struct perf_data *data, struct made_mapping mapping);

/* PERF_RECORD_FORK or PERF_RECORD_EXIT of a process. */
void perf_add_task(struct perf_data *data, uint32_t type, uint64_t time, uint32_t pid,
                   uint32_t parent);

struct bytes perf_as_file(struct perf_data *data);
struct bytes perf_as_pipe(struct perf_data *data);

/* About that many bytes of a busy machine with call chains. */
bool perf_write_workload(size_t bytes, FILE *out);
