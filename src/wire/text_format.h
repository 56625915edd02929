/* Prints a message in protobuf's text format: one field to a line, with no newline at the end.
 * What the descriptors don't explain is printed by number, and what is malformed in a comment. */
#pragma once

#include "wire/descriptor_pool.h"

/* A message nested deeper than this is printed as a string of its bytes. */
enum { TEXT_FORMAT_MAX_DEPTH = 32 };

/* Appends to `out`. `type` is an id such as MESSAGE_TraceConfig. */
void text_format_message(struct buffer *out, const struct descriptor_pool *pool, uint32_t type,
                         struct bytes message);
