/* The time of a log entry, as it is written. */
#pragma once

#include "base/bytes.h"

enum stamp_kind {
    STAMP_NONE,
    STAMP_CALENDAR,  /* 07-19 13:29:22.804, perhaps with a year before it and a zone after it */
    STAMP_EPOCH,     /* 1689773362.804 */
    STAMP_MONOTONIC, /* 51.804 */
};

struct stamp {
    int64_t ns;   /* For a calendar's: since midnight. */
    int16_t year; /* 0 if it is not given. */
    int16_t zone_minutes;
    uint8_t kind, month, day;
    bool has_zone;
};

/* What the user says of the stamps that lack a year or a zone. Zeroed if nothing. */
struct log_dates {
    int first_year;
    int16_t zone_minutes;
    bool has_zone;
};

enum { STAMP_YEAR_MOST = 2261 }; /* The last whose nanoseconds fit 64 bits. */

/* Removes an offset from UTC, such as "+0200" or "-07:00". False leaves the text. */
bool stamp_take_zone(struct bytes *text, int16_t *minutes);

/* Removes one from the front of the text, with the spaces before it. False leaves the text. */
bool stamp_take(struct bytes *text, struct stamp *stamp);

/* Nanoseconds since 1970, if the stamp were of that year and in UTC. False if there is no such day.
 */
bool stamp_to_ns(struct stamp stamp, int year, int64_t *ns);

/* The day of that time, in UTC. */
struct stamp stamp_day_of(int64_t ns);
