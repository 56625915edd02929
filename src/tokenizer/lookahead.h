/* What lets the scan pass over most of a trace's bytes: stretches of plain packets, which it can
 * file as one, and the run of events in an ftrace bundle.
 *
 * In a large trace, helpers look for both ahead of the scan. A helper has to guess where a packet
 * begins, but a wrong guess does no harm: a finding depends only on the bytes from its start on,
 * and the scan uses it only if it arrives at that very place. */
#pragma once

#include "base/bytes.h"
#include "base/helpers.h"

/* Neighbouring plain packets of one sequence. */
struct stretch {
    uint32_t count, needing_state;
    uint32_t sequence;
    uint32_t named_clock; /* The one clock that any of them name, or 0. */
    bool has_implied_clock;
    int64_t implied_ts_sum; /* Of those that name none. */
};

struct finding {
    struct bytes packets;   /* With their framing. */
    struct stretch stretch; /* If its count is 0, they are one packet, */
    struct bytes events;    /* in which these bytes are well-formed `event` fields of a bundle. */
};

struct lookahead {
    struct helpers *helpers;
    struct bytes trace;
    struct chunk_job *jobs; /* A ring, or NULL if nobody looks ahead. */
    size_t job_count, first_chunk, end_chunk, next_finding;
};

struct lookahead lookahead_open(struct bytes trace, struct helpers *helpers);

/* Waits for the helpers. */
void lookahead_close(struct lookahead *lookahead);

/* What is at the start of `rest`, or a zeroed finding. Calls must go forward through the trace, but
 * `rest` may also lie outside it. */
struct finding lookahead_at(struct lookahead *lookahead, struct bytes rest);
