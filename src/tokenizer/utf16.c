#include "tokenizer/utf16.h"

#include <errno.h>

#define REPLACEMENT BYTES("\xef\xbf\xbd")

enum { UNIT_BYTES = 2 };

bool utf16_open(struct utf16_reader *reader, struct bytes text)
{
    if (text.size < 2 * UNIT_BYTES ||
        !((bytes_start_with(text, BYTES("\xff\xfe")) && !text.data[3]) ||
          (bytes_start_with(text, BYTES("\xfe\xff")) && !text.data[2])))
        return false;
    *reader = (struct utf16_reader){iconv_open("UTF-8", "UTF-16"), text};
    return reader->converter != (iconv_t)-1;
}

void utf16_close(struct utf16_reader *reader)
{
    iconv_close(reader->converter);
}

enum inflate_status utf16_read(void *reader, char *out, size_t *size)
{
    struct utf16_reader *text = reader;
    size_t room = *size;
    while (iconv(text->converter, (char **)&text->rest.data, &text->rest.size, &out, &room) ==
               (size_t)-1 &&
           errno != E2BIG && room >= REPLACEMENT.size) {
        out = mempcpy(out, REPLACEMENT.data, REPLACEMENT.size);
        room -= REPLACEMENT.size;
        text->rest = bytes_after(text->rest, UNIT_BYTES);
    }
    *size -= room;
    return text->rest.size ? INFLATE_MORE : INFLATE_DONE;
}
