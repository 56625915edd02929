/* UTF-16 text, as PowerShell saves a command's output. */
#pragma once

#include "tokenizer/inflater.h"

#include <iconv.h>

struct utf16_reader {
    iconv_t converter;
    struct bytes rest;
};

/* It starts with a byte-order mark, and a Latin character soon follows. */
bool is_utf16(struct bytes text);

/* False for other text. */
bool utf16_open(struct utf16_reader *reader, struct bytes text);
void utf16_close(struct utf16_reader *reader);

/* Fills up to *size bytes with UTF-8. What is no character becomes U+FFFD. */
enum inflate_status utf16_read(void *reader, char *out, size_t *size);
