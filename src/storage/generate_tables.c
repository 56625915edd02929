/* usage: generate-tables OUT_FOLDER FILE.sql...
 * A build tool. It runs the statements in libsqlite3, which thereby checks them, and writes what
 * schema.h describes: one header per file, schema.c and layouts.h. */
#include "base/error.h"
#include "base/file.h"
#include "base/generator.h"
#include "base/pool.h"
#include "base/stored_numbers.h"
#include "base/vec.h"
#include "storage/schema.h"

#include <ctype.h>
#include <sqlite3.h>
#include <stdarg.h>
#include <string.h>

struct generator {
    sqlite3 *db;
    sqlite3_str *specs, *table_list, *view_list, *layouts;
    unsigned table_count, view_count;
    sqlite3_int64 objects_seen;
};

static sqlite3_stmt *prepare(sqlite3 *db, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *sql = sqlite3_vmprintf(format, values);
    va_end(values);
    sqlite3_stmt *statement = NULL;
    if (sqlite3_prepare_v2(db, sql, -1, &statement, NULL) != SQLITE_OK)
        fatal("%s: %s", sql, sqlite3_errmsg(db));
    sqlite3_free(sql);
    return statement;
}

static const char *text_at(sqlite3_stmt *row, int column)
{
    return (const char *)sqlite3_column_text(row, column);
}

static void write_text(const char *folder, struct bytes name, const char *suffix,
                       sqlite3_str *content)
{
    char *text = sqlite3_str_finish(content);
    write_if_changed(folder, name, suffix, bytes_of(text));
    sqlite3_free(text);
}

static const char *skip_layout(const char *sql)
{
    while (isspace((unsigned char)*sql) || !strncmp(sql, "--", 2))
        sql += *sql == '-' ? strcspn(sql, "\n") : 1;
    return sql;
}

/* As a C literal. Layout and comments become one space, or none beside a comma or bracket. */
static void append_statement(sqlite3_str *out, const char *sql)
{
    sqlite3_str_appendall(out, "\"");
    for (char quote = 0, last = 0; *sql;) {
        const char *next = quote ? sql : skip_layout(sql);
        if (next != sql) {
            sqlite3_str_appendchar(out, *next && *next != ')' && !strchr("(,", last), ' ');
            sql = next;
            continue;
        }
        last = *sql++;
        if (quote ? last == quote : strchr("'\"", last) != NULL)
            quote = (char)(quote ? 0 : last);
        sqlite3_str_appendf(out,
                            last == '\n'            ? "\\n"
                            : strchr("\"\\?", last) ? "\\%c"
                                                    : "%c",
                            last);
    }
    sqlite3_str_appendall(out, "\"");
}

/* Copied whole, a row that was just built goes through the stack and stalls the processor. So
 * `copies` has a statement for each member. */
static void add_accessors(sqlite3_str *header, const char *stem, const char *copies)
{
    static const char pattern[] =
        "};\nextern const unsigned @_table;\n"
        "static inline struct @_row *@_row_add(struct database *db)\n"
        "{ return table_add(&db->tables[@_table], sizeof(struct @_row)); }\n"
        "static inline struct @_row *@_row_put(struct database *db, struct @_row row)\n"
        "{ struct @_row *at = table_extend(&db->tables[@_table], sizeof row);\n"
        "  $return at; }\n"
        "static inline struct @_row *@_row_at(const struct database *db, int64_t id)\n"
        "{ return table_row(&db->tables[@_table], id); }\n"
        "static inline int64_t @_row_count(const struct database *db)\n"
        "{ return db->tables[@_table].count; }\n\n";
    for (const char *at = pattern; *at; at++) {
        if (*at == '@')
            sqlite3_str_appendall(header, stem);
        else if (*at == '$')
            sqlite3_str_appendall(header, copies);
        else
            sqlite3_str_appendchar(header, 1, *at);
    }
}

/* Public tables stay tables in every database, as users may index or fill them. */
static void append_empty_view(struct generator *generator, const char *name)
{
    sqlite3_stmt *view =
        prepare(generator->db,
                "SELECT printf('CREATE VIEW %%s AS SELECT %%s FROM _nothing', %Q, group_concat("
                "  iif(name = 'id' AND pk, name, printf('%%s AS \"%%w\"', lower(substr(type, 1, "
                "1)), name)))) "
                "FROM pragma_table_info(%Q)",
                name, name);
    if (name[0] == '_' && strcmp(name, "_nothing") != 0 && sqlite3_step(view) == SQLITE_ROW)
        append_statement(generator->specs, text_at(view, 0));
    else
        sqlite3_str_appendall(generator->specs, "NULL");
    sqlite3_finalize(view);
}

static void add_table(struct generator *generator, sqlite3_str *header, const char *name,
                      const char *sql)
{
    const char *stem = name + (name[0] == '_');
    bool streamed = strstr(sql, "-- streamed"), without_rowid = strstr(sql, "WITHOUT ROWID");
    int count = 0, id_position = -1, duration_column = -1;
    struct row_layout layout = {0};
    struct buffer copies = {0};
    sqlite3_str_appendf(header, "struct %s_row {\n", stem);
    sqlite3_str_appendf(generator->specs, "static const struct column_spec %s_columns[] = {\n",
                        stem);
    sqlite3_stmt *column = prepare(
        generator->db,
        "SELECT name, pk, iif(name IN (SELECT [from] FROM pragma_foreign_key_list(%Q)"
        " WHERE [table] = '_string'), 'STRING_ID', type), [notnull] FROM pragma_table_info(%Q)",
        name, name);
    while (sqlite3_step(column) == SQLITE_ROW) {
        const char *member = text_at(column, 0), *type = text_at(column, 2);
        if (sqlite3_column_int(column, 1) && !without_rowid) {
            id_position = count;
            continue;
        }
        if (streamed &&
            (id_position >= 0 || !strcmp(type, "TEXT") || count == STREAMED_COLUMNS_MAX))
            fatal("%s: a streamed table has few columns, none of them TEXT, and its id last", name);
        if (!strcmp(member, "dur"))
            duration_column = count;
        sqlite3_str_appendf(header, "    %s %s;\n", strcmp(type, "REAL") ? "int64_t" : "double",
                            member);
        buffer_printf(&copies, "at->%s = row.%s; ", member, member);
        sqlite3_str_appendf(generator->specs, "    {\"%s\", COLUMN_%s},\n", member, type);
        unsigned bit = streamed ? 1U << count : 0;
        layout.reals |= strcmp(type, "REAL") ? 0 : bit;
        layout.string_ids |= strcmp(type, "STRING_ID") ? 0 : bit;
        layout.not_nulls |= sqlite3_column_int(column, 3) ? bit : 0;
        count++;
    }
    sqlite3_finalize(column);
    if (without_rowid && count > KEYED_COLUMNS_MAX)
        fatal("%s: a table WITHOUT ROWID has at most %d columns", name, KEYED_COLUMNS_MAX);
    char *members = sqlite3_mprintf("%d, %#x, %#x, %#x", count, layout.reals, layout.string_ids,
                                    layout.not_nulls);
    if (streamed)
        sqlite3_str_appendf(generator->layouts, "STREAMED_LAYOUT(%d, %d, %s)\n", duration_column,
                            without_rowid, members);
    add_accessors(header, stem, buffer_bytes(&copies).data);
    sqlite3_str_appendf(generator->specs, "};\nstatic const struct table_spec %s_spec = {\"%s\", ",
                        stem, name);
    append_statement(generator->specs, sql);
    sqlite3_str_appendf(generator->specs, ", %s_columns, %d, %d, %u, %d, %d, %d, {%z}, ", stem,
                        count, id_position < 0 ? count : id_position, generator->table_count,
                        duration_column, streamed, without_rowid, members);
    append_empty_view(generator, name);
    sqlite3_str_appendf(generator->specs, "};\nconst unsigned %s_table = %u;\n\n", stem,
                        generator->table_count++);
    sqlite3_str_appendf(generator->table_list, "    &%s_spec,\n", stem);
}

static void add_view(struct generator *generator, const char *name, const char *sql)
{
    sqlite3_str_appendf(generator->view_list, "    {\"%s\", ", name);
    append_statement(generator->view_list, sql);
    sqlite3_str_appendall(generator->view_list, "},\n");
    generator->view_count++;
}

static int stored_number(const char *path, struct bytes name)
{
    static const struct {
        const char *name;
        int value;
    } numbers[] = {
#define GROUP(tag)
#define NUMBER(name, value) {#name, name},
#define END_GROUP
#include "base/stored_numbers.def"
    };
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (bytes_equal(bytes_of(numbers[i].name), name))
            return numbers[i].value;
    fatal("%s: $%.*s is not in stored_numbers.def", path, BYTES_FORMAT(name));
}

/* A $ that no capital follows, as in a JSON path, stays. */
static const char *with_numbers(const char *path, struct bytes rest)
{
    struct buffer out = {0};
    for (size_t size; rest.size; rest = bytes_after(rest, 1 + size)) {
        const char *sql = rest.data;
        size = *sql == '$' ? strspn(sql + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") : 0;
        if (size)
            buffer_printf(&out, "%d", stored_number(path, (struct bytes){sql + 1, size}));
        else
            buffer_append(&out, (struct bytes){sql, 1});
    }
    return buffer_bytes(&out).data;
}

static void add_file(struct generator *generator, const char *folder, const char *path)
{
    const struct bytes statements = read_whole_file(path);
    if (!statements.data)
        fatal("%s: cannot read it", path);
    if (sqlite3_exec(generator->db, with_numbers(path, statements), NULL, NULL, NULL) != SQLITE_OK)
        fatal("%s: %s", path, sqlite3_errmsg(generator->db));

    sqlite3_str *header = sqlite3_str_new(NULL);
    sqlite3_str_appendall(header, "#pragma once\n#include \"storage/database.h\"\n\n");
    sqlite3_stmt *object = prepare(
        generator->db, "SELECT rowid, type, name, sql FROM sqlite_master WHERE rowid > %lld",
        generator->objects_seen);
    while (sqlite3_step(object) == SQLITE_ROW) {
        generator->objects_seen = sqlite3_column_int64(object, 0);
        if (!strcmp(text_at(object, 1), "table"))
            add_table(generator, header, text_at(object, 2), text_at(object, 3));
        else if (!strcmp(text_at(object, 1), "view"))
            add_view(generator, text_at(object, 2), text_at(object, 3));
        else
            fatal("%s: only tables and views can be defined", text_at(object, 2));
    }
    sqlite3_finalize(object);
    struct bytes name = bytes_of(path_name(path));
    write_text(folder, bytes_split(&name, '.'), ".h", header);
}

/* A view is only checked when it is used. */
static void check_views(sqlite3 *db)
{
    sqlite3_stmt *view = prepare(db, "SELECT name FROM sqlite_master WHERE type = 'view'");
    while (sqlite3_step(view) == SQLITE_ROW)
        sqlite3_finalize(prepare(db, "SELECT * FROM %s", text_at(view, 0)));
    sqlite3_finalize(view);
}

int main(int argc, char **argv)
{
    struct generator generator = {.specs = sqlite3_str_new(NULL),
                                  .table_list = sqlite3_str_new(NULL),
                                  .view_list = sqlite3_str_new(NULL),
                                  .layouts = sqlite3_str_new(NULL)};
    if (argc < 3 || sqlite3_open(":memory:", &generator.db) != SQLITE_OK)
        fatal("usage: generate-tables OUT_FOLDER FILE.sql...");
    pool_begin(GIB, argv[1]);
    sqlite3_str_appendall(generator.specs, "#include \"storage/schema.h\"\n\n");
    for (int i = 2; i < argc; i++)
        add_file(&generator, argv[1], argv[i]);
    check_views(generator.db);
    sqlite3_str_appendf(generator.specs,
                        "static const struct table_spec *const tables[] = {\n%z};\n\n"
                        "static const struct view_spec views[] = {\n%z};\n\n"
                        "const struct schema trace_schema = {tables, %u, views, %u};\n",
                        sqlite3_str_finish(generator.table_list),
                        sqlite3_str_finish(generator.view_list), generator.table_count,
                        generator.view_count);
    write_text(argv[1], BYTES("schema"), ".c", generator.specs);
    write_text(argv[1], BYTES("layouts"), ".h", generator.layouts);
    pool_end();
    return sqlite3_close(generator.db) != SQLITE_OK;
}
