/* The clock graph: converts a reading of any clock to trace time.
 *
 * A snapshot reads several clocks at one instant, which links them. A conversion follows the
 * shortest chain of links, and on each takes the last snapshot not after the reading. It uses only
 * the snapshots that precede the reading in the file, as Perfetto does; their number is the
 * reading's horizon. A zeroed struct is an empty graph. It is in pool memory.
 *
 * The files of a conversion share the clocks and links. Each has a struct of its own, which starts
 * as that of the file before it, so what later files add or choose does not change its times. */
#pragma once

#include "base/map.h"
#include "base/vec.h"

/* A clock's number in the trace format, with a number for its machine or sequence above it. */
typedef uint64_t clock_key;

enum {
    CLOCK_KEY_REALTIME = 1,
    CLOCK_KEY_REALTIME_COARSE = 2,
    CLOCK_KEY_MONOTONIC = 3,
    CLOCK_KEY_MONOTONIC_RAW = 5,
    CLOCK_KEY_BOOTTIME = 6,
    CLOCK_KEY_TRACE_FILE = 11, /* Timestamps as they stand in the file. */
};

#define HORIZON_ALL UINT32_MAX

enum { BUILTIN_CLOCKS = 64, SNAPSHOT_CLOCKS_MAX = 64 };

static inline bool clock_is_sequence_scoped(uint32_t clock)
{
    return clock >= BUILTIN_CLOCKS && clock < 128;
}

static inline clock_key clock_key_of(uint32_t clock, uint32_t owner)
{
    return (uint64_t)owner << 32 | clock;
}

/* Neither is for a sequence's clock. The second gives a file's own clock of that machine and kind.
 */
static inline uint32_t clock_key_machine(clock_key key)
{
    return (uint16_t)(key >> 32);
}

static inline clock_key clock_key_of_file(clock_key key, uint32_t file)
{
    return key | (uint64_t)(file + 1) << 48;
}

struct clock_reading {
    clock_key clock;
    int64_t value;
    int64_t unit_ns;
    bool incremental; /* Later timestamps on this clock are steps from the one before. */
};

struct clock {
    clock_key key;
    int64_t unit_ns;
    bool incremental;
    int64_t last_ns;   /* Of an incremental clock, as far as the scan has come. */
    int64_t latest_ns; /* The largest in a snapshot. */
    VEC(struct clock_link) links;
    VEC(uint32_t) onward;   /* Those of its links that a longer path may take. */
    struct map first_links; /* By the key of the clock that they lead to. */
    struct map series;      /* Its readings, by the set of clocks that were read with it. */
    uint32_t went_back_at;  /* The horizon from which it is no longer monotonic, or 0. */
};

struct clock_graph {
    struct map *clocks;
    uint32_t snapshot_count; /* The horizon at this point of the scan. */
    clock_key trace_clock;
    uint32_t file;
    struct map apart_from; /* By machine: the horizon from which the file has its own clocks. */
};

/* The graph of the next file. `last` is NULL for the first. */
struct clock_graph *clock_graph_follow(struct clock_graph *last, uint32_t file);

/* From the next snapshot on, the machine's keys stand for the file's own clocks. False if they did
 * already. */
bool clock_graph_keep_apart(struct clock_graph *graph, uint32_t machine);

/* What the key stands for in this file. */
clock_key clock_graph_resolve(const struct clock_graph *graph, clock_key key, uint32_t horizon);

/* Takes keys that are resolved. False, adding nothing, if the snapshot contradicts itself or
 * earlier ones. */
bool clock_graph_add(struct clock_graph *graph, const struct clock_reading *readings, size_t count);

/* NULL if no snapshot has read it. */
struct clock *clock_graph_find(const struct clock_graph *graph, clock_key key);

/* Remembers the last conversion, which nearly always serves the next. Start with a zeroed one. */
struct clock_converter {
    clock_key clock;
    uint32_t horizon;
    int64_t from, until; /* The readings for which `offset` holds. */
    int64_t offset;
};

enum clock_fault {
    CLOCK_CONVERTED,
    CLOCK_UNKNOWN_SOURCE,
    CLOCK_UNKNOWN_TARGET,
    CLOCK_NO_PATH,
    CLOCK_FAULTS
};

NOINLINE enum clock_fault clock_converter_aim(struct clock_converter *converter,
                                              const struct clock_graph *graph, clock_key clock,
                                              uint32_t horizon, int64_t ns);

/* Turns *ns, a reading in nanoseconds, into trace time. On a fault it stays as it is. */
static inline enum clock_fault clock_convert(struct clock_converter *converter,
                                             const struct clock_graph *graph, clock_key clock,
                                             uint32_t horizon, int64_t *ns)
{
    if (UNLIKELY(converter->clock != clock || converter->horizon != horizon ||
                 *ns < converter->from || *ns >= converter->until)) {
        enum clock_fault fault = clock_converter_aim(converter, graph, clock, horizon, *ns);
        if (fault)
            return fault;
    }
    *ns += converter->offset;
    return CLOCK_CONVERTED;
}
