#include "parser/text/text.h"

#include "parser/model/threads.h"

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

struct bytes take_word(struct bytes *text)
{
    struct bytes rest = skip_spaces(*text);
    size_t size = 0;
    while (size < rest.size && !is_space(rest.data[size]))
        size++;
    *text = bytes_after(rest, size);
    return bytes_head(rest, size);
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
