/* The main file of an Android bug report, which dumpstate writes. It is a row of sections, and
 * those of dumpsys are a row of services:
 *
 *   ------ DUMPSYS (/system/bin/dumpsys) ------
 *   DUMP OF SERVICE [HIGH] name:
 *   ...
 *   --------- 0.1s was the duration of dumpsys name
 *   ------ 0.3s was the duration of 'DUMPSYS' ------
 *
 * Every line goes into `android_dumpstate`, and the sections that hold logs or the battery's
 * history are read as such. */
#include "base/time_units.h"
#include "generated/tables/dumpstate.h"
#include "parser/format.h"
#include "parser/logcat/battery_history.h"
#include "parser/logcat/calendar.h"
#include "parser/logcat/text.h"
#include "parser/text.h"

#include <math.h>

#define HEADING BYTES("== dumpstate: ")

/* Room for what a shell and adb print before the report. */
enum { HEAD_BYTES = 4096, HEADING_LINES_MAX = 20 };

enum section_kind { SECTION_OTHER, SECTION_LOG, SECTION_DUMPSYS, SECTION_BATTERY };

/* By how their titles start. The kernel's log is left out, as the system's holds it too. */
static const struct {
    const char *title;
    enum section_kind kind;
    bool is_one_of_many; /* There is one for each device, and all go by this title. */
} sections[] = {
    {"SYSTEM LOG", SECTION_LOG},         {"EVENT LOG", SECTION_LOG},
    {"RADIO LOG", SECTION_LOG},          {"DUMPSYS", SECTION_DUMPSYS},
    {"BLOCK STAT", SECTION_OTHER, true}, {"CHECKIN BATTERYSTATS", SECTION_BATTERY},
};

struct report {
    struct import *import;
    struct log_entries *log;
    enum section_kind kind;
    const char *section_start;
    string_id section, service;
    bool is_unfinished;
};

/* The date that follows the heading. */
static struct bytes find_heading(struct bytes text)
{
    text = text_after_comments(bytes_head(text, HEAD_BYTES));
    for (size_t i = 0; i < HEADING_LINES_MAX; i++) {
        struct bytes line = take_line(&text);
        if (take_prefix(&line, HEADING))
            return line;
    }
    return NO_BYTES;
}

static bool is_battery_history(struct bytes text)
{
    return bytes_start_with(text_after_comments(bytes_head(text, HEAD_BYTES)),
                            BATTERY_HISTORY_START);
}

static void end_section(struct report *report, const char *end)
{
    const struct bytes body = {report->section_start, (size_t)(end - report->section_start)};
    if (report->kind == SECTION_LOG)
        log_text_read(report->log, body);
    if (report->kind == SECTION_BATTERY)
        battery_history_read(report->import, body);
    report->kind = SECTION_OTHER;
    report->section = report->service = NULL_STRING;
}

static void begin_section(struct report *report, struct bytes title, const char *start)
{
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        if (!bytes_start_with(title, bytes_of(sections[i].title)))
            continue;
        report->kind = sections[i].kind;
        title = sections[i].is_one_of_many ? bytes_of(sections[i].title) : title;
    }
    report->section = intern(report->import->db, title);
    report->section_start = start;
}

/* The alarm service gives one moment in both ways: nowRTC=1629844744041=2021-08-24 23:39:04.041 */
static void read_zone(struct import *import, struct bytes line)
{
    int64_t utc_ms = 0, local_ns = 0;
    struct stamp local;
    if (take_prefix(&line, BYTES("  nowRTC=")) && take_whole(&line, &utc_ms) &&
        take_char(&line, '=') && stamp_take(&line, &local) && local.year &&
        stamp_to_ns(local, local.year, &local_ns))
        calendar_note_zone(
            import, llround(((double)local_ns - (double)utc_ms * NS_PER_MS) / NS_PER_MINUTE));
}

/* False for the lines that only stand between services. */
static bool read_dumpsys_line(struct report *report, struct bytes line)
{
    struct database *db = report->import->db;
    if (bytes_start_with(line, BYTES("--------- ")) &&
        text_contains(line, BYTES("was the duration of dumpsys"))) {
        report->service = NULL_STRING;
        return false;
    }
    if (bytes_start_with(line, BYTES("DUMP OF SERVICE "))) {
        struct bytes name = take_last(&line, ' ');
        take_suffix(&name, BYTES(":"));
        report->service = intern(db, name);
    } else if (bytes_equal(text_of(db, report->service), BYTES("alarm"))) {
        read_zone(report->import, line);
    }
    return report->service ||
           !bytes_start_with(line, BYTES("----------------------------------------------"));
}

/* A report that states its version, as all do since Android 7, also says when it is done. */
static void note_progress(struct report *report, struct bytes line)
{
    if (!report->section && bytes_start_with(line, BYTES("Bugreport format version: ")))
        report->is_unfinished = true;
    else if (bytes_start_with(line, BYTES("== dumpstate: done")))
        report->is_unfinished = false;
}

static bool scan_report(struct import *import, struct bytes trace, struct error *error)
{
    (void)error;
    struct bytes date = find_heading(trace), rest = bytes_skip_bom(trace);
    struct stamp day;
    if (stamp_take(&date, &day) && day.year)
        calendar_note_day(import, day);
    struct report report = {import, log_entries_begin(import, trace), .section_start = rest.data};
    report.kind = is_battery_history(trace) ? SECTION_BATTERY : SECTION_OTHER;
    report.log->is_of_report = true;
    log_entries_set_clock(report.log, CLOCK_KEY_REALTIME);
    while (rest.size) {
        const struct bytes line = take_line(&rest);
        note_progress(&report, line);
        struct bytes title = line;
        if (take_prefix(&title, BYTES("------ ")) && take_suffix(&title, BYTES(" ------"))) {
            end_section(&report, line.data);
            if (!text_contains(title, BYTES("was the duration of")))
                begin_section(&report, title, rest.data);
        } else if (report.kind != SECTION_DUMPSYS || read_dumpsys_line(&report, line)) {
            *android_dumpstate_row_add(import->db) =
                (struct android_dumpstate_row){.section = report.section,
                                               .service = report.service,
                                               .line = intern(import->db, line)};
        }
    }
    if (!bytes_end_with(trace, BYTES("\n")) || (report.is_unfinished && report.section))
        mark_truncated(import, import->stats, rest.data);
    end_section(&report, rest.data);
    log_entries_finish(report.log);
    return true;
}

static bool is_report(struct bytes trace)
{
    return find_heading(trace).data || is_battery_history(trace);
}

const struct trace_format bug_report_format = {"android_dumpstate", is_report, scan_report,
                                               FILE_LOG};
