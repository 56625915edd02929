/* FtraceStats packets, as rows of `stats`. */
#include "generated/wire/ftrace.h"
#include "parser/ftrace/bundle.h"
#include "parser/ftrace/report.pb-c.h"

#include <math.h>

/* The counters of a figure that is read at both ends of the trace.
 * STAT_COUNT: there is no delta. */
struct gauge {
    enum stat_name begin, end, delta;
};

#define READINGS(stem) ((struct gauge){STAT_##stem##_begin, STAT_##stem##_end, STAT_COUNT})
#define GAUGE(stem) ((struct gauge){STAT_##stem##_begin, STAT_##stem##_end, STAT_##stem##_delta})

struct reports {
    struct map sequences_with_errors; /* Each repeats its setup errors. */
};

IMPORT_STATE(reports_of, struct reports)

static int64_t nanoseconds_of(double seconds)
{
    double ns = seconds * 1e9;
    return ns >= 0x1p63 ? INT64_MAX : ns < -0x1p63 || isnan(ns) ? INT64_MIN : (int64_t)ns;
}

static void add_buffer(struct stats *stats, const FtraceBufferStats *buffer, bool at_end)
{
    const struct {
        struct gauge gauge;
        uint64_t value;
    } figures[] = {
        {GAUGE(ftrace_cpu_entries), buffer->entries},
        {GAUGE(ftrace_cpu_overrun), buffer->overrun},
        {GAUGE(ftrace_cpu_commit_overrun), buffer->commit_overrun},
        {GAUGE(ftrace_cpu_bytes), buffer->bytes},
        {GAUGE(ftrace_cpu_dropped_events), buffer->dropped_events},
        {GAUGE(ftrace_cpu_read_events), buffer->read_events},
        {READINGS(ftrace_cpu_bytes_read), buffer->bytes},
        {READINGS(ftrace_cpu_now_ts), (uint64_t)nanoseconds_of(buffer->now_seconds)},
        {READINGS(ftrace_cpu_oldest_event_ts),
         (uint64_t)nanoseconds_of(buffer->oldest_event_seconds)},
    };
    int32_t cpu = (int32_t)buffer->cpu;
    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        struct gauge gauge = figures[i].gauge;
        *stats_at(stats, at_end ? gauge.end : gauge.begin, cpu) = (int64_t)figures[i].value;
        const int64_t *begin = stats_find(stats, gauge.begin, cpu);
        if (at_end && begin && gauge.delta != STAT_COUNT)
            *stats_at(stats, gauge.delta, cpu) = (int64_t)(figures[i].value - (uint64_t)*begin);
    }
}

static void add_probe_figure(struct stats *stats, struct gauge gauge, int64_t value, bool at_end)
{
    stats_set(stats, at_end ? gauge.end : gauge.begin, value);
    int64_t begin = stats->single[gauge.begin];
    if (at_end && begin)
        stats_set(stats, gauge.delta, (int64_t)((uint64_t)value - (uint64_t)begin));
}

static void add_setup_errors(struct import *import, const FtraceReport *report, uint32_t sequence)
{
    size_t errors = report->n_failed_events + report->n_unknown_events +
                    (report->atrace_errors.len > 0) + (report->exclusive_feature_error.len > 0);
    if (errors && !(*map_slot(&reports_of(import)->sequences_with_errors, sequence))++)
        stats_add(import->stats, STAT_ftrace_setup_errors, (int64_t)errors);
}

static void add_report(struct import *import, const FtraceReport *report, uint32_t sequence)
{
    bool at_end = report->phase == FtraceStats_END_OF_TRACE;
    for (size_t i = 0; i < report->n_buffers; i++)
        add_buffer(import->stats, report->buffers[i], at_end);
    const FtraceProbeStats *probes = report->kprobes;
    add_probe_figure(import->stats, GAUGE(ftrace_kprobe_hits), probes ? probes->hits : 0, at_end);
    add_probe_figure(import->stats, GAUGE(ftrace_kprobe_misses), probes ? probes->misses : 0,
                     at_end);
    if (!at_end)
        add_setup_errors(import, report, sequence);
    if (!at_end && report->preserves_buffer)
        ftrace_keep_early_events(import);
    /* Pages padded with zeros are common, and lose nothing. */
    for (size_t i = 0; i < report->n_parse_errors; i++)
        import_count(import,
                     report->parse_errors[i] == FtraceParseStatus_FTRACE_STATUS_ABI_ZERO_DATA_LENGTH
                         ? STAT_ftrace_abi_errors_skipped_zero_data_length
                         : STAT_tracemill_ftrace_recorder_errors);
}

void ftrace_scan_stats(struct import *import, const struct packet *packet)
{
    FtraceReport *report = PACKET_UNPACK(import, packet->payload, ftrace_report);
    if (!report)
        return;
    if (report->phase == FtraceStats_START_OF_TRACE || report->phase == FtraceStats_END_OF_TRACE)
        add_report(import, report, packet->state->sequence->id);
    else
        packet_count_malformed(import);
    PACKET_FREE(report);
}
