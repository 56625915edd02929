/* Encodes protobuf text format by the built-in descriptors. It needs no test framework.
 *
 * Besides the usual syntax (comments, lists, escapes, [extension] names), a test can write what the
 * schema does not describe, or forbids:
 *
 *     900: 5   900: 1.5   900 { 1: "x" }       by number: a varint, a double, a message
 *     track_event: "\x0a\xff"                  a string in any field is written as its bytes
 *     event_descriptor: DescriptorProto { }    a message of a named type in any field
 */
#pragma once

#include "base/error.h"
#include "base/vec.h"

/* Appends a message of the type, such as MESSAGE_Trace, to `out`. */
bool text_encode(struct buffer *out, uint32_t type, struct bytes text, struct error *error);

/* The pieces of the wire format, for traces that are too large to write as text. */
void put_varint(struct buffer *out, uint64_t value);
void put_varint_field(struct buffer *out, uint32_t number, uint64_t value);
void put_bytes_field(struct buffer *out, uint32_t number, struct bytes content);
