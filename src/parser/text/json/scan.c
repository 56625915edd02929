/* Chrome's JSON format: an array of events, or an object that has one as "traceEvents". The scan
 * only finds where the array can be divided. */
#include "parser/format.h"
#include "parser/model/metadata.h"
#include "parser/text/json/event.h"
#include "parser/text/json/outline.h"
#include "parser/text/systrace/lines.h"
#include "parser/trace_time.h"

#include <ctype.h>
#include <math.h>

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

static struct bytes inside_quotes(struct bytes string)
{
    return (struct bytes){string.data + 1, string.size - 2};
}

static void decode_escaped_lines(struct decoder *decoder, const void *argument)
{
    const struct systrace_range *range = argument;
    struct buffer text = {0};
    if (json_unescape(range->text, &text))
        systrace_decode(decoder, &(struct systrace_range){buffer_bytes(&text), range->lane});
    else
        import_count_corrupt(decoder->import, decoder->stats, range->text);
    VEC_FREE(&text);
}

static bool line_ends_at(struct bytes escaped, size_t at)
{
    return escaped.data[at - 1] == 'n' && json_is_escaped(escaped, at - 1);
}

/* Kernel events, as one string of systrace text. Of one that is cut off, whole lines are kept. */
static void scan_system_events(struct import *import, struct bytes escaped, bool is_cut)
{
    while (is_cut && escaped.size && !line_ends_at(escaped, escaped.size))
        escaped.size--;
    while (escaped.size) {
        size_t size = MIN(TEXT_TASK_BYTES, escaped.size);
        while (size < escaped.size && !line_ends_at(escaped, size))
            size++;
        systrace_add_task(import, decode_escaped_lines, bytes_head(escaped, size));
        escaped = bytes_after(escaped, size);
    }
}

static void put_metadata(struct import *import, struct bytes name, struct bytes value)
{
    struct number number;
    struct buffer text = {0};
    if (value.data[0] == '"') {
        json_unescape(inside_quotes(value), &text);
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

static void scan_metadata(struct import *import, struct bytes members)
{
    struct buffer name = {0};
    for (struct bytes key; json_take_key(&members, &key) == MEMBER_FOUND;) {
        struct bytes value = json_take_value(&members);
        if (!value.size)
            break;
        name.count = 0;
        buffer_append(&name, BYTES("json_metadata."));
        json_unescape(inside_quotes(key), &name);
        put_metadata(import, buffer_bytes(&name), value);
    }
    VEC_FREE(&name);
}

/* Any member but the events. False if the file ends inside it. */
static bool scan_member(struct import *import, struct bytes key, struct bytes *text)
{
    struct bytes value = json_take_value(text), inside = value.size ? value : *text;
    if (bytes_equal(key, BYTES("\"systemTraceEvents\"")) && take_char(&inside, '"'))
        scan_system_events(import, value.size ? inside_quotes(value) : inside, !value.size);
    else if (bytes_equal(key, BYTES("\"metadata\"")) && take_char(&inside, '{'))
        scan_metadata(import, inside);
    else if (bytes_equal(key, BYTES("\"displayTimeUnit\"")))
        import_count(import, STAT_json_display_time_unit);
    return value.size;
}

static void scan_object(const struct json_scan *scan, struct bytes text)
{
    struct import *import = scan->import;
    struct bytes key;
    enum member_status status = MEMBER_FOUND;
    while (status == MEMBER_FOUND && (status = json_take_key(&text, &key)) == MEMBER_FOUND) {
        if (bytes_equal(key, BYTES("\"traceEvents\"")) && take_char(&text, '[')) {
            if (!scan_events(scan, &text))
                return;
        } else if (!scan_member(import, key, &text)) {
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

static bool scan_json(struct import *import, struct bytes trace, struct error *error)
{
    (void)error;
    trace_time_choose(import, CLOCK_KEY_TRACE_FILE);
    struct json_lanes *lanes = pool_alloc(sizeof *lanes);
    lanes->events =
        sorter_add_lane(import->sorter, (struct lane_spec){json_apply_event, import, TIES_BY_TAG});
    lanes->profiles =
        sorter_add_lane(import->sorter, (struct lane_spec){json_apply_profile, import});
    lanes->has_complete_events = has_complete_events(trace);
    struct bytes text = skip_spaces(bytes_skip_bom(trace));
    const struct json_scan scan = {import, lanes, text.data[0] == '{'};
    text = bytes_after(text, 1);
    if (scan.is_object)
        scan_object(&scan, text);
    else
        scan_events(&scan, &text);
    return true;
}

static bool is_json_trace(struct bytes trace)
{
    struct bytes text = skip_spaces(bytes_skip_bom(trace)), key;
    if (take_char(&text, '[')) {
        text = skip_spaces(bytes_head(text, FIRST_EVENTS_BYTES));
        return take_char(&text, '{') &&
               (text_contains(text, BYTES("\"ts\"")) || text_contains(text, BYTES("\"pid\""))) &&
               take_phase(&text);
    }
    if (!take_char(&text, '{'))
        return false;
    while (json_take_key(&text, &key) == MEMBER_FOUND) {
        if ((bytes_equal(key, BYTES("\"traceEvents\"")) && text.data[0] == '[') ||
            (bytes_equal(key, BYTES("\"systemTraceEvents\"")) && text.data[0] == '"'))
            return true;
        if (!json_take_value(&text).size)
            break;
    }
    return false;
}

const struct trace_format json_format = {"json", is_json_trace, scan_json};
