#include "base/bytes.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

enum { NUMBER_TEXT_MAX = 400 }; /* The largest double, written out, has 309 digits. */

ptrdiff_t bytes_find(struct bytes run, struct bytes needle)
{
    const char *match = run.size ? memmem(run.data, run.size, needle.data, needle.size) : NULL;
    return match ? match - run.data : -1;
}

bool bytes_have_any(struct bytes run, const char *characters)
{
    for (; run.size && *characters; characters++)
        if (memchr(run.data, *characters, run.size))
            return true;
    return false;
}

struct bytes bytes_split(struct bytes *rest, char separator)
{
    struct bytes piece = *rest;
    const char *match = rest->size ? memchr(rest->data, separator, rest->size) : NULL;
    if (match)
        piece.size = (size_t)(match - rest->data);
    *rest = match ? bytes_after(*rest, piece.size + 1) : NO_BYTES;
    return piece;
}

struct bytes bytes_trim(struct bytes run)
{
    while (run.size && isspace((unsigned char)run.data[0]))
        run = bytes_after(run, 1);
    while (run.size && isspace((unsigned char)run.data[run.size - 1]))
        run.size--;
    return run;
}

static bool terminate(struct bytes run, char text[NUMBER_TEXT_MAX])
{
    if (run.size == 0 || run.size >= NUMBER_TEXT_MAX)
        return false;
    memcpy(text, run.data, run.size);
    text[run.size] = '\0';
    return true;
}

bool bytes_to_int(struct bytes run, int base, int64_t *value)
{
    char text[NUMBER_TEXT_MAX], *end = NULL;
    if (!terminate(run, text))
        return false;
    errno = 0;
    *value = strtoll(text, &end, base);
    return end == text + run.size && errno == 0;
}

bool bytes_to_double(struct bytes run, double *value)
{
    char text[NUMBER_TEXT_MAX], *end = NULL;
    if (!terminate(run, text))
        return false;
    *value = strtod(text, &end);
    return end == text + run.size;
}

size_t utf8_character_size(struct bytes text)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *at = (const unsigned char *)text.data;
    if (at[0] < 0x80)
        return 1;
    size_t size = at[0] < 0xc0 ? 0 : at[0] < 0xe0 ? 2 : at[0] < 0xf0 ? 3 : at[0] < 0xf8 ? 4 : 0;
    if (size == 0 || size > text.size)
        return 0;
    uint32_t code = at[0] & (0x7fU >> size);
    for (size_t i = 1; i < size; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (at[i] & 0x3fU);
    }
    return code < least[size] || code > 0x10ffff || (code >= 0xd800 && code < 0xe000) ? 0 : size;
}

struct bytes bytes_skip_bom(struct bytes text)
{
    const struct bytes mark = BYTES("\xef\xbb\xbf");
    return bytes_start_with(text, mark) ? bytes_after(text, mark.size) : text;
}
