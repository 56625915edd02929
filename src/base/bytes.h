/* A borrowed run of bytes: text or binary, with no terminator. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct bytes {
    const char *data; /* NULL stands for "absent", which differs from empty. */
    size_t size;
};

#define BYTES(literal) ((struct bytes){"" literal, sizeof(literal) - 1})
#define NO_BYTES ((struct bytes){NULL, 0})

/* The two arguments of a "%.*s". */
#define BYTES_FORMAT(run) (int)(run).size, (run).data ? (run).data : ""

/* A protobuf-c `bytes` field. */
#define BYTES_OF_BINARY(binary) ((struct bytes){(const char *)(binary).data, (binary).len})

static inline struct bytes bytes_of(const char *text)
{
    return (struct bytes){text, text ? strlen(text) : 0};
}

static inline bool bytes_equal(struct bytes a, struct bytes b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

/* The first `count` bytes, and what follows them. Both clamp to the size. */
static inline struct bytes bytes_head(struct bytes run, size_t count)
{
    return (struct bytes){run.data, count < run.size ? count : run.size};
}

static inline struct bytes bytes_after(struct bytes run, size_t count)
{
    count = count < run.size ? count : run.size;
    return (struct bytes){run.data ? run.data + count : NULL, run.size - count};
}

static inline bool bytes_start_with(struct bytes run, struct bytes prefix)
{
    return bytes_equal(bytes_head(run, prefix.size), prefix);
}

static inline bool bytes_end_with(struct bytes run, struct bytes suffix)
{
    return run.size >= suffix.size && bytes_equal(bytes_after(run, run.size - suffix.size), suffix);
}

/* The offset of the first match, or -1. */
ptrdiff_t bytes_find(struct bytes run, struct bytes needle);

bool bytes_have_any(struct bytes run, const char *characters);

/* Removes and returns what precedes the first separator, or everything if there is none. The rest
 * is absent (data == NULL) once the last piece has been taken. */
struct bytes bytes_split(struct bytes *rest, char separator);

/* Without ASCII white space at either end. */
struct bytes bytes_trim(struct bytes run);

/* Without the UTF-8 byte-order mark that some editors put first. */
struct bytes bytes_skip_bom(struct bytes text);

/* Both are false unless the whole run is one number. */
bool bytes_to_int(struct bytes run, int base, int64_t *value);
bool bytes_to_double(struct bytes run, double *value);

/* The size of the well-formed UTF-8 character that a non-empty text starts with, or 0. */
size_t utf8_character_size(struct bytes text);
