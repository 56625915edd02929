#include "sql/language/outline.h"

#include "base/hash.h"
#include "config.h"

static bool is_comment(struct bytes line)
{
    return bytes_start_with(bytes_trim(line), BYTES("--"));
}

/* Of white space and comments, the lines of comment that no blank line parts from the end. */
static struct bytes last_comment(struct bytes blank)
{
    struct bytes comment = blank;
    for (struct bytes rest = blank; rest.data;)
        if (!is_comment(bytes_split(&rest, '\n')) && rest.data)
            comment = rest;
    return is_comment(comment) ? comment : NO_BYTES;
}

bool outline_next(struct outline *outline)
{
    struct bytes script = outline->module->sql;
    for (;;) {
        statement_free(&outline->head);
        struct span span = statement_at(script, outline->offset);
        if (span.start == span.end)
            return false;
        outline->comment =
            last_comment(bytes_after(bytes_head(script, span.start), outline->offset));
        outline->sql = bytes_after(bytes_head(script, span.end), span.start);
        outline->offset = span.end;
        if (statement_parse(&outline->head, outline->sql))
            return true;
    }
}

const char *outline_kind(const struct outline *outline)
{
    static const char *const kinds[] = {[STATEMENT_TABLE] = "table",
                                        [STATEMENT_VIEW] = "view",
                                        [STATEMENT_FUNCTION] = "function",
                                        [STATEMENT_TABLE_FUNCTION] = "table function",
                                        [STATEMENT_MACRO] = "macro"};
    const struct statement *head = &outline->head;
    if (head->kind == STATEMENT_CREATE && head->table.kind == TOKEN_END)
        return token_is(head->form, "VIEW") ? "view" : "table";
    return head->kind < COUNT_OF(kinds) ? kinds[head->kind] : NULL;
}

bool outline_is_public(const struct outline *outline)
{
    return outline_kind(outline) && !bytes_start_with(token_name(outline->head.name), BYTES("_"));
}

struct bytes outline_module_comment(const struct sql_module *module)
{
    struct bytes sql = bytes_skip_bom(module->sql), comment = NO_BYTES;
    for (struct bytes rest = sql; is_comment(bytes_split(&rest, '\n')) && rest.data;)
        comment = bytes_head(sql, sql.size - rest.size);
    /* Perfetto's modules open with a licence, which says nothing about them. */
    return bytes_find(comment, BYTES("Copyright")) < 0 ? comment : NO_BYTES;
}

struct bytes outline_field_comment(const struct outline *outline, const struct field *field)
{
    return last_comment(
        bytes_after(bytes_head(outline->sql, field->name.start), field->comment_from));
}

struct bytes comment_next_line(struct bytes *comment)
{
    struct bytes line = bytes_trim(bytes_split(comment, '\n'));
    return is_comment(line) ? bytes_trim(bytes_after(line, 2)) : NO_BYTES;
}

const struct sql_module *outline_find_definition(const struct sql_library *library,
                                                 struct bytes name)
{
    LIST_FOR_EACH (module, &library->modules) {
        for (struct outline outline = {module}; outline_next(&outline);) {
            if (outline_kind(&outline) && names_equal(token_name(outline.head.name), name)) {
                statement_free(&outline.head);
                return module;
            }
        }
    }
    return NULL;
}

enum mark { UNSEEN, DUE, HASHED };

static void mark_includes(const struct sql_library *library, const struct sql_module *module,
                          char *marks)
{
    for (struct outline outline = {module}; outline_next(&outline);)
        for (size_t i = 0; i < library->modules.count && outline.head.kind == STATEMENT_INCLUDE;
             i++)
            if (marks[i] == UNSEEN && sql_module_matches(outline.head.name.text,
                                                         bytes_of(library->modules.items[i].name)))
                marks[i] = DUE;
}

static int64_t hash_with_includes(const struct sql_library *library,
                                  const struct sql_module *module, uint64_t seed,
                                  bool with_built_in)
{
    size_t count = library->modules.count;
    char *marks = sqlite3_malloc64(count);
    if (!marks)
        return 0;
    memset(marks, UNSEEN, count);
    marks[sql_library_find(library, BYTES("prelude")) - library->modules.items] = DUE;
    mark_includes(library, module, marks);
    uint64_t hash = hash_bytes(module->sql, seed);
    for (char *mark; (mark = memchr(marks, DUE, count)); *mark = HASHED) {
        const struct sql_module *part = &library->modules.items[mark - marks];
        if (with_built_in || !part->is_built_in)
            hash = hash_bytes(part->sql, hash);
        mark_includes(library, part, marks);
    }
    sqlite3_free(marks);
    return (int64_t)hash;
}

int64_t outline_fingerprint(const struct sql_library *library, const struct sql_module *module)
{
    return hash_with_includes(library, module, hash_bytes(BYTES(PACKAGE_VERSION), 0), true);
}

int64_t outline_script_hash(const struct sql_library *library, struct bytes script)
{
    return hash_with_includes(library, &(struct sql_module){.sql = script}, 0, false);
}
