#include "parser/json_outline.h"

#include "base/alloc.h"
#include "parser/text.h"

#include <ctype.h>
#include <yajl/yajl_parse.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { BLOCK_BYTES = 64, CURLY_BIT = '{' ^ '[' };

/* A bit for each byte of a block that equals `wanted` once the bits of `ignored` are set in it. */
static ALWAYS_INLINE uint64_t matches(const char *block, char wanted, char ignored)
{
    uint64_t bits = 0;
#ifdef __SSE2__
#pragma GCC unroll 4
    for (size_t at = 0; at < BLOCK_BYTES; at += sizeof(__m128i)) {
        __m128i bytes =
            _mm_or_si128(_mm_loadu_si128((const void *)(block + at)), _mm_set1_epi8(ignored));
        bits |= (uint64_t)_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(wanted))) << at;
    }
#else
    for (size_t at = 0; at < BLOCK_BYTES; at++)
        bits |= (uint64_t)((block[at] | ignored) == wanted) << at;
#endif
    return bits;
}

/* What one block leaves to the next. */
struct carry {
    uint64_t escaped;   /* 1 if its first byte is. */
    uint64_t in_string; /* All ones or zero. */
};

static ALWAYS_INLINE uint64_t bytes_in_strings(const char *block, struct carry *carry)
{
    uint64_t escaped = carry->escaped;
    carry->escaped = 0;
    for (uint64_t left = matches(block, '\\', 0) & ~escaped; left;) {
        uint64_t backslash = left & -left;
        escaped |= backslash << 1;
        carry->escaped = backslash >> (BLOCK_BYTES - 1);
        left &= ~(backslash | escaped);
    }
    /* Each bit becomes the parity of the quotes up to it. */
    uint64_t inside = matches(block, '"', 0) & ~escaped;
#pragma GCC unroll 6
    for (unsigned shift = 1; shift < BLOCK_BYTES; shift *= 2)
        inside ^= inside << shift;
    inside ^= carry->in_string;
    carry->in_string = -(inside >> (BLOCK_BYTES - 1));
    return inside;
}

enum outline_stop json_skip_containers(struct bytes *text, size_t least)
{
    struct carry carry = {0};
    char last_block[BLOCK_BYTES] = {0};
    size_t depth = 0;
    for (size_t start = 0; start < text->size; start += BLOCK_BYTES) {
        const char *block = text->data + start;
        if (text->size - start < BLOCK_BYTES)
            block = memcpy(last_block, block, text->size - start);
        uint64_t opening = matches(block, '{', CURLY_BIT), closing = matches(block, '}', CURLY_BIT);
        uint64_t left = (opening | closing) & ~bytes_in_strings(block, &carry);
        for (; left; left &= left - 1) {
            size_t at = start + (size_t)__builtin_ctzll(left);
            if (opening & left & -left) {
                depth++;
            } else if (!depth) {
                *text = bytes_after(*text, at);
                return AT_CLOSING_BRACKET;
            } else if (!--depth && at >= least) {
                *text = bytes_after(*text, at + 1);
                return AFTER_CONTAINER;
            }
        }
    }
    *text = bytes_after(*text, text->size);
    return AT_END_OF_TEXT;
}

bool json_is_escaped(struct bytes text, size_t at)
{
    size_t first = at;
    while (first && text.data[first - 1] == '\\')
        first--;
    return (at - first) % 2;
}

/* The size of the value at the front, or 0 if the text ends first. */
static size_t value_size(struct bytes text)
{
    struct bytes rest = text;
    if (take_char(&rest, '"')) {
        while (bytes_split(&rest, '"'), rest.data)
            if (!json_is_escaped(text, text.size - rest.size - 1))
                return text.size - rest.size;
        return 0;
    }
    if (text.size && (text.data[0] | CURLY_BIT) == '{')
        return json_skip_containers(&rest, 0) == AFTER_CONTAINER ? text.size - rest.size : 0;
    for (size_t size = 1; size < text.size; size++)
        if (is_space(text.data[size]) || text.data[size] == ',' ||
            (text.data[size] | CURLY_BIT) == '}')
            return size;
    return 0;
}

struct bytes json_take_value(struct bytes *text)
{
    struct bytes value = bytes_head(*text, value_size(*text));
    *text = bytes_after(*text, value.size);
    return value.size ? value : NO_BYTES;
}

struct bytes json_take_item(struct bytes *text)
{
    *text = json_skip_separators(*text);
    return bytes_start_with(*text, BYTES("]")) ? NO_BYTES : json_take_value(text);
}

struct bytes json_unquoted(struct bytes value)
{
    return value.size >= 2 && value.data[0] == '"' ? (struct bytes){value.data + 1, value.size - 2}
                                                   : value;
}

struct bytes json_skip_separators(struct bytes text)
{
    do
        text = skip_spaces(text);
    while (take_char(&text, ','));
    return text;
}

enum member_status json_take_key(struct bytes *text, struct bytes *key)
{
    *text = json_skip_separators(*text);
    if (take_char(text, '}'))
        return OBJECT_CLOSED;
    if (text->size && text->data[0] != '"')
        return OBJECT_BROKEN;
    struct bytes rest = *text;
    *key = json_take_value(&rest);
    rest = skip_spaces(rest);
    if (!key->size || !rest.size)
        return OBJECT_CUT;
    if (!take_char(&rest, ':'))
        return OBJECT_BROKEN;
    *text = skip_spaces(rest);
    return text->size ? MEMBER_FOUND : OBJECT_CUT;
}

struct bytes json_take_item_or_rest(struct bytes *text)
{
    struct bytes value = json_take_item(text);
    if (!value.size && text->size && (text->data[0] | CURLY_BIT) == '{') {
        value = *text;
        *text = bytes_after(*text, text->size);
    }
    return value;
}

enum member_status json_take_members(struct bytes *object, const char *const *keys,
                                     struct bytes *values)
{
    if (!take_char(object, '{'))
        return OBJECT_BROKEN;
    struct bytes key;
    enum member_status status = MEMBER_FOUND;
    while ((status = json_take_key(object, &key)) == MEMBER_FOUND) {
        const struct bytes value = json_take_item_or_rest(object);
        if (!value.size)
            return bytes_start_with(*object, BYTES("]")) ? OBJECT_BROKEN : OBJECT_CUT;
        for (size_t i = 0; keys[i]; i++)
            if (bytes_equal(json_unquoted(key), bytes_of(keys[i])) &&
                !bytes_equal(value, BYTES("null")))
                values[i] = value;
    }
    return status;
}

/* The size of the legal escape at the front, or 0. */
static size_t escape_size(struct bytes text)
{
    enum { UNICODE_ESCAPE_SIZE = 6 };
    if (text.size < 2 || text.data[0] != '\\' || !text.data[1])
        return 0;
    if (text.data[1] != 'u')
        return strchr("\"\\/bfnrt", text.data[1]) ? 2 : 0;
    for (size_t i = 2; i < UNICODE_ESCAPE_SIZE; i++)
        if (i == text.size || !isxdigit((unsigned char)text.data[i]))
            return 0;
    return UNICODE_ESCAPE_SIZE;
}

static bool has_illegal_escape(struct bytes inside)
{
    for (ptrdiff_t at; (at = bytes_find(inside, BYTES("\\"))) >= 0;) {
        inside = bytes_after(inside, (size_t)at);
        if (!escape_size(inside))
            return true;
        inside = bytes_after(inside, escape_size(inside));
    }
    return false;
}

/* Appends it in quotes. */
static void mend_string(struct bytes inside, bool has_escapes, struct buffer *mended)
{
    buffer_append(mended, BYTES("\""));
    while (inside.size) {
        size_t size = 0;
        while (size < inside.size && (uint8_t)inside.data[size] >= ' ' &&
               inside.data[size] != '"' && inside.data[size] != '\\')
            size++;
        if (!size && has_escapes)
            size = escape_size(inside);
        if (size)
            buffer_append(mended, bytes_head(inside, size));
        else
            buffer_printf(mended, "\\u%04x", (unsigned)inside.data[0]);
        inside = bytes_after(inside, MAX(size, 1));
    }
    buffer_append(mended, BYTES("\""));
}

static int append_string(void *text, const unsigned char *string, size_t size)
{
    buffer_append(text, (struct bytes){(const char *)string, size});
    return true;
}

static void unescape(struct bytes inside, bool has_escapes, struct buffer *text)
{
    static const yajl_callbacks callbacks = {.yajl_string = append_string};
    struct buffer mended = {0};
    mend_string(inside, has_escapes, &mended);
    yajl_handle parser = allocated(yajl_alloc(&callbacks, NULL, text));
    yajl_config(parser, yajl_dont_validate_strings, 1);
    yajl_parse(parser, (const unsigned char *)mended.items, mended.count);
    yajl_free(parser);
    VEC_FREE(&mended);
}

void json_unescape(struct bytes inside, struct buffer *text)
{
    unescape(inside, !has_illegal_escape(inside), text);
}

struct bytes json_string(struct bytes value, struct buffer *space)
{
    if (!bytes_start_with(value, BYTES("\"")))
        return NO_BYTES;
    if (!text_contains(value, BYTES("\\")))
        return json_unquoted(value);
    space->count = 0;
    json_unescape(json_unquoted(value), space);
    return buffer_bytes(space);
}

void json_unescape_lines(struct bytes inside, struct buffer *text)
{
    unescape(inside, true, text);
}

/* Appends what stands for the front of the text, and returns how many bytes that was. */
static size_t mend_outside_string(struct bytes text, struct buffer *mended)
{
    static const struct {
        const char *written, *meant;
    } words[] = {{"NaN", "null"}, {"Infinity", "1e999"}};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (bytes_start_with(text, bytes_of(words[i].written))) {
            buffer_append(mended, bytes_of(words[i].meant));
            return strlen(words[i].written);
        }
    }
    struct bytes next = text.data[0] == ',' ? skip_spaces(bytes_after(text, 1)) : NO_BYTES;
    if (!take_char(&next, '}') && !take_char(&next, ']'))
        buffer_append(mended, bytes_head(text, 1));
    return 1;
}

void json_mend(struct bytes value, struct buffer *mended)
{
    while (value.size) {
        if (value.data[0] != '"') {
            value = bytes_after(value, mend_outside_string(value, mended));
            continue;
        }
        const struct bytes inside = json_unquoted(json_take_value(&value));
        if (!inside.data)
            return;
        mend_string(inside, !has_illegal_escape(inside), mended);
    }
}
