#include "tokenizer/survey.h"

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

static struct chunk_job *job_of(const struct survey *survey, size_t chunk)
{
    return &survey->jobs[chunk % survey->job_count];
}

static void forget_before(struct survey *survey, size_t chunk)
{
    for (; survey->first_chunk < MIN(chunk, survey->end_chunk); survey->first_chunk++)
        helpers_wait(survey->helpers, &job_of(survey, survey->first_chunk)->job);
    survey->first_chunk = chunk;
    survey->end_chunk = MAX(survey->end_chunk, chunk);
    survey->next_finding = 0;
}

/* Makes `chunk` the first of those that are being searched, and waits for it. */
static void move_to(struct survey *survey, size_t chunk)
{
    forget_before(survey, chunk);
    for (; survey->end_chunk < chunk + survey->job_count &&
           survey->end_chunk * CHUNK_BYTES < survey->trace.size;
         survey->end_chunk++) {
        struct chunk_job *job = job_of(survey, survey->end_chunk);
        job->job.run = search_chunk;
        job->job.kind = JOB_SURVEY;
        job->rest = bytes_after(survey->trace, survey->end_chunk * CHUNK_BYTES);
        helpers_submit(survey->helpers, &job->job);
    }
    helpers_wait(survey->helpers, &job_of(survey, chunk)->job);
}

struct finding survey_at(struct survey *survey, struct bytes rest)
{
    const size_t offset = (uintptr_t)rest.data - (uintptr_t)survey->trace.data;
    if (!survey->jobs || offset >= survey->trace.size)
        return read_stretch(rest, CHUNK_BYTES);
    const size_t chunk = offset / CHUNK_BYTES;
    if (chunk != survey->first_chunk || chunk == survey->end_chunk)
        move_to(survey, chunk);
    const struct chunk_job *job = job_of(survey, chunk);
    for (; survey->next_finding < job->count; survey->next_finding++) {
        const struct finding *finding = &job->findings[survey->next_finding];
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

struct survey survey_open(struct bytes trace, struct helpers *helpers)
{
    struct survey survey = {helpers, trace};
    if (helpers->count && trace.size > CHUNK_BYTES) {
        survey.job_count = (size_t)CHUNKS_PER_THREAD * (helpers->count + 1);
        survey.jobs = pool_alloc(survey.job_count * sizeof *survey.jobs);
    }
    return survey;
}

void survey_close(struct survey *survey)
{
    forget_before(survey, survey->end_chunk);
    pool_release(survey->jobs, survey->job_count * sizeof *survey->jobs);
}
