#include "query/module_pages.h"

#include "base/units.h"
#include "base/vec.h"
#include "sql/language/outline.h"

/* The comment as one line. It lasts until `words` is next used. */
static struct bytes join_lines(struct bytes comment, struct buffer *words)
{
    words->count = 0;
    while (comment.data) {
        struct bytes line = comment_next_line(&comment);
        buffer_append(words, words->count && line.size ? BYTES(" ") : BYTES(""));
        buffer_append(words, line);
    }
    return buffer_bytes(words);
}

void module_print_summary(FILE *out, const struct sql_module *module, int name_width)
{
    struct buffer words = {0};
    struct bytes text = join_lines(outline_module_comment(module), &words);
    ptrdiff_t stop = bytes_find(text, BYTES(". "));
    print_printable(out, bytes_of(module->name));
    fprintf(out, "%*s", text.size ? name_width - (int)strlen(module->name) + 2 : 0, "");
    print_printable(out, stop < 0 ? text : bytes_head(text, (size_t)stop + 1));
    fputc('\n', out);
    VEC_FREE(&words);
}

static void print_comment(FILE *out, const char *indent, struct bytes comment)
{
    while (comment.data) {
        struct bytes line = comment_next_line(&comment);
        if (!line.data)
            continue;
        fputs(line.size ? indent : "", out);
        print_printable(out, line);
        fputc('\n', out);
    }
}

/* "ms(ns, digits)", or the name alone for a table. */
static void print_signature(FILE *out, const struct statement *head)
{
    print_printable(out, token_name(head->name));
    if (head->kind == STATEMENT_TABLE || head->kind == STATEMENT_VIEW ||
        head->kind == STATEMENT_CREATE)
        return;
    fputs(head->kind == STATEMENT_MACRO ? "!(" : "(", out);
    LIST_FOR_EACH (argument, &head->arguments) {
        fputs(argument == head->arguments.items ? "" : ", ", out);
        print_printable(out, token_name(argument->name));
    }
    fputc(')', out);
}

static void print_cell(FILE *out, const char *before, struct bytes text, size_t width)
{
    fputs(before, out);
    print_printable(out, text);
    fprintf(out, "%*s", (int)(width - MIN(width, text.size)), "");
}

static void print_text_fields(FILE *out, const struct outline *object, const char *title,
                              const struct fields *fields)
{
    size_t name_width = 0, type_width = 0;
    LIST_FOR_EACH (field, fields) {
        name_width = MAX(name_width, token_name(field->name).size);
        type_width = MAX(type_width, field->type.size);
    }
    fputs(fields->count ? title : "", out);
    struct buffer words = {0};
    LIST_FOR_EACH (field, fields) {
        print_cell(out, "    ", token_name(field->name), name_width);
        print_cell(out, "  ", field->type, type_width);
        print_cell(out, "  ", join_lines(outline_field_comment(object, field), &words), 0);
        fputc('\n', out);
    }
    VEC_FREE(&words);
}

static void print_kind(FILE *out, const struct outline *object)
{
    fputs(outline_kind(object), out);
    if (object->head.result.type.data)
        print_cell(out, " that gives ", object->head.result.type, 0);
}

void module_print_text(FILE *out, const struct sql_module *module)
{
    print_cell(out, "INCLUDE PERFETTO MODULE ", bytes_of(module->name), 0);
    fputs(";\n", out);
    print_comment(out, "  ", outline_module_comment(module));
    for (struct outline object = {module}; outline_next(&object);) {
        if (!outline_is_public(&object))
            continue;
        fputc('\n', out);
        print_signature(out, &object.head);
        fputs(": ", out);
        print_kind(out, &object);
        fputc('\n', out);
        print_comment(out, "  ", object.comment);
        print_text_fields(out, &object, "  Arguments:\n", &object.head.arguments);
        print_text_fields(out, &object, "  Columns:\n", &object.head.columns);
    }
}

/* Outside back quotes, these would be read as a table's border, HTML or emphasis. */
static void print_markdown_words(FILE *out, struct bytes comment)
{
    struct buffer words = {0}, escaped = {0};
    struct bytes text = join_lines(comment, &words);
    bool is_code = false;
    for (size_t i = 0; i < text.size; i++) {
        is_code ^= text.data[i] == '`';
        buffer_printf(&escaped, "%s%c", strchr(is_code ? "|" : "|<*", text.data[i]) ? "\\" : "",
                      text.data[i]);
    }
    print_printable(out, buffer_bytes(&escaped));
    VEC_FREE(&words);
    VEC_FREE(&escaped);
}

static void print_markdown_fields(FILE *out, const struct outline *object, const char *title,
                                  const struct fields *fields)
{
    if (fields->count)
        fprintf(out, "\n| %s | Type | Meaning |\n|---|---|---|\n", title);
    LIST_FOR_EACH (field, fields) {
        print_cell(out, "| `", token_name(field->name), 0);
        print_cell(out, "` | ", field->type, 0);
        fputs(" | ", out);
        print_markdown_words(out, outline_field_comment(object, field));
        fputs(" |\n", out);
    }
}

void module_print_markdown(FILE *out, const struct sql_module *module)
{
    print_cell(out, "\n## ", bytes_of(module->name), 0);
    fputs("\n\n", out);
    print_markdown_words(out, outline_module_comment(module));
    fputc('\n', out);
    for (struct outline object = {module}; outline_next(&object);) {
        if (!outline_is_public(&object))
            continue;
        fputs("\n**`", out);
        print_signature(out, &object.head);
        fputs("`**, a ", out);
        print_kind(out, &object);
        fputs(". ", out);
        print_markdown_words(out, object.comment);
        fputc('\n', out);
        print_markdown_fields(out, &object, "Argument", &object.head.arguments);
        print_markdown_fields(out, &object, "Column", &object.head.columns);
    }
}
