#include "parser/logcat/stamp.h"

#include "base/time_units.h"
#include "parser/text.h"

#include <time.h>

enum { YEAR_LEAST = 1969 }; /* West of Greenwich, a clock that is not set is in it. */

/* logcat pads seconds since 1970 to this width. If that was lost, no device is up for ten years. */
enum { EPOCH_WIDTH = 19, UPTIME_SECONDS_MAX = 10 * 365 * 24 * 3600 };

static bool take_number(struct bytes *text, size_t width, int most, int *value)
{
    if (text->size < width)
        return false;
    *value = 0;
    for (size_t i = 0; i < width; i++) {
        if (!is_digit(text->data[i]))
            return false;
        *value = *value * 10 + (text->data[i] - '0');
    }
    *text = bytes_after(*text, width);
    return *value <= most;
}

/* Adds the digits after a point, if there is one. Returns how many they were. */
static size_t take_fraction(struct bytes *text, int64_t *ns)
{
    const struct bytes digits = take_char(text, '.') ? take_digits(text) : NO_BYTES;
    int64_t unit = NS_PER_SECOND;
    for (size_t i = 0; i < digits.size; i++)
        *ns += (digits.data[i] - '0') * (unit /= 10);
    return digits.size;
}

bool stamp_take_zone(struct bytes *text, int16_t *minutes)
{
    struct bytes rest = *text;
    const bool is_west = take_char(&rest, '-');
    int hour = 0, minute = 0;
    if (!(is_west || take_char(&rest, '+')) || !take_number(&rest, 2, 23, &hour))
        return false;
    take_char(&rest, ':');
    if (!take_number(&rest, 2, 59, &minute))
        return false;
    *minutes = (int16_t)((hour * 60 + minute) * (is_west ? -1 : 1));
    *text = rest;
    return true;
}

static bool take_calendar(struct bytes *text, struct stamp *stamp)
{
    int year = 0, month = 0, day = 0, hour = 0, minute = 0, second = 0;
    if (text->size > 4 && text->data[4] == '-' &&
        !(take_number(text, 4, STAMP_YEAR_MOST, &year) && year >= YEAR_LEAST &&
          take_char(text, '-')))
        return false;
    if (!take_number(text, 2, 12, &month) || !take_char(text, '-') ||
        !take_number(text, 2, 31, &day) || !take_char(text, ' ') ||
        !take_number(text, 2, 23, &hour) || !take_char(text, ':') ||
        !take_number(text, 2, 59, &minute) || !take_char(text, ':') ||
        !take_number(text, 2, 60, &second) || !month || !day)
        return false;
    *stamp = (struct stamp){.ns = ((hour * 60 + minute) * 60 + second) * NS_PER_SECOND,
                            .year = (int16_t)year,
                            .kind = STAMP_CALENDAR,
                            .month = (uint8_t)month,
                            .day = (uint8_t)day};
    take_fraction(text, &stamp->ns);
    struct bytes rest = *text;
    stamp->has_zone = take_char(&rest, ' ') && stamp_take_zone(&rest, &stamp->zone_minutes);
    *text = stamp->has_zone ? rest : *text;
    return true;
}

static bool take_seconds(struct bytes *text, size_t padding, struct stamp *stamp)
{
    const size_t size = text->size;
    int64_t seconds = 0;
    if (!take_whole(text, &seconds) || seconds >= INT64_MAX / NS_PER_SECOND)
        return false;
    const bool is_epoch =
        padding + size - text->size >= EPOCH_WIDTH || seconds > UPTIME_SECONDS_MAX;
    *stamp =
        (struct stamp){seconds * NS_PER_SECOND, .kind = is_epoch ? STAMP_EPOCH : STAMP_MONOTONIC};
    const size_t digits = take_fraction(text, &stamp->ns);
    return digits == 3 || digits == 6 || digits == 9;
}

bool stamp_take(struct bytes *text, struct stamp *stamp)
{
    const struct bytes start = skip_spaces(*text);
    struct bytes rest = start;
    if (!take_calendar(&rest, stamp)) {
        rest = start;
        if (!take_seconds(&rest, text->size - start.size, stamp)) {
            *stamp = (struct stamp){0};
            return false;
        }
    }
    *text = rest;
    return true;
}

bool stamp_to_ns(struct stamp stamp, int year, int64_t *ns)
{
    if (year < YEAR_LEAST || year > STAMP_YEAR_MOST)
        return false;
    struct tm day = {.tm_year = year - 1900, .tm_mon = stamp.month - 1, .tm_mday = stamp.day};
    *ns = timegm(&day) * NS_PER_SECOND + stamp.ns;
    return day.tm_mday == stamp.day; /* timegm() moves February 30 into March. */
}

struct stamp stamp_day_of(int64_t ns)
{
    struct tm day;
    gmtime_r(&(time_t){ns / NS_PER_SECOND}, &day);
    return (struct stamp){.year = (int16_t)(day.tm_year + 1900),
                          .kind = STAMP_CALENDAR,
                          .month = (uint8_t)(day.tm_mon + 1),
                          .day = (uint8_t)day.tm_mday};
}
