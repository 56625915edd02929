/* The head of one statement: what it makes, drops or changes. A SELECT is left to SQLite. */
#pragma once

#include "sql/list.h"
#include "sql/token.h"

enum statement_kind {
    STATEMENT_OTHER,
    STATEMENT_INCLUDE,
    STATEMENT_TABLE, /* This and the next six are the PERFETTO forms. */
    STATEMENT_VIEW,
    STATEMENT_FUNCTION,
    STATEMENT_TABLE_FUNCTION,
    STATEMENT_MACRO,
    STATEMENT_INDEX,
    STATEMENT_DROP_INDEX,
    STATEMENT_CREATE, /* SQLite's own, of any kind of object. */
    STATEMENT_DROP,   /* Of a table or a view. */
    STATEMENT_CHANGE, /* INSERT, UPDATE, DELETE or ALTER. */
};

/* An argument, a column or a result. */
struct field {
    struct token name;
    struct bytes type;   /* As written: "JOINID(slice.id)". */
    int storage;         /* SQLITE_INTEGER and the like, or 0 for any. */
    size_t comment_from; /* Between this offset and its name stand the comments on it. */
};

struct fields {
    struct field *items;
    size_t count, capacity;
};

const struct field *fields_find(const struct fields *fields, struct bytes name);

/* Tokens that a statement lacks are of kind TOKEN_END. */
struct statement {
    enum statement_kind kind;
    struct token form;   /* TABLE, VIEW, INDEX, UNIQUE, VIRTUAL, TRIGGER, FUNCTION or MACRO. */
    struct token schema; /* Before the name and a dot. */
    struct token name;   /* A module's is one token that holds its dots. */
    struct token table;  /* That of an index or a trigger. */
    struct token target; /* DELEGATES TO this function. */
    bool says_perfetto, replaces, is_temporary;
    bool is_conditional; /* IF EXISTS or IF NOT EXISTS. */
    struct fields arguments, columns;
    struct field result;
    size_t body; /* The offset of what follows AS, or 0. */

    const char *mistake; /* If parsing failed, why and where. */
    size_t mistake_at;
};

/* The statement borrows from the SQL. Whatever this returns, statement_free() must follow. */
bool statement_parse(struct statement *statement, struct bytes sql);
void statement_free(struct statement *statement);

/* Whether the SQL starts with these words, which single spaces part. */
bool statement_starts_with(struct bytes sql, const char *words);
