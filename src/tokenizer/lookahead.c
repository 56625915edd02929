#include "tokenizer/lookahead.h"

#include "base/pool.h"
#include "generated/wire/ftrace.h"
#include "tokenizer/plain_packet.h"

#define CHUNK_BYTES MIB

enum { FINDINGS_PER_CHUNK = 2048, CHUNKS_PER_THREAD = 3, FINDINGS_AHEAD = 4 };

struct chunk_job {
    struct job job;
    struct bytes rest; /* Of the trace, from the chunk's start. */
    size_t count;
    struct finding findings[FINDINGS_PER_CHUNK];
};

/* It ends with the first packet that reaches past `most` bytes. */
static struct finding read_stretch(struct bytes data, size_t most)
{
    struct stretch stretch = {0};
    struct plain_packet packet;
    size_t size = 0;
    for (struct bytes rest = data; size < most && plain_packet_take(&rest, &packet);
         size = data.size - rest.size) {
        if (UNLIKELY(packet.sequence != stretch.sequence) && stretch.count)
            break;
        if (!packet.clock) {
            stretch.has_implied_clock = true;
            stretch.implied_ts_sum += (int64_t)packet.ts;
        } else if (stretch.named_clock && packet.clock != stretch.named_clock) {
            break;
        } else {
            stretch.named_clock = (uint32_t)packet.clock;
        }
        stretch.sequence = (uint32_t)packet.sequence;
        stretch.needing_state += packet.flags != 0;
        stretch.count++;
    }
    return (struct finding){{data.data, size}, stretch};
}

static struct bytes first_events(struct bytes bundle)
{
    struct cursor fields = cursor_over(bundle);
    const uint8_t *first = fields.at, *end = NULL;
    for (struct field field; cursor_next(&fields, &field);) {
        PREFETCH_BEYOND(fields.at, 2 * KIB);
        if (LIKELY(field.number == FtraceEventBundle_event))
            end = fields.at;
        else if (end)
            break;
        else
            first = fields.at;
    }
    return end ? (struct bytes){(const char *)first, (size_t)(end - first)} : NO_BYTES;
}

/* Its `packets` are empty if the framing ends there. */
static struct finding read_other(struct bytes data)
{
    struct cursor fields = cursor_over(data);
    struct field packet = {0};
    cursor_next(&fields, &packet);
    return (struct finding){
        .packets = {data.data, (size_t)((const char *)fields.at - data.data)},
        .events = first_events(proto_find(packet.bytes, TracePacket_ftrace_events).bytes)};
}

static void search_chunk(struct job *base, unsigned thread)
{
    (void)thread;
    struct chunk_job *job = (struct chunk_job *)base;
    job->count = 0;
    for (size_t at = frames_find(job->rest, CHUNK_BYTES);
         at < CHUNK_BYTES && job->count < FINDINGS_PER_CHUNK;) {
        const struct bytes rest = bytes_after(job->rest, at);
        struct finding finding = read_stretch(rest, CHUNK_BYTES - at);
        if (!finding.stretch.count)
            finding = read_other(rest);
        if (!finding.packets.size)
            return;
        if (finding.stretch.count || finding.events.size)
            job->findings[job->count++] = finding;
        at += finding.packets.size;
    }
}

static struct chunk_job *job_of(const struct lookahead *lookahead, size_t chunk)
{
    return &lookahead->jobs[chunk % lookahead->job_count];
}

static void forget_before(struct lookahead *lookahead, size_t chunk)
{
    for (; lookahead->first_chunk < MIN(chunk, lookahead->end_chunk); lookahead->first_chunk++)
        helpers_wait(lookahead->helpers, &job_of(lookahead, lookahead->first_chunk)->job);
    lookahead->first_chunk = chunk;
    lookahead->end_chunk = MAX(lookahead->end_chunk, chunk);
    lookahead->next_finding = 0;
}

/* Makes `chunk` the first of those that are being searched, and waits for it. */
static void move_to(struct lookahead *lookahead, size_t chunk)
{
    forget_before(lookahead, chunk);
    for (; lookahead->end_chunk < chunk + lookahead->job_count &&
           lookahead->end_chunk * CHUNK_BYTES < lookahead->trace.size;
         lookahead->end_chunk++) {
        struct chunk_job *job = job_of(lookahead, lookahead->end_chunk);
        job->job.run = search_chunk;
        job->job.kind = JOB_LOOKAHEAD;
        job->rest = bytes_after(lookahead->trace, lookahead->end_chunk * CHUNK_BYTES);
        helpers_submit(lookahead->helpers, &job->job);
    }
    helpers_wait(lookahead->helpers, &job_of(lookahead, chunk)->job);
}

struct finding lookahead_at(struct lookahead *lookahead, struct bytes rest)
{
    const size_t offset = (uintptr_t)rest.data - (uintptr_t)lookahead->trace.data;
    if (!lookahead->jobs || offset >= lookahead->trace.size)
        return read_stretch(rest, CHUNK_BYTES);
    const size_t chunk = offset / CHUNK_BYTES;
    if (chunk != lookahead->first_chunk || chunk == lookahead->end_chunk)
        move_to(lookahead, chunk);
    const struct chunk_job *job = job_of(lookahead, chunk);
    for (; lookahead->next_finding < job->count; lookahead->next_finding++) {
        const struct finding *finding = &job->findings[lookahead->next_finding];
        /* The scan will read what follows it, which only the helper has fetched. */
        const struct finding *later = MIN(finding + FINDINGS_AHEAD, &job->findings[job->count - 1]);
        PREFETCH_BEYOND(later->packets.data, later->packets.size);
        PREFETCH_BEYOND(later->packets.data, later->packets.size + CACHE_LINE_BYTES);
        if (finding->packets.data == rest.data)
            return *finding;
        if (finding->packets.data > rest.data)
            return (struct finding){0};
    }
    return read_stretch(rest,
                        CHUNK_BYTES - offset % CHUNK_BYTES); /* The helper had no more room. */
}

struct lookahead lookahead_open(struct bytes trace, struct helpers *helpers)
{
    struct lookahead lookahead = {helpers, trace};
    if (helpers->count && trace.size > CHUNK_BYTES) {
        lookahead.job_count = (size_t)CHUNKS_PER_THREAD * (helpers->count + 1);
        lookahead.jobs = pool_alloc(lookahead.job_count * sizeof *lookahead.jobs);
    }
    return lookahead;
}

void lookahead_close(struct lookahead *lookahead)
{
    forget_before(lookahead, lookahead->end_chunk);
    pool_release(lookahead->jobs, lookahead->job_count * sizeof *lookahead->jobs);
}
