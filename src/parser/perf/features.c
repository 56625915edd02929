/* The sections that describe a recording. A file has them at its end, and a pipe as records. */
#include "base/hash.h"
#include "model/metadata.h"
#include "parser/perf/recording.h"
#include "parser/text.h"

enum { BUILD_ID_BYTES_MAX = 20, BUILD_ID_FIELD_BYTES = 24, MISC_HAS_BUILD_ID_SIZE = 1 << 15 };

#define ANY_PID UINT32_MAX

/* It is padded with NULs to the size that precedes it. */
static struct bytes take_string(struct perf_reader *reader)
{
    struct perf_reader padded = perf_take_part(reader, perf_u32(reader));
    return perf_text(&padded);
}

/* Older writers pad an id with zeros and give no size. Linkers make ids of 8, 16 or 20 bytes. */
static struct bytes unpadded(struct bytes id)
{
    size_t used = id.size;
    while (used && !id.data[used - 1])
        used--;
    return bytes_head(id, MAX(ROUND_UP(used, 8), 8));
}

void perf_build_id_read(struct perf_recording *recording, struct perf_record record)
{
    const uint32_t pid = perf_u32(&record.body);
    const struct bytes field = perf_take(&record.body, BUILD_ID_FIELD_BYTES);
    if (record.body.has_overrun) {
        import_count_corrupt(recording->import, recording->import->stats, field);
        return;
    }
    const struct bytes padded = bytes_head(field, BUILD_ID_BYTES_MAX);
    struct bytes *id =
        map_object(&recording->build_ids, hash_bytes(perf_text(&record.body), pid), sizeof *id);
    if (!id->data)
        *id = record.misc & MISC_HAS_BUILD_ID_SIZE
                  ? bytes_head(padded, (uint8_t)field.data[BUILD_ID_BYTES_MAX])
                  : unpadded(padded);
}

struct bytes perf_build_id_of(const struct perf_recording *recording, uint32_t pid,
                              struct bytes path)
{
    const struct bytes *id = map_find_object(&recording->build_ids, hash_bytes(path, pid));
    if (!id)
        id = map_find_object(&recording->build_ids, hash_bytes(path, ANY_PID));
    return id ? *id : NO_BYTES;
}

/* These are records whose type is not always set. */
static bool read_build_ids(struct perf_recording *recording, struct perf_reader section)
{
    while (section.rest.size) {
        struct perf_record record = {perf_u32(&section)};
        record.misc = (uint16_t)perf_number(&section, sizeof record.misc);
        const uint64_t size = perf_number(&section, sizeof(uint16_t));
        record.body = perf_take_part(&section, size - sizeof(struct perf_event_header));
        if (section.has_overrun)
            return false;
        perf_build_id_read(recording, record);
    }
    return true;
}

static bool read_release(struct perf_recording *recording, struct perf_reader section)
{
    const struct bytes release = take_string(&section);
    if (!section.has_overrun)
        metadata_set_text(recording->import, "system_release", release);
    return !section.has_overrun;
}

static bool read_command(struct perf_recording *recording, struct perf_reader section)
{
    recording->command.count = 0;
    for (uint32_t left = perf_u32(&section); left && !section.has_overrun; left--) {
        buffer_append(&recording->command, take_string(&section));
        buffer_append(&recording->command, left > 1 ? BYTES(" ") : BYTES(""));
    }
    return !section.has_overrun;
}

static bool read_event_names(struct perf_recording *recording, struct perf_reader section)
{
    struct perf_events *events = &recording->events;
    const uint32_t count = perf_u32(&section), attr_size = perf_u32(&section);
    for (uint32_t i = 0; i < count; i++) {
        perf_take(&section, attr_size);
        const uint32_t id_count = perf_u32(&section);
        const struct bytes name = take_string(&section);
        struct perf_reader ids = perf_take_words(&section, id_count);
        if (section.has_overrun)
            return false;
        struct perf_event *event = id_count ? perf_event_of_id(events, perf_u64(&ids)) : NULL;
        if (!event && count == events->all.count)
            event = &events->all.items[i];
        if (event)
            event->name = name;
    }
    return !section.has_overrun;
}

/* Lines of "name,type,config". */
static void read_event_types(struct perf_events *events, struct bytes text)
{
    while (text.size) {
        struct bytes line = take_line(&text);
        uint64_t config = 0, type = 0;
        if (text_to_unsigned(take_last(&line, ','), 10, &config) &&
            text_to_unsigned(take_last(&line, ','), 10, &type))
            perf_events_name(events, (uint32_t)type, config, line);
    }
}

static bool read_meta_info(struct perf_recording *recording, struct perf_reader section)
{
    recording->is_simpleperf = true;
    while (section.rest.size) {
        const struct bytes key = perf_text(&section), value = perf_text(&section);
        if (bytes_equal(key, BYTES("event_type_info")))
            read_event_types(&recording->events, value);
    }
    return true;
}

static bool read_files(struct perf_recording *recording, struct perf_reader section)
{
    return perf_symbols_read_files(&recording->symbols, section);
}

static bool read_file_messages(struct perf_recording *recording, struct perf_reader section)
{
    recording->is_simpleperf = true;
    return perf_symbols_read_file_messages(&recording->symbols, section);
}

static bool read_folder_version(struct perf_recording *recording, struct perf_reader section)
{
    recording->is_part_of_folder = perf_u64(&section) > 0;
    return true;
}

static bool keep_first_mappings(struct perf_recording *recording, struct perf_reader section)
{
    recording->first_mappings = section;
    return true;
}

/* Samples that read a group name its members themselves. */
static bool ignore_groups(struct perf_recording *recording, struct perf_reader section)
{
    (void)recording, (void)section;
    return true;
}

static const struct feature {
    uint64_t id;
    bool (*read)(struct perf_recording *recording, struct perf_reader section);
    bool counts_as_skipped; /* Perfetto does not read it. */
} features[] = {
    {2, read_build_ids},
    {4, read_release},
    {11, read_command},
    {12, read_event_names},
    {17, ignore_groups},
    {24, read_folder_version, .counts_as_skipped = true},
    {128, read_files, .counts_as_skipped = true},
    {129, read_meta_info},
    {132, read_file_messages},
    {134, keep_first_mappings, .counts_as_skipped = true},
};

void perf_feature_read(struct perf_recording *recording, uint64_t id, struct perf_reader section)
{
    struct import *import = recording->import;
    const struct feature *feature = NULL;
    for (size_t i = 0; i < COUNT_OF(features); i++)
        feature = features[i].id == id ? &features[i] : feature;
    if (!feature || feature->counts_as_skipped)
        ++*stats_at(import->stats, STAT_perf_features_skipped, (int64_t)id);
    if (feature && section.rest.size && !feature->read(recording, section))
        import_count_corrupt(import, import->stats, section.rest);
}
