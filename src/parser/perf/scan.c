/* perf.data, as Linux's perf and Android's simpleperf write it.
 *
 *   a file   header | ids | attrs | records | a table of features | their sections
 *   a pipe   header | records, among which are the attrs and features */
#include "parser/format.h"
#include "parser/perf/walk.h"
#include "parser/trace_time.h"
#include "tokenizer/limits.h"

#define MAGIC BYTES("PERFILE2")
#define BIG_ENDIAN_MAGIC BYTES("2ELIFREP")

enum { PIPE_HEADER_BYTES = 16, SECTION_BYTES = 16, FEATURE_WORDS = 4, FEATURE_HOSTNAME = 3 };

/* Takes an offset and a size, and gives as much of that section as the file has. */
static struct perf_reader take_section(const struct perf_scan *scan, struct perf_reader *reader)
{
    struct perf_reader file = scan->file;
    perf_take(&file, perf_u64(reader));
    struct perf_reader section = perf_take_part(&file, perf_u64(reader));
    section.has_overrun |= reader->has_overrun;
    return section;
}

static bool read_attrs(struct perf_scan *scan, struct perf_reader attrs, uint64_t entry_size)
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

static bool is_perf_data(struct bytes trace)
{
    return bytes_start_with(trace, MAGIC) || bytes_start_with(trace, BIG_ENDIAN_MAGIC);
}

/* The table has a section for each bit that is set. False if the file ends before one does.
 * Otherwise `tail` is what follows them all. */
static bool read_features(struct perf_scan *scan, struct perf_reader bitmap,
                          struct perf_reader table, struct bytes *tail)
{
    uint64_t words[FEATURE_WORDS];
    for (size_t i = 0; i < FEATURE_WORDS; i++)
        words[i] = perf_u64(&bitmap);
    /* The bitmap is made of longs. Its writer always names the host, which tells their size. */
    const bool has_short_words = bitmap.is_big_endian && !(words[0] >> FEATURE_HOSTNAME & 1) &&
                                 words[0] >> (32 + FEATURE_HOSTNAME) & 1;
    bool is_whole = true;
    const char *end = table.rest.data;
    for (unsigned id = 0; id < FEATURE_WORDS * 64; id++) {
        if (!(words[id / 64] >> (id % 64 ^ (has_short_words ? 32 : 0)) & 1))
            continue;
        const struct perf_reader section = take_section(scan, &table);
        is_whole &= !section.has_overrun;
        if (section.has_overrun)
            continue;
        perf_feature_read(scan->recording, id, section);
        end = MAX(end, section.rest.data + section.rest.size);
    }
    *tail = bytes_after(table.rest, (size_t)(MAX(end, table.rest.data) - table.rest.data));
    return is_whole;
}

static bool read_file(struct perf_scan *scan, struct perf_reader header, struct error *error)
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
    struct bytes tail = NO_BYTES;
    const bool is_whole = !after_data.has_overrun && read_features(scan, header, after_data, &tail);
    data.has_overrun = false;
    perf_walk(scan, scan->recording->first_mappings);
    perf_walk(scan, data);
    if (!is_whole)
        perf_mark_cut_off(scan, scan->file.rest.data + scan->file.rest.size);
    else if (is_perf_data(tail)) /* Other bytes may be left over from a section that shrank. */
        import_count_corrupt(scan->recording->import, scan->recording->import->stats, tail);
    return true;
}

static bool check_recording(const struct perf_scan *scan, struct error *error)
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
    struct perf_scan scan = {recording,
                             perf_samples_begin(recording),
                             {trace, recording->is_big_endian},
                             .inflated = spool_new(NO_SPOOL_FILES, import->host->memory)};
    struct perf_reader rest = scan.file;
    perf_take(&rest, MAGIC.size);
    const uint64_t header_size = perf_u64(&rest);
    if (header_size == PIPE_HEADER_BYTES)
        perf_walk(&scan, rest);
    else if (!read_file(&scan, perf_take_part(&rest, header_size - PIPE_HEADER_BYTES), error))
        return false;
    perf_walk_inflated(&scan);
    if (!check_recording(&scan, error))
        return false;
    perf_samples_describe(scan.sampler);

    const uint32_t clock = recording->events.all.items->clock;
    trace_time_choose(import, clock);
    /* As in Perfetto, which expects MONOTONIC. No time is changed or dropped for it. */
    stats_add(import->stats, STAT_clock_sync_unrelatable_clock_domains,
              clock == CLOCK_KEY_PERF &&
                  import->clocks->trace_clock == machine_clock(import, clock));
    return true;
}

const struct trace_format perf_format = {"perf", is_perf_data, scan_recording, FILE_PROFILE};
