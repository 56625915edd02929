#include "parser/perf/walk.h"

#include "tokenizer/codecs.h"

#define TASK_BYTES (2 * MIB)
#define INFLATED_PIECE_BYTES (128 * KIB)

enum { UPDATE_OF_NAME = 2, MISC_DROPPED_BY_FILTER = 1 << 15 };

void perf_mark_cut_off(const struct perf_scan *scan, const char *at)
{
    struct import *import = scan->recording->import;
    const size_t offset = scan->is_inflated ? SIZE_MAX : (size_t)(at - scan->file.rest.data);
    if (!import->stats->single[STAT_tracemill_truncated_at])
        stats_set(import->stats, STAT_tracemill_truncated_at,
                  (int64_t)MIN(offset, scan->file.rest.size));
}

static void inflate_record(struct perf_scan *scan, struct perf_record record)
{
    struct import *import = scan->recording->import;
    if (scan->is_inflated) {
        perf_count_malformed(import, import->stats, &record);
        return;
    }
    if (!scan->decompressor)
        scan->decompressor = decompressor_new(CODEC_ZSTD);
    struct perf_reader *body = &record.body;
    struct codec_buffers buffers = {
        record.type == RECORD_COMPRESSED ? body->rest : perf_take(body, perf_u64(body))};
    char piece[INFLATED_PIECE_BYTES];
    while ((buffers.in.size || !buffers.room) && !scan->stream_has_failed &&
           !scan->expands_too_far) {
        buffers.out = piece;
        buffers.room = sizeof piece;
        scan->stream_has_failed = decompressor_step(scan->decompressor, &buffers) == STEP_FAILED;
        spool_append(&scan->inflated, (struct bytes){piece, sizeof piece - buffers.room});
        scan->expands_too_far = spool_size(&scan->inflated) > import->host->expansion_left;
        if (scan->stream_has_failed)
            ++*stats_at(import->stats, STAT_tracemill_compressed_data_damaged,
                        buffers.in.data - scan->file.rest.data);
    }
}

static void read_attr(struct perf_events *events, struct perf_reader body)
{
    struct perf_reader head = body;
    perf_u32(&head);
    const uint32_t size = perf_u32(&head);
    const struct perf_reader attr = perf_take_part(&body, size ? size : PERF_ATTR_SIZE_VER0);
    perf_events_add(events, attr, body);
}

static void read_event_update(struct perf_events *events, struct perf_reader body)
{
    const uint64_t subject = perf_u64(&body);
    struct perf_event *event = perf_event_of_id(events, perf_u64(&body));
    if (subject == UPDATE_OF_NAME && event && !event->name.size)
        event->name = perf_text(&body);
}

/* Ids that simpleperf opened after it wrote the header. */
static void read_event_ids(struct perf_events *events, struct perf_reader body)
{
    for (perf_u64(&body); body.rest.size;) {
        const uint64_t index = perf_u64(&body), id = perf_u64(&body);
        if (index < events->all.count)
            *map_slot(&events->by_id, id) = index;
    }
}

static void join_pieces(struct perf_scan *scan)
{
    struct perf_reader whole = {pool_copy(buffer_bytes(&scan->pieces)), scan->file.is_big_endian};
    struct perf_record record;
    scan->pieces.count = 0;
    if (perf_take_record(&whole, &record) == RECORD_IS_WHOLE &&
        record.type == RECORD_KERNEL_SYMBOLS)
        perf_symbols_read_record(&scan->recording->symbols, record);
}

static void count_lost(struct stats *stats, enum stat_name name, struct perf_reader *body)
{
    const uint64_t count = perf_u64(body);
    stats_add(stats, name, (int64_t)MIN(count, UINT32_MAX));
}

/* Hardware traces, such as Intel PT's, are not decoded. */
static void count_hardware_trace(struct stats *stats, struct perf_reader body)
{
    enum { AUX_TRUNCATED = 1, AUX_PARTIAL = 4, AUX_COLLISION = 8 };
    perf_u64(&body);
    stats_add(stats, STAT_perf_aux_ignored, (uint32_t)perf_u64(&body));
    const uint64_t flags = perf_u64(&body);
    stats_add(stats, STAT_perf_aux_truncated, !!(flags & AUX_TRUNCATED));
    stats_add(stats, STAT_perf_aux_partial, !!(flags & AUX_PARTIAL));
    stats_add(stats, STAT_perf_aux_collision, !!(flags & AUX_COLLISION));
}

/* Any record but a sample. False if it is one that adds no row, and is to be counted as such. */
static bool read_record(struct perf_scan *scan, struct perf_record record, uint64_t time)
{
    struct perf_recording *recording = scan->recording;
    struct stats *stats = recording->import->stats;
    struct perf_reader *body = &record.body;
    switch (record.type) {
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
    case PERF_RECORD_COMM:
    case PERF_RECORD_ITRACE_START:
        perf_samples_interleave(recording, &record, time);
        return true;
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
        perf_samples_interleave(recording, &record, time);
        return false;
    case PERF_RECORD_LOST:
        perf_u64(body);
        count_lost(stats, STAT_tracemill_perf_records_lost, body);
        return false;
    case PERF_RECORD_LOST_SAMPLES:
        if (!(record.misc & MISC_DROPPED_BY_FILTER))
            count_lost(stats, STAT_tracemill_perf_samples_lost, body);
        return false;
    case PERF_RECORD_AUX:
        count_hardware_trace(stats, *body);
        return true;
    case RECORD_AUXTRACE:
        stats_raise(stats, STAT_tracemill_perf_hardware_trace_skipped);
        return true;
    case RECORD_AUXTRACE_INFO:
    case RECORD_TIME_CONV:
        return true;
    case RECORD_ATTR:
        read_attr(&recording->events, *body);
        return true;
    case RECORD_EVENT_TYPE: {
        const uint64_t config = perf_u64(body);
        perf_events_name(&recording->events, PERF_TYPE_TRACEPOINT, config, perf_text(body));
        return true;
    }
    case RECORD_BUILD_ID:
        perf_build_id_read(recording, record);
        return true;
    case RECORD_FEATURE: {
        const uint64_t id = perf_u64(body);
        perf_feature_read(recording, id, *body);
        return true;
    }
    case RECORD_COMPRESSED:
    case RECORD_COMPRESSED_PADDED:
        inflate_record(scan, record);
        return true;
    case RECORD_EVENT_UPDATE:
        read_event_update(&recording->events, *body);
        return false;
    case RECORD_EVENT_IDS:
        read_event_ids(&recording->events, *body);
        return false;
    case RECORD_KERNEL_SYMBOLS:
    case RECORD_BINARY:
    case RECORD_SYMBOL:
        perf_symbols_read_record(&recording->symbols, record);
        return false;
    case RECORD_PIECE:
        buffer_append(&scan->pieces, body->rest);
        return false;
    case RECORD_PIECES_END:
        join_pieces(scan);
        return false;
    default:
        return false;
    }
}

/* Perfetto counts a record with no time only once one with a time has followed it. So the marks
 * with which perf ends a file are in neither counter. */
static void count_records_without_row(struct perf_scan *scan)
{
    struct stats *stats = scan->recording->import->stats;
    VEC_FOR_EACH (type, &scan->uncounted) {
        ++*stats_at(stats, STAT_perf_unknown_record_type, *type);
        ++*stats_at(stats, STAT_perf_record_skipped, *type);
    }
    scan->uncounted.count = 0;
}

static void note_time(struct perf_scan *scan, uint32_t type, uint64_t time)
{
    if (scan->is_past_start || !time || type == PERF_RECORD_AUX)
        return;
    scan->earliest = scan->earliest ? MIN(scan->earliest, time) : time;
    scan->is_past_start = type != PERF_RECORD_COMM;
    if (scan->is_past_start)
        perf_samples_hide_untimed(scan->recording, scan->earliest);
}

/* Workers decode the samples. */
static void pass_sample(struct perf_scan *scan, const struct perf_record *record)
{
    struct perf_sample sample;
    if (UNLIKELY(!scan->is_past_start) &&
        perf_sample_read(&scan->recording->events, record, &sample))
        note_time(scan, record->type, sample.time);
    count_records_without_row(scan);
}

static void pass_other_record(struct perf_scan *scan, const struct perf_record *record)
{
    const uint64_t time = perf_record_time(&scan->recording->events, record);
    note_time(scan, record->type, time);
    if (!read_record(scan, *record, time))
        VEC_PUSH(&scan->uncounted, record->type);
    if (time && record->type != PERF_RECORD_COMM && record->type != PERF_RECORD_AUX)
        count_records_without_row(scan);
}

/* There is no mark by which to find the records after a fault, so the rest is counted. */
void perf_walk(struct perf_scan *scan, struct perf_reader records)
{
    struct import *import = scan->recording->import;
    enum record_status status = RECORD_IS_WHOLE;
    while (records.rest.size && status == RECORD_IS_WHOLE) {
        struct perf_reader task = records;
        bool has_samples = false;
        for (struct perf_record record;
             records.rest.size && task.rest.size - records.rest.size < TASK_BYTES &&
             (status = perf_take_record(&records, &record)) == RECORD_IS_WHOLE;) {
            has_samples |= record.type == PERF_RECORD_SAMPLE;
            if (LIKELY(record.type == PERF_RECORD_SAMPLE))
                pass_sample(scan, &record);
            else
                pass_other_record(scan, &record);
        }
        task.rest.size -= records.rest.size;
        if (has_samples)
            perf_samples_add_task(scan->sampler, task);
        if (!scan->is_inflated)
            import->host->progress(import->host->context,
                                   1 - (double)records.rest.size / (double)scan->file.rest.size);
    }
    const bool is_at_end = scan->is_inflated || records.rest.data + records.rest.size ==
                                                    scan->file.rest.data + scan->file.rest.size;
    if (status == RECORD_IS_CUT_OFF && is_at_end)
        perf_mark_cut_off(scan, records.rest.data);
    else if (status != RECORD_IS_WHOLE)
        import_count_corrupt(import, import->stats, records.rest);
}

void perf_walk_inflated(struct perf_scan *scan)
{
    if (!scan->decompressor)
        return;
    decompressor_free(scan->decompressor);
    const size_t size = spool_size(&scan->inflated);
    const struct bytes records = {spool_map(&scan->inflated), scan->expands_too_far ? 0 : size};
    scan->is_inflated = true;
    perf_walk(scan, (struct perf_reader){records, scan->file.is_big_endian});
}
