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
