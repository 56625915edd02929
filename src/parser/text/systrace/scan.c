/* The kernel's text trace as it is, and as `atrace -z` compresses it. */
#include "parser/text/systrace/scan.h"
#include "model/threads.h"
#include "parser/format.h"
#include "parser/text/systrace/graph_lines.h"
#include "parser/trace_time.h"
#include "tokenizer/inflater.h"
#include "tokenizer/limits.h"

/* How far into the file the trace must begin. */
enum { PREAMBLE_BYTES_MAX = 4096, PIECE_BYTES = 1 << 16 };

/* atrace's line before the trace, and the first byte of a zlib stream. */
#define SECTION_LABEL "TRACE:\n"
#define SECTION_START BYTES(SECTION_LABEL "\x78")

const struct systrace_plan *systrace_begin(struct import *import, struct bytes text)
{
    threads_reserve_idle(import);
    trace_time_choose(import, CLOCK_KEY_MONOTONIC);
    return systrace_plan_new(import, tally_begin(import, text), text);
}

/* A function graph's line counts only with a column before the call, which program text lacks. */
static bool is_event(struct bytes text)
{
    struct systrace_line line;
    struct graph_step step;
    return systrace_parse_line(text, &line) ||
           (text_contains(text, BYTES("|")) && is_digit(skip_spaces(text).data[0]) &&
            graph_parse_line(text, &line, &step));
}

/* The kernel ends every line, so one with no end is taken for cut off. It is kept if it parses. */
void systrace_add_lines_to_end(struct import *import, struct systrace_range lines)
{
    struct bytes whole = lines.text, last = take_last(&whole, '\n');
    last = last.data ? last : lines.text;
    bool parses = is_event(last);
    if (skip_spaces(last).size)
        mark_truncated(import, import->stats, last.data + (parses ? last.size : 0));
    lines.text.size -= parses ? 0 : last.size;
    systrace_add_lines(import, lines);
}

/* Without what atrace and trace-cmd print first. */
static struct bytes skip_preamble(struct bytes text)
{
    struct bytes rest = text = bytes_skip_bom(text);
    while (rest.size && text.size - rest.size < PREAMBLE_BYTES_MAX) {
        struct bytes line = bytes_trim(take_line(&rest));
        if (bytes_start_with(line, BYTES("# tracer:")) || is_event(line))
            break;
        if (bytes_end_with(line, BYTES("TRACE:")) || bytes_start_with(line, BYTES("cpus=")))
            return rest;
    }
    return text;
}

/* Its first line that is not a remark is an event, or the kernel's heading precedes it. */
bool is_text_trace(struct bytes text)
{
    int64_t cpu = 0, count = 0;
    for (struct bytes rest = skip_preamble(bytes_head(text, 16 * PREAMBLE_BYTES_MAX)); rest.size;) {
        struct bytes line = bytes_trim(take_line(&rest));
        if (bytes_start_with(line, BYTES("# tracer:")))
            return !text_contains(line, BYTES("\r")); /* A CR alone ends no line. */
        if (!systrace_is_remark(line) && !systrace_parse_loss(line, &cpu, &count))
            return is_event(line);
    }
    return false;
}

static bool scan_text(struct import *import, struct bytes trace, struct error *error)
{
    (void)error;
    systrace_add_lines_to_end(
        import, (struct systrace_range){systrace_begin(import, trace), skip_preamble(trace)});
    return true;
}

static bool is_compressed_trace(struct bytes trace)
{
    enum { ZLIB_HEADER_DIVISOR = 31 };
    ptrdiff_t at = bytes_find(bytes_head(trace, PREAMBLE_BYTES_MAX), SECTION_START);
    struct bytes stream =
        at < 0 ? NO_BYTES : bytes_after(trace, (size_t)at + strlen(SECTION_LABEL));
    return stream.size >= 2 &&
           ((uint8_t)stream.data[0] << 8 | (uint8_t)stream.data[1]) % ZLIB_HEADER_DIVISOR == 0;
}

/* Appends a section's whole lines. False if the text grows past the limit. */
static bool inflate_section(struct import *import, struct bytes stream, struct spool *text)
{
    struct inflater *inflater = inflater_new(CODEC_DEFLATE, stream);
    struct buffer pending = {0};
    enum inflate_status status = INFLATE_MORE;
    while (status == INFLATE_MORE &&
           spool_size(text) + pending.count <= import->host->expansion_left) {
        size_t size = 0;
        VEC_RESERVE(&pending, pending.count + PIECE_BYTES + 1);
        status = inflater_read(inflater, pending.items + pending.count, PIECE_BYTES, &size);
        if (status == INFLATE_DONE)
            pending.items[pending.count + size++] = '\n';
        const char *newline = memrchr(pending.items + pending.count, '\n', size);
        pending.count += size;
        if (newline) {
            size_t whole = (size_t)(newline + 1 - pending.items);
            spool_append(text, (struct bytes){pending.items, whole});
            memmove(pending.items, newline + 1, pending.count -= whole);
        }
    }
    if (status == INFLATE_DAMAGED)
        ++*stats_at(import->stats, STAT_tracemill_compressed_data_damaged,
                    stream.data + inflater_position(inflater) - import->trace.data);
    inflater_free(inflater);
    VEC_FREE(&pending);
    return status != INFLATE_MORE && spool_size(text) <= import->host->expansion_left;
}

/* Android Studio writes many sections, one after another. */
static bool scan_compressed(struct import *import, struct bytes trace, struct error *error)
{
    struct spool spool = spool_new(NO_SPOOL_FILES, import->host->memory);
    bool fits = true;
    for (ptrdiff_t at = bytes_find(trace, SECTION_START); at >= 0 && fits;) {
        trace = bytes_after(trace, (size_t)at + strlen(SECTION_LABEL));
        at = bytes_find(trace, SECTION_START);
        fits = inflate_section(import, at < 0 ? trace : bytes_head(trace, (size_t)at), &spool);
    }
    size_t size = spool_size(&spool);
    const struct bytes text = {spool_map(&spool), size};
    if (!fits)
        return fail(error, "its compressed sections expand to more than %d times the file's size",
                    EXPANSION_RATIO_MAX);
    if (!size)
        return fail(error, "its compressed data is cut off or corrupt before any trace begins");
    systrace_add_lines(import, (struct systrace_range){systrace_begin(import, text), text});
    return true;
}

const struct trace_format systrace_format = {"systrace", is_text_trace, scan_text};
const struct trace_format ctrace_format = {"systrace", is_compressed_trace, scan_compressed};
