/* The text that `perf script` and simpleperf's report_sample.py print. */
#include "parser/format.h"
#include "parser/perf_script/samples.h"
#include "parser/text.h"
#include "parser/trace_time.h"

/* Room for the header of a machine with hundreds of CPUs. */
#define PREAMBLE_BYTES_MAX MIB

/* How many samples with no frame, and other lines, may come before the first that has one. */
enum { EMPTY_SAMPLES_MAX = 256, OTHER_LINES_MAX = 16 };

enum { COMM_BYTES = 16, CHAIN_ADDRESS_WIDTH = 17, ADDRESS_WIDTH_LEAST = 8 };

/* Two of these: a tab, an address that is as wide as perf makes it, and a binary. */
static bool is_surely_frame(struct bytes line)
{
    struct script_frame frame;
    struct bytes rest = line;
    take_word(&rest);
    const size_t width = line.size - rest.size;
    return script_parse_frame(line, &frame) &&
           (script_is_chain_line(line) ? frame.binary.data || width == CHAIN_ADDRESS_WIDTH
                                       : frame.binary.data && width >= ADDRESS_WIDTH_LEAST);
}

/* The less a heading has, the more its frames must look like perf's. */
static bool has_frame(struct bytes line, const struct script_heading *heading, struct bytes next)
{
    struct script_frame frame;
    if (heading->kind == HEADING_BARE && heading->thread.size >= COMM_BYTES)
        return false;
    if (is_surely_frame(next) && (heading->kind != HEADING_BARE || script_is_chain_line(next)))
        return true;
    return script_parse_frame(heading->frame, &frame) &&
           (heading->kind == HEADING_TIMED || frame.binary.data ||
            (frame.symbol.data && line.data[0] == ' '));
}

/* Frames come first if no field of the heading was asked for, or if the text's start is missing. */
static enum heading_kind kind_after_chain(struct bytes text)
{
    struct bytes line = take_line(&text);
    while (text.size && (script_is_chain_line(line) || script_is_remark(line)))
        line = take_line(&text);
    return script_parse_heading(line).kind == HEADING_TIMED ? HEADING_TIMED : HEADING_BARE;
}

/* False unless the first lines that are no remarks are samples, and one of them has a frame. After
 * a few others, such as perf's own warnings, it takes a sample with a time. */
static bool find_first_heading(struct bytes trace, enum heading_kind *kind)
{
    struct bytes text = bytes_head(bytes_skip_bom(trace), PREAMBLE_BYTES_MAX);
    for (int empty = 0, others = 0;
         text.size && empty < EMPTY_SAMPLES_MAX && others <= OTHER_LINES_MAX;) {
        const struct bytes line = take_line(&text);
        if (script_is_remark(line) || text_contains(line, BYTES("PERF_RECORD_")))
            continue;
        if (script_is_chain_line(line)) {
            *kind = kind_after_chain(text);
            return is_surely_frame(line) && (!others || *kind == HEADING_TIMED);
        }
        struct bytes rest = text;
        const struct bytes next = take_line(&rest);
        const struct script_heading heading = script_parse_heading(line);
        *kind = heading.kind;
        if (others ? heading.kind == HEADING_TIMED &&
                         (is_surely_frame(next) || is_surely_frame(heading.frame))
                   : has_frame(line, &heading, next))
            return true;
        others += heading.kind == HEADING_BARE;
        empty += heading.kind != HEADING_BARE;
    }
    return false;
}

/* What follows the first task's lines. Those end with a blank line, or before a timed heading. */
static struct bytes after_task(struct bytes text)
{
    struct bytes rest = bytes_after(text, TEXT_TASK_BYTES);
    take_line(&rest);
    for (struct bytes next = rest; rest.size; rest = next) {
        const struct bytes line = take_line(&next);
        if (!skip_spaces(line).size)
            return next;
        if (!script_is_chain_line(line) && script_parse_heading(line).kind == HEADING_TIMED)
            break;
    }
    return rest;
}

/* report_sample.py once indented frames with spaces, and put a tab after the address. */
static bool is_in_chain(struct bytes line)
{
    const bool is_indented = bytes_start_with(line, BYTES(" "));
    return bytes_start_with(line, BYTES("\t")) ||
           (is_indented && take_word(&line).size && bytes_start_with(line, BYTES("\t")));
}

/* perf ends every line. A stack that is cut off would lack its outer frames, and look whole. */
static struct bytes without_cut_sample(struct bytes text)
{
    struct bytes whole = text, line = take_last(&whole, '\n');
    if (!skip_spaces(line).size && !is_in_chain(line))
        return text;
    /* An editor may drop the last line feed, and then the line still ends with its binary. */
    struct script_frame frame;
    if (script_parse_frame(is_in_chain(line) ? line : script_parse_heading(line).frame, &frame) &&
        frame.binary.data)
        return text;
    while (is_in_chain(line))
        line = take_last(&whole, '\n');
    return bytes_head(text, line.data ? whole.size + 1 : 0);
}

static bool scan_script(struct import *import, struct bytes trace, struct error *error)
{
    (void)error;
    enum heading_kind kind = HEADING_BARE;
    find_first_heading(trace, &kind);
    trace_time_choose(import, CLOCK_KEY_MONOTONIC);
    const struct script *script = script_begin(import, trace, kind);
    const struct bytes all = bytes_skip_bom(trace);
    struct bytes text = without_cut_sample(all);
    if (text.size < all.size)
        mark_truncated(import, import->stats, text.data + text.size);
    while (text.size) {
        const struct bytes rest = after_task(text);
        script_add_task(import, script, text_before(text, rest));
        text = rest;
    }
    return true;
}

static bool is_script(struct bytes trace)
{
    enum heading_kind kind;
    return find_first_heading(trace, &kind);
}

const struct trace_format perf_script_format = {"perf_text", is_script, scan_script, FILE_PROFILE};
