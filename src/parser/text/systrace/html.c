/* The page that Android's systrace tool writes: a viewer, and then a script element for each source
 * of data. The list of processes and the kernel's trace are imported. */
#include "parser/format.h"
#include "parser/text/systrace/process_dump.h"
#include "parser/text/systrace/scan.h"

#include <strings.h>

#define SECTION_START BYTES("<script class=\"trace-data\" type=\"application/text\">")
#define SECTION_END BYTES("</script>")

/* The first versions of the tool kept the trace in a variable instead, as one continued string. */
#define EARLY_SECTION_START BYTES("var linuxPerfData = \"")
#define EARLY_LINE_END BYTES("\\n\\")
#define EARLY_SECTION_END BYTES("\\n\";")

static bool has_column_heading(struct bytes text)
{
    while (text.size) {
        struct bytes line = take_line(&text);
        if (bytes_start_with(line, BYTES("#")) && text_contains(line, BYTES("TASK-PID")))
            return true;
    }
    return false;
}

/* Other agents write JSON, where each event has a phase. */
static void skip_section(struct import *import, struct tally *tally, struct bytes text)
{
    const struct bytes phase = BYTES("\"ph\"");
    import_count(import, STAT_tracemill_systrace_sections_skipped);
    struct bytes rest = text;
    for (ptrdiff_t at; (at = bytes_find(rest, phase)) >= 0;) {
        rest = bytes_after(rest, (size_t)at + phase.size);
        struct bytes value = bytes_head(rest, sizeof " : \"c\"");
        /* The tool's own notes of its clocks say nothing about the device. */
        if (!text_contains(value, BYTES("\"c\"")))
            tally_event(tally, SKIPPED_SECTION, skip_spaces(text));
    }
}

/* Removes and returns what precedes the end. Without one that is all, and the page is cut off. */
static struct bytes take_section(struct import *import, struct bytes *page, struct bytes end)
{
    ptrdiff_t size = bytes_find(*page, end);
    struct bytes section = size < 0 ? *page : bytes_head(*page, (size_t)size);
    *page = bytes_after(*page, section.size);
    if (size < 0)
        mark_truncated(import, import->stats, page->data);
    return section;
}

static void scan_early_page(struct import *import, const struct systrace_plan *plan,
                            struct bytes page)
{
    page = bytes_after(page, (size_t)bytes_find(page, EARLY_SECTION_START));
    take_line(&page);
    const struct systrace_range lines = {plan, take_section(import, &page, EARLY_SECTION_END),
                                         EARLY_LINE_END};
    (page.size ? systrace_add_lines : systrace_add_lines_to_end)(import, lines);
}

static bool scan_page(struct import *import, struct bytes page, struct error *error)
{
    (void)error;
    const struct systrace_plan *plan = systrace_begin(import, page);
    struct tally tally = {0};
    if (!text_contains(page, SECTION_START))
        scan_early_page(import, plan, page);
    for (ptrdiff_t start; (start = bytes_find(page, SECTION_START)) >= 0;) {
        page = bytes_after(page, (size_t)start + SECTION_START.size);
        const struct systrace_range lines = {plan, take_section(import, &page, SECTION_END)};
        if (bytes_start_with(skip_spaces(lines.text), PROCESS_DUMP_HEADING))
            process_dump_read(import, lines.text);
        else if (!is_text_trace(lines.text) && !has_column_heading(lines.text))
            skip_section(import, &tally, lines.text);
        else
            (page.size ? systrace_add_lines : systrace_add_lines_to_end)(import, lines);
    }
    tally_submit(&tally, import->store, plan->tally_lane);
    return true;
}

static bool starts_with_any_case(struct bytes text, const char *prefix)
{
    return text.size >= strlen(prefix) && strncasecmp(text.data, prefix, strlen(prefix)) == 0;
}

/* The viewer in front takes megabytes, so all of the page is searched. */
static bool is_systrace_page(struct bytes trace)
{
    struct bytes page = skip_spaces(bytes_skip_bom(trace));
    return (starts_with_any_case(page, "<!doctype html") || starts_with_any_case(page, "<html")) &&
           (text_contains(page, SECTION_START) || text_contains(page, EARLY_SECTION_START));
}

const struct trace_format systrace_html_format = {"systrace", is_systrace_page, scan_page};
