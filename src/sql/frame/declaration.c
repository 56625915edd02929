#include "sql/frame/declaration.h"

#include "sql/token.h"

static bool ends_type(struct token token)
{
    static const char *const words[] = {"CONSTRAINT", "PRIMARY", "NOT",     "NULL",      "UNIQUE",
                                        "CHECK",      "DEFAULT", "COLLATE", "REFERENCES"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (token_is(token, words[i]))
            return true;
    return false;
}

static struct declared_column read_column(struct bytes definition)
{
    struct token name = token_at(definition, 0);
    struct bytes rest = bytes_after(definition, name.end), type = bytes_head(rest, 0);
    FOR_EACH_TOKEN (token, rest) {
        if (ends_type(token))
            break;
        if (!token_is(token, "HIDDEN"))
            type.size = token.end;
    }
    return (struct declared_column){token_name(name), affinity_of_type(type),
                                    token_named(rest, BYTES("COLLATE")).kind != TOKEN_END};
}

void declaration_read(const struct frame_shape *shape, struct declared_column *columns)
{
    struct bytes rest = bytes_of(shape->columns);
    for (int i = 0; i < shape->column_count; i++) {
        size_t size = 0;
        struct token comma = token_ending_item(rest, 0, &size);
        columns[i] = read_column(bytes_head(rest, size));
        rest = bytes_after(rest, comma.end);
    }
}

static bool is_taken(const struct frame_shape *shape, const struct declared_column *columns,
                     int hidden, const char *name)
{
    for (int i = 0; i < shape->column_count; i++)
        if (names_equal(columns[i].name, bytes_of(name)))
            return true;
    for (int i = 0; i < shape->argument_count; i++)
        if (i != hidden && sqlite3_stricmp(shape->arguments[i], name) == 0)
            return true;
    return false;
}

int declaration_send(sqlite3 *db, const struct frame_shape *shape,
                     const struct declared_column *columns, char **error)
{
    sqlite3_str *sql = sqlite3_str_new(db);
    sqlite3_str_appendf(sql, "CREATE TABLE x(%s", shape->columns);
    for (int i = 0; i < shape->argument_count + !shape->has_own_rowid; i++) {
        bool is_argument = i < shape->argument_count;
        const char *name = is_argument ? shape->arguments[i] : "_auto_id";
        sqlite3_str_appendf(sql, ", \"%w", name);
        if (is_taken(shape, columns, i, name))
            sqlite3_str_appendf(sql, ":%d", i);
        sqlite3_str_appendall(sql, is_argument ? "\" HIDDEN" : "\" INTEGER HIDDEN");
    }
    sqlite3_str_appendall(sql, ")");
    char *text = sqlite3_str_finish(sql);
    int code = text ? sqlite3_declare_vtab(db, text) : SQLITE_NOMEM;
    if (code == SQLITE_ERROR)
        *error = sqlite3_mprintf("%s", sqlite3_errmsg(db));
    sqlite3_free(text);
    return code;
}
