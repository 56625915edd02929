#include "tokenizer/utf16.h"

#include <errno.h>

#define REPLACEMENT BYTES("\xef\xbf\xbd")

enum { UNIT_BYTES = 2, HEAD_BYTES = 64 };

bool is_utf16(struct bytes text)
{
    const bool is_little_endian = bytes_start_with(text, BYTES("\xff\xfe"));
    if (!is_little_endian && !bytes_start_with(text, BYTES("\xfe\xff")))
        return false;
    text = bytes_head(text, HEAD_BYTES);
    for (size_t high = is_little_endian; high < text.size; high += UNIT_BYTES)
        if (!text.data[high])
            return true;
    return false;
}

bool utf16_open(struct utf16_reader *reader, struct bytes text)
{
    if (!is_utf16(text))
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
