/* What the text formats share: lines, numbers and the size of a task. */
#pragma once

#include "model/import.h"

#define TEXT_TASK_BYTES (2 * MIB)

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline struct bytes skip_spaces(struct bytes text)
{
    size_t count = 0;
    while (count < text.size && is_space(text.data[count]))
        count++;
    return bytes_after(text, count);
}

/* Removes the character if the text starts with it. */
static inline bool take_char(struct bytes *text, char c)
{
    bool is_there = text->size && text->data[0] == c;
    *text = bytes_after(*text, is_there);
    return is_there;
}

static inline bool take_prefix(struct bytes *text, struct bytes prefix)
{
    bool is_there = bytes_start_with(*text, prefix);
    *text = bytes_after(*text, is_there ? prefix.size : 0);
    return is_there;
}

static inline bool text_contains(struct bytes text, struct bytes part)
{
    return bytes_find(text, part) >= 0;
}

/* A crash or an unfinished download leaves NULs in place of a part of a file, which joins the lines
 * on both sides of it. A stray one is only a character. */
static inline bool text_has_hole(struct bytes text)
{
    return text.size && memchr(text.data, '\0', text.size) &&
           text_contains(text, BYTES("\0\0\0\0"));
}

/* What precedes `rest`, which must be the end of `text`. */
static inline struct bytes text_before(struct bytes text, struct bytes rest)
{
    return bytes_head(text, text.size - rest.size);
}

static inline bool take_suffix(struct bytes *text, struct bytes suffix)
{
    bool is_there = bytes_end_with(*text, suffix);
    text->size -= is_there ? suffix.size : 0;
    return is_there;
}

/* Removes the digits in front, and returns them. */
static inline struct bytes take_digits(struct bytes *text)
{
    size_t count = 0;
    while (count < text->size && is_digit(text->data[count]))
        count++;
    struct bytes digits = bytes_head(*text, count);
    *text = bytes_after(*text, count);
    return digits;
}

/* The same as a number. False if there are none, or too many. */
bool take_whole(struct bytes *text, int64_t *value);

/* Removes and returns what follows the last separator. Absent, removing nothing, without one. */
struct bytes take_last(struct bytes *text, char separator);

/* Removes the first line and returns it without its LF or CRLF. */
struct bytes take_line(struct bytes *text);

/* Without a byte-order mark, and the blank lines and "#" comments that someone put in front. */
struct bytes text_after_comments(struct bytes text);

/* Removes the spaces in front and the word after them, which it returns. */
struct bytes take_word(struct bytes *text);

struct number {
    bool is_whole; /* Written with digits only, and within 64 bits. */
    int64_t whole;
    double real; /* Always set. */
};

/* False unless all of the text is one decimal number. */
bool text_to_number(struct bytes text, struct number *number);

/* A decimal number times 10 to the `power`, rounded. It uses all of the digits, of which a double
 * holds only 15. False unless all of the text is one, and the result fits. */
bool text_to_scaled(struct bytes text, int power, int64_t *value);

/* A whole number of up to 64 bits, in a base as strtoull() takes it. */
bool text_to_unsigned(struct bytes text, int base, uint64_t *value);

/* Adds the process if it is new, and returns its upid. */
uint32_t name_process(struct import *import, int64_t pid, string_id name);

/* Says that the trace is cut off at that place in it. An offset of 0 would say that it is whole. */
static inline void mark_truncated(const struct import *import, struct stats *stats, const char *at)
{
    stats_set(stats, STAT_tracemill_truncated_at, MAX(at - import->trace.data, 1));
}
