#include "parser/text/json/sections.h"

#include "model/metadata.h"
#include "parser/json_outline.h"
#include "parser/text/json/samples.h"
#include "parser/text/systrace/process_dump.h"

#include <math.h>

enum { SKIPPED_NAMES_BYTES_MAX = 200 };

static void decode_escaped_lines(struct decoder *decoder, const void *argument)
{
    struct systrace_range range = *(const struct systrace_range *)argument;
    struct buffer text = {0};
    json_unescape_lines(range.text, &text);
    range.text = buffer_bytes(&text);
    systrace_decode(decoder, &range);
    VEC_FREE(&text);
}

static bool line_ends_at(struct bytes escaped, size_t at)
{
    return escaped.data[at - 1] == 'n' && json_is_escaped(escaped, at - 1);
}

/* Kernel events, as one string of systrace text. */
static void scan_system_events(struct json_sections *sections, struct bytes escaped)
{
    const struct systrace_plan *plan =
        systrace_plan_new(sections->import, sections->tally_lane, escaped);
    while (escaped.size) {
        size_t size = MIN(TEXT_TASK_BYTES, escaped.size);
        while (size < escaped.size && !line_ends_at(escaped, size))
            size++;
        systrace_add_task(
            sections->import, decode_escaped_lines,
            (struct systrace_range){plan, bytes_head(escaped, size), .original = escaped.data});
        escaped = bytes_after(escaped, size);
    }
}

static void scan_process_dump(struct json_sections *sections, struct bytes escaped)
{
    struct buffer text = {0};
    json_unescape_lines(escaped, &text);
    process_dump_read(sections->import, buffer_bytes(&text));
    VEC_FREE(&text);
}

static void put_metadata(struct import *import, struct bytes name, struct bytes value)
{
    struct number number;
    struct buffer text = {0};
    if (value.data[0] == '"') {
        json_unescape(json_unquoted(value), &text);
        metadata_put_text(import, METADATA_SET, name, buffer_bytes(&text));
    } else if (bytes_equal(value, BYTES("true")) || bytes_equal(value, BYTES("false"))) {
        metadata_put_int(import, METADATA_SET, name, value.data[0] == 't');
    } else if (!text_to_number(value, &number)) {
        if (!bytes_equal(value, BYTES("null")))
            metadata_put_text(import, METADATA_SET, name, value);
    } else if (number.is_whole ||
               (number.real == trunc(number.real) && fabs(number.real) < 0x1p63)) {
        metadata_put_int(import, METADATA_SET, name,
                         number.is_whole ? number.whole : (int64_t)number.real);
    } else {
        buffer_printf(&text, "%g", number.real);
        metadata_put_text(import, METADATA_SET, name, buffer_bytes(&text));
    }
    VEC_FREE(&text);
}

static void scan_metadata(struct json_sections *sections, struct bytes members)
{
    struct buffer name = {0};
    for (struct bytes key; json_take_key(&members, &key) == MEMBER_FOUND;) {
        struct bytes value = json_take_value(&members);
        if (!value.size)
            break;
        name.count = 0;
        buffer_append(&name, BYTES("json_metadata."));
        json_unescape(json_unquoted(key), &name);
        put_metadata(sections->import, buffer_bytes(&name), value);
    }
    VEC_FREE(&name);
}

static void scan_stack_frames(struct json_sections *sections, struct bytes frames)
{
    json_scan_stack_frames(sections->import, frames);
}

static void scan_samples(struct json_sections *sections, struct bytes samples)
{
    json_scan_samples(sections->import, samples, &sections->tally);
}

static const struct section {
    const char *key;
    char opening;
    bool is_trace;
    /* It gets the inside, which may be cut off. */
    void (*scan)(struct json_sections *sections, struct bytes inside);
} imported_sections[] = {
    {"systemTraceEvents", '"', true, scan_system_events},
    {"androidProcessDump", '"', false, scan_process_dump},
    {"metadata", '{', false, scan_metadata},
    {"stackFrames", '{', true, scan_stack_frames},
    {"samples", '[', false, scan_samples},
};

static const struct section *section_of(struct bytes key, struct bytes text)
{
    for (size_t i = 0; i < COUNT_OF(imported_sections); i++)
        if (bytes_equal(json_unquoted(key), bytes_of(imported_sections[i].key)) &&
            text.data[0] == imported_sections[i].opening)
            return &imported_sections[i];
    return NULL;
}

bool json_section_is_trace(struct bytes key, struct bytes text)
{
    const struct section *section = section_of(key, text);
    return section && section->is_trace;
}

/* Events of other kinds, such as Windows's, are an array, or an object that has one. */
static void skip_events(struct tally *tally, struct bytes value)
{
    struct bytes key;
    if (take_char(&value, '{'))
        while (json_take_key(&value, &key) == MEMBER_FOUND && value.data[0] != '[')
            json_take_value(&value);
    if (take_char(&value, '['))
        for (struct bytes event; (event = json_take_item(&value)).size;)
            tally_event(tally, SKIPPED_SECTION, event);
}

/* A lone number or word describes the file, and is no section. */
static bool holds_data(struct bytes value)
{
    char opening = value.data[0];
    value = bytes_trim(bytes_after(value, 1));
    return opening == '"' ? text_contains(value, BYTES("\\n"))
                          : (opening == '{' || opening == '[') && value.size > 1;
}

static void skip_section(struct json_sections *sections, struct bytes name, struct bytes value)
{
    if (!holds_data(value)) {
        import_count(sections->import, bytes_equal(name, BYTES("displayTimeUnit"))
                                           ? STAT_json_display_time_unit
                                           : STAT_tracemill_json_metadata_skipped);
        return;
    }
    import_count(sections->import, STAT_tracemill_json_sections_skipped);
    struct buffer *names = &sections->skipped_names;
    if (names->count + name.size < SKIPPED_NAMES_BYTES_MAX)
        buffer_printf(names, "%s%.*s",
                      names->count ? ", " : "Sections of the JSON trace are not imported: ",
                      BYTES_FORMAT(name));
    if (bytes_end_with(name, BYTES("Events")))
        skip_events(&sections->tally, value);
}

/* Of a string that is cut off, whole lines are kept. */
static struct bytes inside_of_cut(struct bytes value)
{
    struct bytes inside = bytes_after(value, 1);
    while (value.data[0] == '"' && inside.size && !line_ends_at(inside, inside.size))
        inside.size--;
    return inside;
}

bool json_scan_section(struct json_sections *sections, struct bytes key, struct bytes *text)
{
    const struct section *section = section_of(key, *text);
    const struct bytes value = json_take_value(text);
    if (!section)
        skip_section(sections, json_unquoted(key), value.size ? value : *text);
    else if (!value.size)
        section->scan(sections, inside_of_cut(*text));
    else
        section->scan(sections,
                      section->opening == '"' ? json_unquoted(value) : bytes_after(value, 1));
    return value.size;
}

void json_sections_finish(struct json_sections *sections)
{
    struct import *import = sections->import;
    tally_submit(&sections->tally, import->store, sections->tally_lane);
    if (!sections->skipped_names.count)
        return;
    buffer_append(&sections->skipped_names, BYTES("."));
    stats_describe(import->stats, STAT_tracemill_json_sections_skipped,
                   sections->skipped_names.items);
}
