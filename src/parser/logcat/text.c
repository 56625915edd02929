#include "parser/logcat/text.h"

#include "parser/format.h"
#include "parser/text.h"

#define BANNER BYTES("--------- beginning of ")

/* How much of a file's start decides whether it is a log. */
enum { HEAD_BYTES = 64 * 1024, HEAD_LINES = 20 };

/* Perfetto's counter leaves out lines that are too short to be an entry of its one form. */
enum { COUNTED_LINE_BYTES_LEAST = 30 };

static bool ends_long_entry(struct bytes text)
{
    struct log_line line;
    return bytes_start_with(text, BANNER) ||
           bytes_start_with(text, BYTES("--------- switch to ")) ||
           (log_line_parse(text, &line) && line.sequel == SEQUEL_BELOW);
}

/* Removes the indent. False if the line is no part of the message above it. */
static bool continues(const struct log_line *first, struct bytes *text)
{
    if (text_has_hole(*text))
        return false;
    if (first->sequel == SEQUEL_BELOW)
        return !ends_long_entry(*text);
    struct log_line line;
    size_t indent = 0;
    while (indent < MIN(first->indent, text->size) && text->data[indent] == ' ')
        indent++;
    if (!text->size || !is_space(text->data[0]) || log_line_parse(*text, &line))
        return false;
    *text = bytes_after(*text, indent);
    return true;
}

/* Removes the further lines of the message, and joins them to it in `joined`. */
static void take_sequel(struct bytes *rest, struct log_line *first, struct buffer *joined)
{
    if (!first->sequel)
        return;
    joined->count = 0;
    buffer_append(joined, first->message);
    for (bool is_first = first->sequel == SEQUEL_BELOW; rest->size; is_first = false) {
        struct bytes after = *rest, text = take_line(&after);
        if (!continues(first, &text))
            break;
        buffer_append(joined, is_first ? BYTES("") : BYTES("\n"));
        buffer_append(joined, text);
        *rest = after;
    }
    first->message = buffer_bytes(joined);
    while (take_suffix(&first->message, BYTES("\n")) ||
           take_suffix(&first->message, BYTES("\033[0m")))
        continue;
}

static void skip_line(struct log_entries *log, struct bytes text)
{
    struct import *import = log->import;
    import_count(import, STAT_tracemill_log_lines_skipped);
    if (text.size >= COUNTED_LINE_BYTES_LEAST)
        import_count(import, log->entries.count ? STAT_android_log_num_failed
                                                : STAT_android_log_format_invalid);
    tally_event(&log->tally, SKIPPED_UNREADABLE, text);
    if (memchr(text.data, '\0', text.size))
        import_count_corrupt(import, import->stats, text);
}

enum log_sequel log_text_read(struct log_entries *log, struct bytes rest)
{
    struct buffer joined = {0};
    enum log_sequel last = SEQUEL_NONE;
    while (rest.size) {
        const struct bytes text = take_line(&rest);
        struct log_line line;
        const bool is_whole = !text_has_hole(text);
        if (is_whole && log_line_parse(text, &line) && log_entries_accept(log, &line)) {
            take_sequel(&rest, &line, &joined);
            log_entries_add(log, &line);
            last = line.sequel;
        } else if (!is_whole || !log_line_is_remark(text)) {
            skip_line(log, text);
        }
    }
    VEC_FREE(&joined);
    return last;
}

/* What a shell printed before the log, such as "W/linker: ...", may read as an entry with no time.
 * It must not decide the clock, as entries of any other are skipped. */
static void choose_clock(struct log_entries *log, struct bytes head)
{
    size_t untimed = 0, timed = 0;
    struct stamp first = {0};
    while (head.size) {
        struct log_line line;
        if (!log_line_parse(take_line(&head), &line))
            continue;
        if (line.stamp.kind == STAMP_NONE)
            untimed++;
        else if (!timed++)
            first = line.stamp;
    }
    if (timed > untimed)
        log_entries_set_clock(log, log_clock_of(first));
}

static bool scan_log(struct import *import, struct bytes trace, struct error *error)
{
    (void)error;
    struct log_entries *log = log_entries_begin(import, trace);
    const struct bytes text = text_after_comments(trace);
    choose_clock(log, bytes_head(text, HEAD_BYTES));
    /* logcat ends every line. Android Studio's are copied from a window. */
    if (log_text_read(log, text) != SEQUEL_INDENTED && !bytes_end_with(trace, BYTES("\n")))
        mark_truncated(import, import->stats, trace.data + trace.size);
    log_entries_finish(log);
    return true;
}

/* It starts with logcat's banner or with an entry that has a pid, or most of its start is entries.
 */
static bool is_log(struct bytes trace)
{
    struct bytes rest = text_after_comments(bytes_head(trace, HEAD_BYTES));
    size_t entries = 0, others = 0;
    bool is_in_message = false;
    while (rest.size && entries + others < HEAD_LINES) {
        const struct bytes text = take_line(&rest);
        struct log_line line;
        if (!others && bytes_start_with(text, BANNER))
            return true;
        if (!log_line_parse(text, &line)) {
            is_in_message &= text.size > 0;
            others += !is_in_message && !log_line_is_remark(text);
        } else if (line.sequel == SEQUEL_BELOW ? others < 2 : !others && line.pid != NO_LOG_ID) {
            return true;
        } else {
            is_in_message = line.sequel == SEQUEL_BELOW;
            entries++;
        }
    }
    return entries > 1 && entries > others;
}

const struct trace_format logcat_format = {"android_logcat", is_log, scan_log, FILE_LOG};
