#include "parser/text.h"

#include "model/threads.h"

#include <errno.h>

/* So many digits fit an int64_t, and a whole number up to the limit is exact as a double. */
enum { SHORT_NUMBER_DIGITS = 18 };
#define EXACT_DOUBLE_MAX ((uint64_t)1 << 53)

struct bytes take_line(struct bytes *text)
{
    struct bytes rest = *text, line = bytes_split(&rest, '\n');
    *text = bytes_after(*text, line.size + 1);
    while (line.size && line.data[line.size - 1] == '\r')
        line.size--;
    return line;
}

struct bytes text_after_comments(struct bytes text)
{
    text = bytes_skip_bom(text);
    for (struct bytes rest = text; rest.size; text = rest) {
        const struct bytes line = take_line(&rest);
        if (skip_spaces(line).size && line.data[0] != '#')
            break;
    }
    return text;
}

struct bytes take_word(struct bytes *text)
{
    struct bytes rest = skip_spaces(*text);
    size_t size = 0;
    while (size < rest.size && !is_space(rest.data[size]))
        size++;
    *text = bytes_after(rest, size);
    return bytes_head(rest, size);
}

struct bytes take_last(struct bytes *text, char separator)
{
    const char *match = text->size ? memrchr(text->data, separator, text->size) : NULL;
    if (!match)
        return NO_BYTES;
    struct bytes last = bytes_after(*text, (size_t)(match + 1 - text->data));
    text->size -= last.size + 1;
    return last;
}

/* Nearly all numbers in traces. Dividing two exact doubles rounds just as strtod() does. */
static bool read_short_number(struct bytes text, struct number *number)
{
    static const double powers[] = {1e0, 1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,
                                    1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17};
    if (!text.size || text.size > SHORT_NUMBER_DIGITS)
        return false;
    uint64_t digits = 0;
    size_t decimals = 0;
    for (size_t i = 0; i < text.size; i++) {
        if (is_digit(text.data[i]))
            digits = digits * 10 + (uint64_t)(text.data[i] - '0');
        else if (text.data[i] == '.' && !decimals && i + 1 < text.size)
            decimals = text.size - i - 1;
        else
            return false;
    }
    double real = (double)(int64_t)digits;
    *number =
        (struct number){!decimals, (int64_t)digits, decimals ? real / powers[decimals] : real};
    return !decimals || digits <= EXACT_DOUBLE_MAX;
}

bool text_to_number(struct bytes text, struct number *number)
{
    if (LIKELY(read_short_number(text, number)))
        return true;
    number->is_whole = bytes_to_int(text, 10, &number->whole);
    number->real = (double)number->whole;
    return number->is_whole || bytes_to_double(text, &number->real);
}

bool take_whole(struct bytes *text, int64_t *value)
{
    struct number number;
    if (!text_to_number(take_digits(text), &number) || !number.is_whole)
        return false;
    *value = number.whole;
    return true;
}

bool text_to_scaled(struct bytes text, int power, int64_t *value)
{
    enum { EXPONENT_MAX = 400 };
    bool is_negative = take_char(&text, '-');
    const struct bytes whole = take_digits(&text);
    const struct bytes fraction = take_char(&text, '.') ? take_digits(&text) : NO_BYTES;
    int64_t exponent = 0, sum = 0;
    bool has_exponent = take_char(&text, 'e') || take_char(&text, 'E');
    if (!whole.size || (has_exponent ? !bytes_to_int(text, 10, &exponent) : text.size > 0) ||
        exponent < -EXPONENT_MAX || exponent > EXPONENT_MAX)
        return false;
    /* The digit after the last that is kept decides the rounding. */
    for (int64_t at = 0, kept = (int64_t)whole.size + power + exponent; at <= kept; at++) {
        size_t in_fraction = (size_t)at - whole.size;
        int digit = (size_t)at < whole.size       ? whole.data[at] - '0'
                    : in_fraction < fraction.size ? fraction.data[in_fraction] - '0'
                                                  : 0;
        if ((at < kept && __builtin_mul_overflow(sum, 10, &sum)) ||
            __builtin_add_overflow(sum, at < kept ? digit : digit >= 5, &sum))
            return false;
    }
    *value = is_negative ? -sum : sum;
    return true;
}

bool text_to_unsigned(struct bytes text, int base, uint64_t *value)
{
    char digits[72], *end = NULL;
    if (!text.size || text.size >= sizeof digits)
        return false;
    memcpy(digits, text.data, text.size);
    digits[text.size] = '\0';
    errno = 0;
    *value = strtoull(digits, &end, base);
    return end == digits + text.size && errno == 0;
}

uint32_t name_process(struct import *import, int64_t pid, string_id name)
{
    uint32_t upid = process_get(import, pid);
    process_set_name(import, upid, name, PROCESS_NAME_SYSTEM);
    return upid;
}
