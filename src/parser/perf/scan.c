/* perf.data, as Linux's perf and Android's simpleperf write it.
 *
 *   a file   header | ids | attrs | records | a table of features | their sections
 *   a pipe   header | records, among which are the attrs and features */
#include "parser/format.h"
#include "parser/perf/recording.h"
#include "parser/trace_time.h"
#include "tokenizer/codecs.h"
#include "tokenizer/limits.h"

#define MAGIC BYTES("PERFILE2")
#define BIG_ENDIAN_MAGIC BYTES("2ELIFREP")
#define TASK_BYTES (2 * MIB)
#define INFLATED_PIECE_BYTES (128 * KIB)

enum { PIPE_HEADER_BYTES = 16, SECTION_BYTES = 16, FEATURE_WORDS = 4, FEATURE_HOSTNAME = 3 };
enum { UPDATE_OF_NAME = 2, MISC_DROPPED_BY_FILTER = 1 << 15 };

struct scan {
    struct perf_recording *recording;
    struct perf_sampler *sampler;
    struct perf_reader file;
    VEC(uint32_t) uncounted; /* The types of records with no row since the last that had a time. */
    struct buffer pieces;    /* Of a record that simpleperf has split. */

    /* The compressed records together are one zstd stream, which holds the other records. */
    struct decompressor *decompressor;
    struct spool inflated;
    bool is_inflated, stream_has_failed, expands_too_far;
};

static void mark_cut_off(const struct scan *scan, const char *at)
{
    struct import *import = scan->recording->import;
    const size_t offset = scan->is_inflated ? SIZE_MAX : (size_t)(at - scan->file.rest.data);
    if (!import->stats->single[STAT_tracemill_truncated_at])
        stats_set(import->stats, STAT_tracemill_truncated_at,
                  (int64_t)MIN(offset, scan->file.rest.size));
}

static void inflate_record(struct scan *scan, struct perf_record record)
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

static void join_pieces(struct scan *scan)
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
static bool read_record(struct scan *scan, struct perf_record record, uint64_t time)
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
static void note_timed_record(struct scan *scan)
{
    struct stats *stats = scan->recording->import->stats;
    VEC_FOR_EACH (type, &scan->uncounted) {
        ++*stats_at(stats, STAT_perf_unknown_record_type, *type);
        ++*stats_at(stats, STAT_perf_record_skipped, *type);
    }
    scan->uncounted.count = 0;
}

/* There is no mark by which to find the records after a fault, so the rest is counted. */
static void walk(struct scan *scan, struct perf_reader records)
{
    struct import *import = scan->recording->import;
    enum record_status status = RECORD_IS_WHOLE;
    while (records.rest.size && status == RECORD_IS_WHOLE) {
        struct perf_reader task = records;
        bool has_samples = false;
        for (struct perf_record record;
             records.rest.size && task.rest.size - records.rest.size < TASK_BYTES &&
             (status = perf_take_record(&records, &record)) == RECORD_IS_WHOLE;) {
            if (LIKELY(record.type == PERF_RECORD_SAMPLE)) {
                has_samples = true;
                note_timed_record(scan);
                continue;
            }
            const uint64_t time = perf_record_time(&scan->recording->events, &record);
            if (!read_record(scan, record, time))
                VEC_PUSH(&scan->uncounted, record.type);
            if (time && record.type != PERF_RECORD_COMM && record.type != PERF_RECORD_AUX)
                note_timed_record(scan);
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
        mark_cut_off(scan, records.rest.data);
    else if (status != RECORD_IS_WHOLE)
        import_count_corrupt(import, import->stats, records.rest);
}

/* Takes an offset and a size, and gives as much of that section as the file has. */
static struct perf_reader take_section(const struct scan *scan, struct perf_reader *reader)
{
    struct perf_reader file = scan->file;
    perf_take(&file, perf_u64(reader));
    struct perf_reader section = perf_take_part(&file, perf_u64(reader));
    section.has_overrun |= reader->has_overrun;
    return section;
}

static bool read_attrs(struct scan *scan, struct perf_reader attrs, uint64_t entry_size)
{
    if (attrs.has_overrun || entry_size < PERF_ATTR_SIZE_VER0 + SECTION_BYTES)
        return false;
    /* Sections could overlap, and so list more ids than the file has room for. */
    size_t id_bytes = 0;
    while (attrs.rest.size) {
        const struct perf_reader attr = perf_take_part(&attrs, entry_size - SECTION_BYTES);
        const struct perf_reader ids = take_section(scan, &attrs);
        id_bytes += ids.rest.size;
        if (ids.has_overrun || id_bytes > scan->file.rest.size)
            return false;
        perf_events_add(&scan->recording->events, attr, ids);
    }
    return true;
}

/* The table has a section for each bit that is set. False if the file ends before one does. */
static bool read_features(struct scan *scan, struct perf_reader bitmap, struct perf_reader table)
{
    uint64_t words[FEATURE_WORDS];
    for (size_t i = 0; i < FEATURE_WORDS; i++)
        words[i] = perf_u64(&bitmap);
    /* The bitmap is made of longs. Its writer always names the host, which tells their size. */
    const bool has_short_words = bitmap.is_big_endian && !(words[0] >> FEATURE_HOSTNAME & 1) &&
                                 words[0] >> (32 + FEATURE_HOSTNAME) & 1;
    bool is_whole = true;
    for (unsigned id = 0; id < FEATURE_WORDS * 64; id++) {
        if (!(words[id / 64] >> (id % 64 ^ (has_short_words ? 32 : 0)) & 1))
            continue;
        const struct perf_reader section = take_section(scan, &table);
        is_whole &= !section.has_overrun;
        if (!section.has_overrun)
            perf_feature_read(scan->recording, id, section);
    }
    return is_whole;
}

static bool read_file(struct scan *scan, struct perf_reader header, struct error *error)
{
    const uint64_t entry_size = perf_u64(&header);
    const struct perf_reader attrs = take_section(scan, &header);
    struct perf_reader after_data = scan->file;
    perf_take(&after_data, perf_u64(&header));
    const uint64_t data_size = perf_u64(&header);
    if (header.has_overrun || !read_attrs(scan, attrs, entry_size))
        return fail(error, "it is perf data, but its list of events is cut off or corrupt");
    perf_take(&header, SECTION_BYTES);

    /* The size and the features are written last, so a recorder that was killed leaves neither. */
    struct perf_reader data = perf_take_part(&after_data, data_size ? data_size : UINT64_MAX);
    const bool is_whole = !after_data.has_overrun && read_features(scan, header, after_data);
    data.has_overrun = false;
    walk(scan, scan->recording->first_mappings);
    walk(scan, data);
    if (!is_whole)
        mark_cut_off(scan, scan->file.rest.data + scan->file.rest.size);
    return true;
}

static void walk_inflated(struct scan *scan)
{
    decompressor_free(scan->decompressor);
    const size_t size = spool_size(&scan->inflated);
    const struct bytes records = {spool_map(&scan->inflated), scan->expands_too_far ? 0 : size};
    scan->is_inflated = true;
    walk(scan, (struct perf_reader){records, scan->file.is_big_endian});
}

static bool check_recording(const struct scan *scan, struct error *error)
{
    const struct perf_recording *recording = scan->recording;
    if (scan->expands_too_far)
        return fail(error, "its compressed records expand to more than %d times the file's size",
                    EXPANSION_RATIO_MAX);
    if (recording->is_part_of_folder)
        return fail(error, "'perf record --threads' keeps its samples in the files beside this "
                           "one; convert what 'perf script -i FOLDER' prints");
    if (!recording->events.all.count)
        return fail(error, "it is perf data, but it ends before any event is described");
    return perf_events_are_distinct(&recording->events) ||
           fail(error, "it is perf data of several events, whose samples do not say which");
}

static bool scan_recording(struct import *import, struct bytes trace, struct error *error)
{
    struct perf_recording *recording = pool_alloc(sizeof *recording);
    recording->import = import;
    recording->is_big_endian = bytes_start_with(trace, BIG_ENDIAN_MAGIC);
    struct scan scan = {recording,
                        perf_samples_begin(recording),
                        {trace, recording->is_big_endian},
                        .inflated = spool_new(NO_SPOOL_FILES, import->host->memory)};
    struct perf_reader rest = scan.file;
    perf_take(&rest, MAGIC.size);
    const uint64_t header_size = perf_u64(&rest);
    if (header_size == PIPE_HEADER_BYTES)
        walk(&scan, rest);
    else if (!read_file(&scan, perf_take_part(&rest, header_size - PIPE_HEADER_BYTES), error))
        return false;
    if (scan.decompressor)
        walk_inflated(&scan);
    if (!check_recording(&scan, error))
        return false;
    perf_samples_describe(scan.sampler);

    const uint32_t clock = recording->events.all.items->clock;
    trace_time_choose(import, clock);
    /* As in Perfetto, which expects MONOTONIC. No time is changed or dropped for it. */
    stats_add(import->stats, STAT_clock_sync_unrelatable_clock_domains, clock == CLOCK_KEY_PERF);
    return true;
}

static bool is_perf_data(struct bytes trace)
{
    return bytes_start_with(trace, MAGIC) || bytes_start_with(trace, BIG_ENDIAN_MAGIC);
}

const struct trace_format perf_format = {"perf", is_perf_data, scan_recording, FILE_PROFILE};
