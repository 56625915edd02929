#include "sql/token.h"

#include <sqlite3.h>

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_in_word(char c)
{
    return is_digit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_' || c == '$' ||
           (c & 0x80);
}

static size_t size_through(struct bytes text, size_t skipped, struct bytes end)
{
    ptrdiff_t found = bytes_find(bytes_after(text, skipped), end);
    return found < 0 ? text.size : skipped + (size_t)found + end.size;
}

static size_t blank_size(struct bytes text)
{
    switch (text.size ? text.data[0] : 0) {
    case ' ':
    case '\t':
    case '\n':
    case '\r':
    case '\f':
    case '\v':
        return 1;
    case '-':
        return bytes_start_with(text, BYTES("--")) ? size_through(text, 2, BYTES("\n")) : 0;
    case '/':
        return bytes_start_with(text, BYTES("/*")) ? size_through(text, 2, BYTES("*/")) : 0;
    case '\xef':
        return text.size - bytes_skip_bom(text).size;
    default:
        return 0;
    }
}

static size_t quoted_size(struct bytes text)
{
    if (text.data[0] == '[')
        return size_through(text, 1, BYTES("]"));
    size_t size = 0;
    while (size < text.size && text.data[size] == text.data[0])
        size = size_through(text, size + 1, bytes_head(text, 1));
    return size;
}

static size_t word_size(struct bytes text, bool is_number)
{
    size_t size = 1;
    while (size < text.size &&
           (is_in_word(text.data[size]) || (is_number && text.data[size] == '.')))
        size++;
    return size;
}

struct token token_at(struct bytes sql, size_t offset)
{
    struct bytes rest = bytes_after(sql, offset);
    for (size_t blank; (blank = blank_size(rest)) != 0;)
        rest = bytes_after(rest, blank);
    enum token_kind kind = TOKEN_END;
    size_t size = 0;
    if (rest.size) {
        char first = rest.data[0];
        if (is_in_word(first)) {
            kind = is_digit(first) ? TOKEN_NUMBER : first == '$' ? TOKEN_VARIABLE : TOKEN_WORD;
            size = word_size(rest, kind == TOKEN_NUMBER);
        } else if (first == '\'' || first == '"' || first == '`' || first == '[') {
            kind = first == '\'' ? TOKEN_STRING : TOKEN_QUOTED;
            size = quoted_size(rest);
        } else {
            kind = TOKEN_SIGN;
            size = bytes_start_with(rest, BYTES("!=")) ? 2 : 1;
        }
    }
    size_t start = sql.size - rest.size;
    return (struct token){kind, bytes_head(rest, size), start, start + size};
}

bool names_equal(struct bytes a, struct bytes b)
{
    return a.size == b.size && (a.size == 0 || sqlite3_strnicmp(a.data, b.data, (int)a.size) == 0);
}

bool token_is(struct token token, const char *text)
{
    return token.text.size && (token.text.data[0] | 0x20) == (text[0] | 0x20) &&
           names_equal(token.text, bytes_of(text));
}

bool token_is_name(struct token token)
{
    return token.kind == TOKEN_WORD || token.kind == TOKEN_QUOTED;
}

struct bytes token_name(struct token token)
{
    bool has_quotes = token.kind == TOKEN_QUOTED || token.kind == TOKEN_STRING;
    return has_quotes && token.text.size >= 2
               ? (struct bytes){token.text.data + 1, token.text.size - 2}
               : token.text;
}

struct token token_named(struct bytes sql, struct bytes name)
{
    FOR_EACH_TOKEN (token, sql)
        if (token_is_name(token) && names_equal(token_name(token), name))
            return token;
    return token_at(sql, sql.size);
}

struct token token_ending_item(struct bytes sql, size_t offset, size_t *last)
{
    *last = offset;
    for (size_t depth = 0;;) {
        struct token token = token_at(sql, *last);
        if (token.kind == TOKEN_END ||
            (depth == 0 && (token_is(token, ",") || token_is(token, ")"))))
            return token;
        depth += (size_t)token_is(token, "(") - (size_t)token_is(token, ")");
        *last = token.end;
    }
}

static bool starts_trigger(struct bytes script, struct token token)
{
    if (!token_is(token, "CREATE"))
        return false;
    token = token_at(script, token.end);
    if (token_is(token, "TEMP") || token_is(token, "TEMPORARY"))
        token = token_at(script, token.end);
    return token_is(token, "TRIGGER");
}

struct span statement_at(struct bytes script, size_t offset)
{
    struct token token = token_at(script, offset);
    while (token_is(token, ";"))
        token = token_at(script, token.end);
    struct span span = {token.start, token.start};
    /* A trigger holds statements of its own, up to "; END". */
    bool is_in_trigger = starts_trigger(script, token), follows_semicolon = false;
    for (; token.kind != TOKEN_END; token = token_at(script, token.end)) {
        is_in_trigger &= !(follows_semicolon && token_is(token, "END"));
        follows_semicolon = token_is(token, ";");
        if (follows_semicolon && !is_in_trigger)
            break;
        span.end = token.end;
    }
    return span;
}
