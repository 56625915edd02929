/* The page that Android's systrace tool writes: a viewer, and then a script element for each source
 * of data. The list of processes and the kernel's trace are imported. */
#include "parser/format.h"
#include "parser/model/threads.h"
#include "parser/text/systrace/scan.h"

#include <strings.h>

#define SECTION_START BYTES("<script class=\"trace-data\" type=\"application/text\">")
#define SECTION_END BYTES("</script>")

/* The first versions of the tool kept the trace in a variable instead. */
#define EARLY_SECTION_START BYTES("var linuxPerfData = \"")

/* Columns of the two listings of `ps`. */
enum { PROCESS_PID = 1, PROCESS_PARENT = 2, PROCESS_NAME = 8, PROCESS_COLUMNS = 10 };
enum { THREAD_PID = 1, THREAD_TID = 2, THREAD_NAME = 3 };

static void read_process_dump(struct import *import, struct bytes text)
{
    bool lists_threads = false;
    while (text.size) {
        struct bytes line = take_line(&text), rest = line, words[PROCESS_COLUMNS];
        for (size_t i = 0; i < PROCESS_COLUMNS; i++)
            words[i] = take_word(&rest);
        int64_t pid = 0, other = 0;
        if (bytes_equal(words[0], BYTES("USER")) && bytes_equal(words[1], BYTES("PID"))) {
            lists_threads = bytes_equal(words[THREAD_TID], BYTES("TID"));
        } else if (!words[lists_threads ? THREAD_NAME : PROCESS_COLUMNS - 1].size) {
            continue;
        } else if (!bytes_to_int(words[lists_threads ? THREAD_PID : PROCESS_PID], 10, &pid) ||
                   !bytes_to_int(words[lists_threads ? THREAD_TID : PROCESS_PARENT], 10, &other)) {
            import_count(import, STAT_systrace_parse_failure);
        } else if (lists_threads) {
            struct bytes name = bytes_after(line, (size_t)(words[THREAD_NAME].data - line.data));
            thread_set_name(import, thread_get_in_process(import, other, pid),
                            intern(import->db, name), THREAD_NAME_OTHER);
        } else {
            uint32_t parent = process_get(import, other);
            process_set_parent(
                import, name_process(import, pid, intern(import->db, words[PROCESS_NAME])), parent);
        }
    }
}

/* `is_cut` says that the section runs to the end of the file. */
static void scan_section(struct import *import, struct bytes text, bool is_cut)
{
    while (text.size) {
        struct bytes line = take_line(&text);
        if (bytes_start_with(line, BYTES("PROCESS DUMP"))) {
            read_process_dump(import, text);
            return;
        }
        if (bytes_start_with(line, BYTES("#")) && text_contains(line, BYTES("TASK-PID"))) {
            (is_cut ? systrace_add_lines_to_end : systrace_add_lines)(import, text);
            return;
        }
    }
    import_count(import, STAT_tracemill_systrace_sections_skipped);
}

static bool scan_page(struct import *import, struct bytes page, struct error *error)
{
    (void)error;
    systrace_begin(import);
    if (!text_contains(page, SECTION_START))
        import_count(import, STAT_tracemill_systrace_sections_skipped);
    for (ptrdiff_t start; (start = bytes_find(page, SECTION_START)) >= 0;) {
        page = bytes_after(page, (size_t)start + SECTION_START.size);
        ptrdiff_t end = bytes_find(page, SECTION_END);
        struct bytes section = end < 0 ? page : bytes_head(page, (size_t)end);
        page = bytes_after(page, section.size);
        if (end < 0)
            mark_truncated(import, import->stats, page.data);
        scan_section(import, section, end < 0);
    }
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
