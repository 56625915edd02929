/* Chrome's JSON format: an array of events, or an object that has one as "traceEvents". The scan
 * only finds where the array can be divided. */
#include "parser/format.h"
#include "parser/json_outline.h"
#include "parser/text/json/event.h"
#include "parser/text/json/sections.h"
#include "parser/trace_time.h"

#include <ctype.h>

#define FIRST_EVENTS_BYTES MIB

struct json_scan {
    struct import *import;
    struct json_lanes *lanes;
    bool is_object;
};

/* The letter of the next "ph" member, which is removed with all before it. 0 if there is none. */
static char take_phase(struct bytes *text)
{
    for (ptrdiff_t at; (at = bytes_find(*text, BYTES("\"ph\""))) >= 0;) {
        *text = skip_spaces(bytes_after(*text, (size_t)at + strlen("\"ph\"")));
        if (!take_char(text, ':'))
            continue;
        *text = skip_spaces(*text);
        if (take_char(text, '"') && text->size && isalpha((unsigned char)text->data[0]))
            return text->data[0];
    }
    return 0;
}

static bool has_complete_events(struct bytes text)
{
    char phase = 0;
    while ((phase = take_phase(&text)) && phase != 'X')
        continue;
    return phase;
}

static void add_range(const struct json_scan *scan, struct bytes text, enum json_ending ending)
{
    struct import *import = scan->import;
    struct json_range *range = pool_alloc(sizeof *range);
    *range = (struct json_range){text, scan->lanes, ending};
    import_add_task(import, (struct task){json_decode_range, range, text.size});
    import->host->progress(import->host->context,
                           (double)(text.data - import->trace.data) / (double)import->trace.size);
}

/* Whether the bracket at the front ends the events, and is not a remnant of a damaged one. */
static bool ends_events(const struct json_scan *scan, struct bytes text)
{
    if (!take_char(&text, ']'))
        return false;
    text = json_skip_separators(text);
    if (scan->is_object && take_char(&text, '}'))
        return !bytes_start_with(skip_spaces(text), BYTES(","));
    return !text.size || (scan->is_object && text.data[0] == '"');
}

/* From inside the array to past its end. False if the file ends first. */
static bool scan_events(const struct json_scan *scan, struct bytes *text)
{
    for (struct bytes range = *text;;) {
        enum outline_stop stop = json_skip_containers(text, TEXT_TASK_BYTES);
        if (stop == AT_END_OF_TEXT) {
            add_range(scan, range, scan->is_object ? FILE_IS_CUT : FILE_MAY_END);
            return false;
        }
        bool is_last = stop == AT_CLOSING_BRACKET && ends_events(scan, *text);
        if (is_last || stop == AFTER_CONTAINER) {
            add_range(scan, text_before(range, *text), MORE_FOLLOWS);
            range = *text;
        }
        *text = bytes_after(*text, stop == AT_CLOSING_BRACKET);
        if (is_last)
            return true;
    }
}

static void scan_object(const struct json_scan *scan, struct json_sections *sections,
                        struct bytes text)
{
    struct import *import = scan->import;
    struct bytes key;
    enum member_status status = MEMBER_FOUND;
    while (status == MEMBER_FOUND && (status = json_take_key(&text, &key)) == MEMBER_FOUND) {
        if (bytes_equal(key, BYTES("\"traceEvents\"")) && take_char(&text, '[')) {
            if (!scan_events(scan, &text))
                return;
        } else if (!json_scan_section(sections, key, &text)) {
            status = OBJECT_CUT;
        }
    }
    text = skip_spaces(text);
    if (status == OBJECT_CLOSED) /* A second trace may follow, and is no single event. */
        take_prefix(&text, BYTES("{\""));
    if (status == OBJECT_CUT)
        mark_truncated(import, import->stats, text.data);
    else if (text.size) /* Damage, which may have whole events in it. */
        add_range(scan, text, MORE_FOLLOWS);
}

/* Writers that stream may leave out the array's brackets. */
static bool starts_with_event(struct bytes text)
{
    bool has_phase = false, has_place = false;
    struct bytes key;
    text = bytes_head(text, FIRST_EVENTS_BYTES);
    if (!take_char(&text, '{'))
        return false;
    while (json_take_key(&text, &key) == MEMBER_FOUND) {
        struct bytes value = json_take_value(&text);
        if (bytes_equal(key, BYTES("\"ph\"")))
            has_phase = value.size == strlen("\"X\"") && isalpha((unsigned char)value.data[1]);
        has_place |= bytes_equal(key, BYTES("\"ts\"")) || bytes_equal(key, BYTES("\"pid\""));
    }
    return has_phase && has_place;
}

/* Events of time 0 must come after the lanes that only use that time to go first. */
static struct json_lanes *add_lanes(struct import *import, struct bytes trace)
{
    struct json_lanes *lanes = pool_alloc(sizeof *lanes);
    lanes->tally = tally_begin(import, trace);
    lanes->async_notes = sorter_add_lane(
        import->sorter, (struct lane_spec){json_note_async, import, .is_timeless = true});
    lanes->events =
        sorter_add_lane(import->sorter, (struct lane_spec){json_apply_event, import, TIES_BY_TAG});
    lanes->profiles =
        sorter_add_lane(import->sorter, (struct lane_spec){json_apply_profile, import});
    lanes->has_complete_events = has_complete_events(trace);
    return lanes;
}

static bool scan_json(struct import *import, struct bytes trace, struct error *error)
{
    (void)error;
    trace_time_choose(import, CLOCK_KEY_TRACE_FILE);
    struct bytes text = skip_spaces(bytes_skip_bom(trace));
    const struct json_scan scan = {import, add_lanes(import, trace),
                                   !starts_with_event(text) && take_char(&text, '{')};
    if (scan.is_object) {
        struct json_sections sections = {import, scan.lanes->tally};
        scan_object(&scan, &sections, text);
        json_sections_finish(&sections);
    } else {
        take_char(&text, '[');
        scan_events(&scan, &text);
    }
    return true;
}

static bool is_json_trace(struct bytes trace)
{
    struct bytes text = skip_spaces(bytes_skip_bom(trace)), key;
    if (take_char(&text, '[')) {
        text = json_skip_separators(bytes_head(text, FIRST_EVENTS_BYTES));
        return take_char(&text, '{') &&
               (text_contains(text, BYTES("\"ts\"")) || text_contains(text, BYTES("\"pid\""))) &&
               take_phase(&text);
    }
    if (starts_with_event(text))
        return true;
    if (!take_char(&text, '{'))
        return false;
    while (json_take_key(&text, &key) == MEMBER_FOUND) {
        if ((bytes_equal(key, BYTES("\"traceEvents\"")) && text.data[0] == '[') ||
            json_section_is_trace(key, text))
            return true;
        if (!json_take_value(&text).size)
            break;
    }
    return false;
}

const struct trace_format json_format = {"json", is_json_trace, scan_json};
