#include "parser/perf/events.h"

#include "parser/trace_time.h"
#include "sorter/clocks.h"

#include <inttypes.h>

/* Places in perf_event_attr's bit field. */
enum attr_flag { ATTR_INHERIT = 1, ATTR_FREQ = 10, ATTR_SAMPLE_ID_ALL = 18, ATTR_USE_CLOCKID = 25 };

/* PERF_FORMAT_LOST, which headers before Linux 6.0 lack. */
enum { FORMAT_LOST = 1 << 4 };

/* What is left of the registers and the stack in a sample that simpleperf has unwound. */
enum { EMPTIED_FIELDS_BYTES = 16 };

/* simpleperf gives a period from here on to events that it only counts. */
#define PERIOD_NEVER_REACHED (UINT64_C(1) << 62)

static struct perf_reader field_at(struct perf_reader reader, size_t offset)
{
    perf_take(&reader, offset);
    return reader;
}

/* Earlier versions of the struct are shorter, and what they lack is 0. */
static uint64_t attr_number(struct perf_reader attr, size_t offset, size_t size)
{
    attr = field_at(attr, offset);
    return perf_number(&attr, size);
}

#define ATTR_FIELD(attr, member)                                \
    attr_number(attr, offsetof(struct perf_event_attr, member), \
                sizeof((struct perf_event_attr){0}.member))

/* Big-endian compilers fill a bit field from the top. */
static bool has_flag(struct perf_reader attr, enum attr_flag flag)
{
    const uint64_t flags = attr_number(attr, offsetof(struct perf_event_attr, read_format) + 8, 8);
    return flags >> (attr.is_big_endian ? 63 - flag : flag) & 1;
}

static uint32_t clock_of(struct perf_reader attr)
{
    /* By clockid_t. The kernel allows TAI too, which the trace format has no number for. */
    static const uint8_t clocks[] = {[0] = CLOCK_KEY_REALTIME,
                                     [1] = CLOCK_KEY_MONOTONIC,
                                     [4] = CLOCK_KEY_MONOTONIC_RAW,
                                     [7] = CLOCK_KEY_BOOTTIME};
    if (!has_flag(attr, ATTR_USE_CLOCKID))
        return CLOCK_KEY_PERF;
    const uint64_t id = ATTR_FIELD(attr, clockid);
    return id < COUNT_OF(clocks) && clocks[id] ? clocks[id] : CLOCK_KEY_TRACE_FILE;
}

void perf_events_add(struct perf_events *events, struct perf_reader attr, struct perf_reader ids)
{
    const uint64_t sample_type = ATTR_FIELD(attr, sample_type);
    const uint64_t period = ATTR_FIELD(attr, sample_period);
    const struct perf_event event = {
        .type = (uint32_t)ATTR_FIELD(attr, type),
        .config = ATTR_FIELD(attr, config),
        .sample_type = sample_type,
        .read_format = ATTR_FIELD(attr, read_format),
        .period = has_flag(attr, ATTR_FREQ) ? 0 : period,
        .clock = clock_of(attr),
        .has_trailers = has_flag(attr, ATTR_SAMPLE_ID_ALL),
        .is_inherited = has_flag(attr, ATTR_INHERIT),
        .is_timebase = period < PERIOD_NEVER_REACHED,
        .defers_unwinding = sample_type & PERF_SAMPLE_STACK_USER ||
                            ATTR_FIELD(attr, branch_sample_type) & PERF_SAMPLE_BRANCH_CALL_STACK,
    };
    while (ids.rest.size >= sizeof(uint64_t))
        *map_slot(&events->by_id, perf_u64(&ids)) = events->all.count;
    VEC_PUSH(&events->all, event);
}

struct perf_event *perf_event_of_id(const struct perf_events *events, uint64_t id)
{
    const uint64_t *index = map_find(&events->by_id, id);
    return index ? &events->all.items[*index] : NULL;
}

static uint64_t kind_key(uint32_t type, uint64_t config)
{
    return key_mix(type, config);
}

void perf_events_name(struct perf_events *events, uint32_t type, uint64_t config, struct bytes name)
{
    *(struct bytes *)map_object(&events->names, kind_key(type, config), sizeof name) = name;
}

/* Under the names that perf gives them. A missing unit is "count". */
static const struct builtin_event {
    uint32_t type, config;
    const char *name, *unit;
} builtin_events[] = {
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, "cycles", "cycles"},
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, "instructions", "instructions"},
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES, "cache-references"},
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES, "cache-misses"},
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS, "branches"},
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES, "branch-misses"},
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_BUS_CYCLES, "bus-cycles", "cycles"},
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_REF_CPU_CYCLES, "ref-cycles", "cycles"},
    {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK, "cpu-clock", "ns"},
    {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK, "task-clock", "ns"},
    {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, "page-faults"},
    {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES, "context-switches"},
    {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_MIGRATIONS, "cpu-migrations"},
};

static const struct builtin_event *builtin_of(const struct perf_event *event)
{
    for (size_t i = 0; i < COUNT_OF(builtin_events); i++)
        if (builtin_events[i].type == event->type && builtin_events[i].config == event->config)
            return &builtin_events[i];
    return NULL;
}

bool perf_event_append_name(const struct perf_events *events, const struct perf_event *event,
                            struct buffer *name)
{
    const struct bytes *of_kind =
        map_find_object(&events->names, kind_key(event->type, event->config));
    const struct builtin_event *builtin = builtin_of(event);
    if (event->name.size)
        buffer_append(name, event->name);
    else if (of_kind)
        buffer_append(name, *of_kind);
    else if (builtin)
        buffer_append(name, bytes_of(builtin->name));
    else
        buffer_printf(name, "type %" PRIu32 " config 0x%" PRIx64, event->type, event->config);
    return event->name.size || of_kind;
}

const char *perf_event_unit(const struct perf_event *event)
{
    const struct builtin_event *builtin = builtin_of(event);
    if (builtin && builtin->unit)
        return builtin->unit;
    return event->type == PERF_TYPE_RAW || event->type > PERF_TYPE_BREAKPOINT ? NULL : "count";
}

/* Each of the fields in question takes 8 bytes. */
static size_t size_of_fields(uint64_t flags)
{
    return (size_t)__builtin_popcountll(flags) * sizeof(uint64_t);
}

/* Where a sample has its id, or -1. */
static ptrdiff_t id_offset(uint64_t sample_type)
{
    const uint64_t earlier = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR;
    if (sample_type & PERF_SAMPLE_IDENTIFIER)
        return 0;
    return sample_type & PERF_SAMPLE_ID ? (ptrdiff_t)size_of_fields(sample_type & earlier) : -1;
}

bool perf_events_are_distinct(const struct perf_events *events)
{
    VEC_FOR_EACH (event, &events->all) {
        const ptrdiff_t offset = id_offset(event->sample_type);
        if (offset < 0 || offset != id_offset(events->all.items->sample_type))
            return events->all.count == 1;
    }
    return true;
}

/* The records that perf makes up itself have id 0, and the layout of the first event. */
static const struct perf_event *event_of_sample(const struct perf_events *events,
                                                struct perf_reader body)
{
    const struct perf_event *first = events->all.items;
    if (events->all.count <= 1)
        return first;
    body = field_at(body, (size_t)id_offset(first->sample_type));
    const uint64_t id = perf_u64(&body);
    return id ? perf_event_of_id(events, id) : first;
}

static uint64_t take_if(struct perf_reader *reader, uint64_t is_there, uint64_t otherwise)
{
    return is_there ? perf_u64(reader) : otherwise;
}

#define FORMAT_TIMES (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)

/* A group has its times once, before the counts. A lone count has them after its value. */
static struct perf_reader take_counts(uint64_t format, struct perf_reader *body)
{
    const size_t words = 1 + (size_t)__builtin_popcountll(format & (PERF_FORMAT_ID | FORMAT_LOST));
    if (!(format & PERF_FORMAT_GROUP))
        return perf_take_part(body, words * 8 + size_of_fields(format & FORMAT_TIMES));
    const uint64_t count = perf_u64(body);
    perf_take(body, size_of_fields(format & FORMAT_TIMES));
    return perf_take_words(body, MIN(count, UINT32_MAX) * words);
}

struct perf_count perf_take_count(const struct perf_event *event, struct perf_reader *counts)
{
    const uint64_t format = event->read_format;
    struct perf_count count = {perf_u64(counts)};
    if (!(format & PERF_FORMAT_GROUP))
        perf_take(counts, size_of_fields(format & FORMAT_TIMES));
    count.id = take_if(counts, format & PERF_FORMAT_ID, 0);
    take_if(counts, format & FORMAT_LOST, 0);
    return count;
}

bool perf_sample_read(const struct perf_events *events, const struct perf_record *record,
                      struct perf_sample *sample)
{
    struct perf_reader body = record->body;
    const struct perf_event *event = event_of_sample(events, body);
    if (!event)
        return false;
    const uint64_t has = event->sample_type;
    *sample = (struct perf_sample){(uint32_t)(event - events->all.items), .pid = UINT32_MAX,
                                   .tid = UINT32_MAX, .cpu = PERF_NO_CPU};
    take_if(&body, has & PERF_SAMPLE_IDENTIFIER, 0);
    sample->ip = take_if(&body, has & PERF_SAMPLE_IP, 0);
    if (has & PERF_SAMPLE_TID) {
        sample->pid = perf_u32(&body);
        sample->tid = perf_u32(&body);
    }
    sample->time = take_if(&body, has & PERF_SAMPLE_TIME, 0);
    take_if(&body, has & PERF_SAMPLE_ADDR, 0);
    take_if(&body, has & PERF_SAMPLE_ID, 0);
    take_if(&body, has & PERF_SAMPLE_STREAM_ID, 0);
    if (has & PERF_SAMPLE_CPU) {
        sample->cpu = perf_u32(&body);
        perf_u32(&body);
    }
    sample->period = take_if(&body, has & PERF_SAMPLE_PERIOD, event->period);
    if (has & PERF_SAMPLE_READ)
        sample->counts = take_counts(event->read_format, &body);
    if (has & PERF_SAMPLE_CALLCHAIN)
        sample->chain = perf_take_words(&body, perf_u64(&body));
    if (body.has_overrun)
        return false;
    if (has & PERF_SAMPLE_RAW)
        perf_take(&body, perf_u32(&body));
    sample->is_not_unwound = event->defers_unwinding && body.rest.size > EMPTIED_FIELDS_BYTES;
    return true;
}

/* The first of these fields in a record's trailer. */
static uint64_t trailing_field(const struct perf_event *event, struct perf_reader body,
                               uint64_t fields)
{
    const size_t size = size_of_fields(event->sample_type & fields);
    body = field_at(body, size > body.rest.size ? SIZE_MAX : body.rest.size - size);
    return perf_u64(&body);
}

uint64_t perf_record_time(const struct perf_events *events, const struct perf_record *record)
{
    const uint64_t from_id =
        PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER;
    const struct perf_event *event = events->all.items;
    if (!event || !event->has_trailers || record->type >= RECORD_ATTR)
        return 0;
    const uint64_t id = trailing_field(
        event, record->body,
        event->sample_type & PERF_SAMPLE_IDENTIFIER ? PERF_SAMPLE_IDENTIFIER : from_id);
    const struct perf_event *own = events->all.count > 1 ? perf_event_of_id(events, id) : NULL;
    event = own ? own : event;
    return event->sample_type & PERF_SAMPLE_TIME
               ? trailing_field(event, record->body, PERF_SAMPLE_TIME | from_id)
               : 0;
}
