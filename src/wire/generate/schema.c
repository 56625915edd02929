#include "wire/generate/schema.h"

#include "base/error.h"
#include "base/generator.h"

struct reader {
    struct schema *schema;
    const char *path;
    struct bytes package;
    int64_t next_number;
    bool in_extensions;
};

static enum field_kind kind_named(struct bytes word)
{
#define X(id, name, number, wire)       \
    if (bytes_equal(word, BYTES(name))) \
        return FIELD_##id;
    FIELD_KINDS(X)
#undef X
    return FIELD_UNKNOWN;
}

/* Reads "type[]@note", and returns the name of the type that it refers to, if any. */
static struct bytes read_field_type(struct field_descriptor *field, struct bytes note)
{
    struct bytes repeat = bytes_split(&note, '@');
    struct bytes name = bytes_split(&repeat, '[');
    if (repeat.data)
        field->flags |= FIELD_REPEATED | (bytes_equal(repeat, BYTES("packed]")) ? FIELD_PACKED : 0);
    field->kind = kind_named(name);
    if (bytes_equal(note, BYTES("pid"))) {
        field->flags |= FIELD_IS_PID;
    } else if (bytes_equal(note, BYTES("tid"))) {
        field->flags |= FIELD_IS_TID;
    } else if (note.data) {
        field->flags |= FIELD_IS_MASK;
        return note;
    }
    return field->kind == FIELD_UNKNOWN ? name : NO_BYTES;
}

static void read_field(struct reader *reader, struct bytes word)
{
    if (reader->schema->types.count == 0)
        fatal("%s: %.*s is outside any type", reader->path, BYTES_FORMAT(word));
    struct schema_type *type = VEC_LAST(&reader->schema->types);
    struct bytes rest = word;
    if (bytes_find(rest, BYTES("=")) >= 0 &&
        !bytes_to_int(bytes_split(&rest, '='), 10, &reader->next_number))
        fatal("%s: %.*s has a bad number", reader->path, BYTES_FORMAT(word));
    struct field_descriptor field = {.name = bytes_split(&rest, ':'),
                                     .number = (uint32_t)reader->next_number++,
                                     .flags = reader->in_extensions ? FIELD_EXTENSION : 0};
    if (type->is_enum != (rest.size == 0))
        fatal("%s: %.*s: a field has a type, and an enum value has none", reader->path,
              BYTES_FORMAT(word));
    VEC_PUSH(&type->field_types, type->is_enum ? NO_BYTES : read_field_type(&field, rest));
    VEC_PUSH(&type->fields, field);
}

static void begin_type(struct reader *reader, struct bytes name, bool is_enum)
{
    struct buffer full_name = {0};
    buffer_printf(&full_name, "%.*s.%.*s", BYTES_FORMAT(reader->package), BYTES_FORMAT(name));
    VEC_PUSH(&reader->schema->types,
             (struct schema_type){name, buffer_bytes(&full_name), reader->path, is_enum});
    reader->next_number = is_enum ? 0 : 1;
    reader->in_extensions = false;
}

static void read_line(struct reader *reader, struct bytes line)
{
    while (line.data) {
        struct bytes word = bytes_trim(bytes_split(&line, ' '));
        if (bytes_equal(word, BYTES("package")))
            reader->package = bytes_trim(bytes_split(&line, ' '));
        else if (bytes_equal(word, BYTES("message")) || bytes_equal(word, BYTES("enum")))
            begin_type(reader, bytes_trim(bytes_split(&line, ' ')), word.data[0] == 'e');
        else if (bytes_equal(word, BYTES("extensions")))
            reader->in_extensions = true;
        else if (word.size)
            read_field(reader, word);
    }
}

void schema_read(struct schema *schema, const char *path)
{
    struct reader reader = {schema, path};
    struct bytes text = read_whole_file(path);
    if (!text.data)
        fatal("%s: cannot be read", path);
    while (text.data) {
        struct bytes line = bytes_split(&text, '\n');
        read_line(&reader, bytes_split(&line, '#'));
    }
}

static uint32_t schema_find(const struct schema *schema, struct bytes name)
{
    for (uint32_t i = 0; i < schema->types.count; i++)
        if (bytes_equal(schema->types.items[i].name, name))
            return i + 1;
    return NO_TYPE;
}

static int by_full_name(const void *a, const void *b)
{
    const struct schema_type *first = a, *second = b;
    return strcmp(first->full_name.data, second->full_name.data);
}

void schema_resolve(struct schema *schema)
{
    VEC_SORT(&schema->types, by_full_name);
    VEC_FOR_EACH (type, &schema->types) {
        for (size_t i = 0; i < type->fields.count; i++) {
            struct field_descriptor *field = &type->fields.items[i];
            struct bytes name = type->field_types.items[i];
            if (!name.data)
                continue;
            field->type = schema_find(schema, name);
            if (field->type == NO_TYPE)
                fatal("%s: no type is called %.*s", type->path, BYTES_FORMAT(name));
            if (field->kind == FIELD_UNKNOWN)
                field->kind =
                    schema->types.items[field->type - 1].is_enum ? FIELD_ENUM : FIELD_MESSAGE;
        }
    }
}
