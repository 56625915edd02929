#include "parser/logcat/calendar.h"

#include "base/time_units.h"
#include "model/metadata.h"
#include "parser/trace_time.h"

/* With nothing to go by, as in Perfetto. Results then do not depend on today's date. */
enum { FIRST_YEAR = 1970, LEAP_CYCLE_YEARS = 4, ZONE_MINUTES_MAX = 24 * 60 };

/* Where a fact came from, and with that what is said about it. */
enum source { FROM_NOWHERE, FROM_TRACE, FROM_REPORT, FROM_USER };

struct calendar {
    struct stamp day; /* One that is near the log's. */
    int64_t zone_minutes;
    enum source day_source, zone_source;
};

MACHINE_STATE(reported, struct calendar)
DATABASE_STATE(given, struct log_dates)

void calendar_give(struct import *import, struct log_dates dates)
{
    *given(import) = dates;
}

void calendar_note_day(struct import *import, struct stamp day)
{
    reported(import)->day = day;
    reported(import)->day_source = FROM_REPORT;
}

void calendar_note_zone(struct import *import, int64_t minutes)
{
    if (minutes < -ZONE_MINUTES_MAX || minutes > ZONE_MINUTES_MAX)
        return;
    reported(import)->zone_minutes = minutes;
    reported(import)->zone_source = FROM_REPORT;
}

static struct calendar calendar_of(struct import *import)
{
    struct calendar calendar = *reported(import);
    const struct metadata_row *zone = metadata_find(import, "timezone_off_mins");
    if (!calendar.zone_source && zone && llabs(zone->int_value) <= ZONE_MINUTES_MAX) {
        calendar.zone_minutes = zone->int_value;
        calendar.zone_source = FROM_TRACE;
    }
    if (given(import)->has_zone) {
        calendar.zone_minutes = given(import)->zone_minutes;
        calendar.zone_source = FROM_USER;
    }
    int64_t now = 0;
    if (!calendar.day_source && trace_time_wall_clock(import, &now)) {
        calendar.day = stamp_day_of(now + calendar.zone_minutes * NS_PER_MINUTE);
        calendar.day_source = FROM_TRACE;
    }
    if (given(import)->first_year)
        return (struct calendar){{0}, calendar.zone_minutes, FROM_USER, calendar.zone_source};
    return calendar;
}

/* A device's first lines may be dated January 1, until its clock is set. So only a step between the
 * two ends of the year is taken for a New Year. */
static int year_near(struct stamp near, struct stamp stamp)
{
    enum { MONTHS_ON = 11, MONTHS_BACK = 9 };
    return near.year + (near.month - stamp.month >= MONTHS_ON) -
           (stamp.month - near.month >= MONTHS_BACK);
}

/* Given a first year, each stamp is near the one before it. Otherwise all are near one day. */
static bool time_of(struct calendar *calendar, int first_year, struct stamp stamp, int64_t *ns)
{
    int year = stamp.year ? stamp.year : year_near(calendar->day, stamp);
    if (first_year && !stamp.year) {
        year = MAX(year, first_year);
        calendar->day = stamp;
        calendar->day.year = (int16_t)year;
    }
    if (!stamp_to_ns(stamp, year, ns))
        return false;
    *ns -= (stamp.has_zone ? stamp.zone_minutes : calendar->zone_minutes) * NS_PER_MINUTE;
    return true;
}

/* The earliest in which a February 29 exists, and no zone puts a time before 1970. */
static int choose_first_year(struct calendar calendar, const struct stamp *stamps, size_t count)
{
    for (int year = FIRST_YEAR; year < FIRST_YEAR + LEAP_CYCLE_YEARS; year++) {
        calendar.day = (struct stamp){0};
        size_t fitting = 0;
        for (int64_t ns = 0; fitting < count; fitting++)
            if (stamps[fitting].kind == STAMP_CALENDAR && !stamps[fitting].year &&
                (!time_of(&calendar, year, stamps[fitting], &ns) || ns < 0))
                break;
        if (fitting == count)
            return year;
    }
    return FIRST_YEAR;
}

static void state_year(struct import *import, enum source source, int year)
{
    static const char *const reasons[] = {
        [FROM_NOWHERE] = "which is arbitrary; 'convert --log-year' gives the right one",
        [FROM_TRACE] = "by the clock of the trace beside it",
        [FROM_REPORT] = "by the date of the bug report",
        [FROM_USER] = "as --log-year said"};
    struct buffer text = {0};
    buffer_printf(&text, "The log's dates have no year. The first was put in %d, %s.", year,
                  reasons[source]);
    stats_set(import->stats, STAT_tracemill_log_year_assumed, year);
    stats_describe(import->stats, STAT_tracemill_log_year_assumed, text.items);
}

static void state_zone(struct import *import, const struct calendar *calendar, int64_t entries)
{
    static const char *const reasons[] = {
        [FROM_NOWHERE] = "which may be hours off; 'convert --log-zone' gives the right one",
        [FROM_TRACE] = "the zone of the trace beside it",
        [FROM_REPORT] = "the zone of the bug report",
        [FROM_USER] = "as --log-zone said"};
    const int minutes = abs((int)calendar->zone_minutes);
    struct buffer text = {0};
    buffer_printf(&text, "The log's times have no zone. They were read as UTC%c%02d:%02d, %s.",
                  calendar->zone_minutes < 0 ? '-' : '+', minutes / 60, minutes % 60,
                  reasons[calendar->zone_source]);
    stats_set(import->stats, STAT_tracemill_log_zone_assumed, entries);
    stats_describe(import->stats, STAT_tracemill_log_zone_assumed, text.items);
}

void calendar_resolve(struct import *import, struct stamp *stamps, size_t count)
{
    struct calendar calendar = calendar_of(import);
    const int first_year = calendar.day_source ? given(import)->first_year
                                               : choose_first_year(calendar, stamps, count);
    int64_t yearless = 0, zoneless = 0;
    for (struct stamp *stamp = stamps; stamp < stamps + count; stamp++) {
        if (stamp->kind != STAMP_CALENDAR)
            continue;
        if (!stamp->year && !yearless++)
            state_year(import, calendar.day_source,
                       first_year ? first_year : year_near(calendar.day, *stamp));
        zoneless += !stamp->has_zone;
        if (!time_of(&calendar, first_year, *stamp, &stamp->ns))
            stamp->ns = NULL_CELL;
    }
    if (zoneless)
        state_zone(import, &calendar, zoneless);
}
