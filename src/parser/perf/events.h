/* The events that a perf.data file samples or counts. Each says which fields its records have. */
#pragma once

#include "base/map.h"
#include "base/vec.h"
#include "parser/perf/records.h"

struct perf_event {
    uint32_t type;
    uint64_t config;
    uint64_t sample_type, read_format; /* PERF_SAMPLE_* and PERF_FORMAT_* */
    uint64_t period;                   /* 0 if it is sampled at a frequency. */
    uint32_t clock;                    /* In the trace format's numbers. */
    bool has_trailers;                 /* Other records end with a sample's identifying fields. */
    bool is_inherited, is_timebase;
    bool defers_unwinding; /* Samples may hold a copy of the stack, or branches, for later. */
    struct bytes name;     /* Absent if the file gives none. */
};

struct perf_events {
    VEC(struct perf_event) all;
    struct map
        by_id; /* Indexes. An event has an id for each CPU or thread that it was opened on. */
    struct map names; /* Those that are given by type and config. */
};

/* From a perf_event_attr and an array of ids. */
void perf_events_add(struct perf_events *events, struct perf_reader attr, struct perf_reader ids);

/* NULL if there is none. */
struct perf_event *perf_event_of_id(const struct perf_events *events, uint64_t id);

/* For the events of that type and config that have no name of their own. */
void perf_events_name(struct perf_events *events, uint32_t type, uint64_t config,
                      struct bytes name);

/* Its name, or one that is made from its type. False for the latter. */
bool perf_event_append_name(const struct perf_events *events, const struct perf_event *event,
                            struct buffer *name);

/* NULL if it is not known. */
const char *perf_event_unit(const struct perf_event *event);

/* Whether each sample says which event it is of, or need not. */
bool perf_events_are_distinct(const struct perf_events *events);

#define PERF_NO_CPU UINT32_MAX

struct perf_sample {
    uint32_t event; /* An index. */
    uint32_t pid, tid, cpu;
    uint64_t time, period, ip;
    bool is_not_unwound;
    struct perf_reader counts; /* See perf_take_count(). Absent without PERF_SAMPLE_READ. */
    struct perf_reader chain;  /* Addresses from the leaf up, and marks of the CPU's mode. */
};

/* False if it is malformed, or of no known event. */
bool perf_sample_read(const struct perf_events *events, const struct perf_record *record,
                      struct perf_sample *sample);

struct perf_count {
    uint64_t value, id; /* The id is 0 if the event gives none. */
};

/* The next of a sample's `counts`, which must not be empty. */
struct perf_count perf_take_count(const struct perf_event *event, struct perf_reader *counts);

/* The time of any of the kernel's records but a sample. 0 if it has none. */
uint64_t perf_record_time(const struct perf_events *events, const struct perf_record *record);
