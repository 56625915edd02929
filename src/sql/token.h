/* SQLite's tokens, told apart only as far as a preprocessor needs. */
#pragma once

#include "base/bytes.h"

enum token_kind {
    TOKEN_END,
    TOKEN_WORD,     /* A keyword or a bare name. */
    TOKEN_QUOTED,   /* A name in quotes, back quotes or square brackets. */
    TOKEN_VARIABLE, /* $name */
    TOKEN_NUMBER,
    TOKEN_STRING,
    TOKEN_SIGN, /* One character, or `!=`. */
};

struct token {
    enum token_kind kind;
    struct bytes text;
    size_t start, end; /* Offsets in the text that was scanned. */
};

/* The first token at or after an offset. White space and comments are passed over. */
struct token token_at(struct bytes sql, size_t offset);

#define FOR_EACH_TOKEN(token, sql)                                          \
    for (struct token(token) = token_at(sql, 0); (token).kind != TOKEN_END; \
         (token) = token_at(sql, (token).end))

/* Whether it is this sign, or this word in any case. */
bool token_is(struct token token, const char *text);

bool token_is_name(struct token token);

/* A name or a string without its quotes. A quote inside it stays doubled. */
struct bytes token_name(struct token token);

/* Names are equal in any case of ASCII letters. */
bool names_equal(struct bytes a, struct bytes b);

/* The first token that is this name, or the end. */
struct token token_named(struct bytes sql, struct bytes name);

/* The first `,` or `)` from an offset on that no inner brackets enclose, or the end. `last` is
 * told where the token before it ends. */
struct token token_ending_item(struct bytes sql, size_t offset, size_t *last);

/* Where a statement lies in a script, without its semicolon. */
struct span {
    size_t start, end;
};

/* The first statement at or after an offset. It is empty only at the end of the script. */
struct span statement_at(struct bytes script, size_t offset);
