/* The scan's pass over the records. It deals with all but samples, which it cuts into tasks. */
#pragma once

#include "parser/perf/recording.h"

struct perf_scan {
    struct perf_recording *recording;
    struct perf_sampler *sampler;
    struct perf_reader file;
    VEC(uint32_t) uncounted; /* The types of records with no row since the last that had a time. */
    struct buffer pieces;    /* Of a record that simpleperf has split. */
    uint64_t earliest;       /* Of the records that have a time, up to the first that is no COMM. */
    bool is_past_start;      /* That one has come. */

    /* The compressed records together are one zstd stream, which holds other records. */
    struct decompressor *decompressor;
    struct spool inflated;
    bool is_inflated, stream_has_failed, expands_too_far;
};

/* The first takes records of the file. The second comes last, for what those held compressed. */
void perf_walk(struct perf_scan *scan, struct perf_reader records);
void perf_walk_inflated(struct perf_scan *scan);

/* The first place that is marked stays. */
void perf_mark_cut_off(const struct perf_scan *scan, const char *at);
