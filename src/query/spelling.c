#include "query/spelling.h"

#include "base/alloc.h"
#include "base/units.h"

#include <inttypes.h>
#include <math.h>
#include <strings.h>

static void spell_real(double value, struct buffer *text)
{
    for (int digits = 15; digits <= 17; digits++) {
        text->count = 0;
        buffer_printf(text, "%.*g", digits, value);
        if (strtod(text->items, NULL) == value)
            break;
    }
    if (isfinite(value) && !strpbrk(text->items, ".e"))
        buffer_append(text, BYTES(".0"));
}

struct bytes spell_cell(struct cell cell, struct buffer *scratch)
{
    scratch->count = 0;
    switch (cell.type) {
    case SQLITE_TEXT:
        return cell.text;
    case SQLITE_INTEGER:
        buffer_printf(scratch, "%" PRId64, cell.integer);
        break;
    case SQLITE_FLOAT:
        spell_real(cell.real, scratch);
        break;
    case SQLITE_BLOB:
        for (size_t i = 0; i < cell.text.size; i++)
            buffer_printf(scratch, "%02x", (unsigned char)cell.text.data[i]);
        break;
    default:
        return NO_BYTES;
    }
    return buffer_bytes(scratch);
}

char *spell_printable(struct bytes text)
{
    char *printable = NULL;
    size_t size = 0;
    FILE *memory = allocated(open_memstream(&printable, &size));
    print_printable(memory, text);
    fclose(memory);
    return printable;
}

static bool is_taken(char *const *names, int count, const char *name)
{
    for (int i = 0; i < count; i++)
        if (strcasecmp(names[i], name) == 0)
            return true;
    return false;
}

void append_unique_name(char **names, int count, const char *name)
{
    names[count] = xstrdup(name);
    for (int number = 2; is_taken(names, count, names[count]); number++) {
        free(names[count]);
        names[count] = xasprintf("%s_%d", name, number);
    }
}
