/* Run by the build as `generate-wire FOLDER SCHEMA...`. Writes the tables that descriptor.h
 * declares to FOLDER/tables.c, and one header of constants for each schema file. */
#include "base/error.h"
#include "base/file.h"
#include "base/generator.h"
#include "wire/generate/schema.h"

#define NOTICE "/* Generated from src/wire/schema/. Do not edit. */\n"

static void print_identifier(struct buffer *out, struct bytes name)
{
    for (size_t i = 0; i < name.size; i++)
        buffer_printf(out, "%c", name.data[i] == '.' ? '_' : name.data[i]);
}

/* As in protobuf, an enum's values belong to the message around it. */
static struct bytes constant_prefix(const struct schema_type *type)
{
    const char *dot = type->is_enum ? memrchr(type->name.data, '.', type->name.size) : NULL;
    return dot ? bytes_head(type->name, (size_t)(dot - type->name.data)) : type->name;
}

static void print_constants(struct buffer *out, const struct schema_type *type, uint32_t id)
{
    struct type_descriptor table = {.fields = type->fields.items,
                                    .field_count = type->fields.count};
    buffer_printf(out, "\nenum {\n    %s_", type->is_enum ? "ENUM" : "MESSAGE");
    print_identifier(out, type->name);
    buffer_printf(out, " = %u,\n", id);
    for (size_t i = 0; i < type->fields.count; i++) {
        const struct field_descriptor *field = &type->fields.items[i];
        buffer_printf(out, "    ");
        print_identifier(out, constant_prefix(type));
        buffer_printf(out, "_%.*s", BYTES_FORMAT(field->name));
        /* An extension may have the name of an ordinary field. */
        if (descriptor_field_named(&table, field->name) != field)
            buffer_printf(out, "_%u", field->number);
        buffer_printf(out, " = %d,\n", (int32_t)field->number);
    }
    buffer_printf(out, "};\n");
}

static void write_header(const struct schema *schema, const char *folder, const char *path)
{
    struct buffer out = {0};
    buffer_printf(&out, NOTICE "#pragma once\n");
    for (uint32_t i = 0; i < schema->types.count; i++)
        if (schema->types.items[i].path == path)
            print_constants(&out, &schema->types.items[i], i + 1);
    struct bytes name = bytes_of(path_name(path));
    write_if_changed(folder, bytes_split(&name, '.'), ".h", buffer_bytes(&out));
}

/* Returns the mask of the table. */
static uint32_t print_slots(struct buffer *out, const struct schema_type *type)
{
    uint32_t size = 1;
    while (size < 2 * type->fields.count)
        size *= 2;
    uint16_t *slots = pool_alloc(size * sizeof *slots);
    struct type_descriptor table = {
        .fields = type->fields.items, .slots = slots, .slot_mask = size - 1};
    for (uint32_t i = 0; i < type->fields.count; i++) {
        uint16_t *slot = &slots[descriptor_slot(&table, table.fields[i].number)];
        if (*slot && !type->is_enum)
            fatal("%s: %.*s uses a number twice", type->path, BYTES_FORMAT(type->name));
        if (!*slot)
            *slot = (uint16_t)(i + 1);
    }
    for (uint32_t i = 0; i < size; i++)
        buffer_printf(out, "%u,", slots[i]);
    buffer_printf(out, "\n");
    return size - 1;
}

static void write_tables(struct schema *schema, const char *folder)
{
    struct buffer fields = {0}, slots = {0}, types = {0}, out = {0};
    size_t field_count = 0, slot_count = 1;
    uint32_t id = NO_TYPE;
    VEC_FOR_EACH (type, &schema->types) {
        VEC_FOR_EACH (field, &type->fields)
            buffer_printf(&fields, "{{\"%.*s\", %zu}, %uU, %u, %u, %u},\n",
                          BYTES_FORMAT(field->name), field->name.size, field->number, field->type,
                          field->kind, field->flags);
        uint32_t mask = print_slots(&slots, type);
        buffer_printf(&types, "{{\"%s\", %zu}, fields + %zu, slots + %zu, %zu, %u, %u, %d},\n",
                      type->full_name.data, type->full_name.size, field_count, slot_count,
                      type->fields.count, mask, ++id, type->is_enum);
        field_count += type->fields.count;
        slot_count += mask + 1;
    }
    buffer_printf(&out,
                  NOTICE "#include \"wire/descriptor.h\"\n"
                         "static const struct field_descriptor fields[] = {\n%s};\n"
                         "static const uint16_t slots[] = {0,\n%s};\n"
                         "const struct type_descriptor builtin_types[] = {\n"
                         "{{\"\", 0}, fields, slots},\n%s};\n"
                         "const uint32_t builtin_type_count = COUNT_OF(builtin_types);\n",
                  buffer_bytes(&fields).data, buffer_bytes(&slots).data, buffer_bytes(&types).data);
    write_if_changed(folder, BYTES("tables"), ".c", buffer_bytes(&out));
}

int main(int argc, char **argv)
{
    if (argc < 3)
        fatal("usage: generate-wire FOLDER SCHEMA...");
    pool_begin(GIB, argv[1]);
    struct schema schema = {0};
    for (int i = 2; i < argc; i++)
        schema_read(&schema, argv[i]);
    schema_resolve(&schema);
    for (int i = 2; i < argc; i++)
        write_header(&schema, argv[1], argv[i]);
    write_tables(&schema, argv[1]);
    pool_end();
    return 0;
}
