#include "parser/perf/records.h"

/* Each header gives the place of the next, so the processor cannot load them ahead by itself. */
enum { USUAL_RECORD_LINES = 4 };

static bool is_plausible(uint32_t type)
{
    return (type && type < RECORD_PERF_END) ||
           (type > RECORD_SIMPLEPERF_START && type < RECORD_SIMPLEPERF_END);
}

/* Two records announce data that their own size leaves out. */
static uint64_t attached_size(struct perf_record record)
{
    if (record.type == RECORD_AUXTRACE)
        return perf_u64(&record.body);
    /* Early versions of simpleperf put the data into the record. */
    if (record.type != RECORD_TRACING_DATA || record.body.rest.size > sizeof(uint64_t))
        return 0;
    const uint64_t size = perf_u32(&record.body);
    return ROUND_UP(size, 8);
}

enum record_status perf_take_record(struct perf_reader *records, struct perf_record *record)
{
    struct perf_reader reader = *records;
    for (size_t line = 0; line < USUAL_RECORD_LINES; line++)
        PREFETCH_BEYOND(reader.rest.data, 4 * KIB + line * CACHE_LINE_BYTES);
    record->type = perf_u32(&reader);
    record->misc = (uint16_t)perf_number(&reader, sizeof record->misc);
    uint64_t size = perf_number(&reader, sizeof(uint16_t));
    if (reader.has_overrun)
        return RECORD_IS_CUT_OFF;
    /* simpleperf's own records may be larger, and have the high bits of their size there. */
    if (record->type > RECORD_SIMPLEPERF_START)
        size |= (uint64_t)record->misc << 16;
    if (size < sizeof(struct perf_event_header) || !is_plausible(record->type))
        return RECORD_IS_CORRUPT;
    record->body = perf_take_part(&reader, size - sizeof(struct perf_event_header));
    if (UNLIKELY(record->type >= RECORD_ATTR))
        perf_take(&reader, attached_size(*record));
    if (reader.has_overrun)
        return RECORD_IS_CUT_OFF;
    *records = reader;
    return RECORD_IS_WHOLE;
}
