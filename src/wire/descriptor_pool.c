#include "wire/descriptor_pool.h"

#include "base/hash.h"
#include "generated/wire/packet.h"

/* This also limits how deeply types nest, since each level lengthens the full name. */
enum { MAX_NAME_SIZE = 400 };

/* Perfetto's own extensions of FieldOptions. */
enum { OPTION_FLAGS_ENUM = 73921, OPTION_IS_PID = 73922, OPTION_IS_TID = 73923 };

/* A set is read twice, since a field may use a type that comes later. */
struct loader {
    struct descriptor_pool *pool;
    enum { DECLARE_TYPES, ADD_FIELDS } pass;
    bool flawed;
};

static int compare_name(const void *key, const void *entry)
{
    const struct bytes *a = key, *b = &((const struct type_descriptor *)entry)->name;
    int order = memcmp(a->data, b->data, MIN(a->size, b->size));
    return order ? order : COMPARE(a->size, b->size);
}

uint32_t descriptor_pool_find(const struct descriptor_pool *pool, struct bytes name)
{
    if (bytes_start_with(name, BYTES(".")))
        name = bytes_after(name, 1);
    if (name.size == 0)
        return NO_TYPE;
    const uint64_t *added = map_find(&pool->ids, hash_bytes(name, 0));
    if (added)
        return (uint32_t)*added;
    const struct type_descriptor *builtin =
        bsearch(&name, builtin_types, builtin_type_count, sizeof *builtin, compare_name);
    return builtin ? builtin->id : NO_TYPE;
}

static void index_fields(struct added_type *added, uint32_t slot_count)
{
    if (added->slots)
        pool_release(added->slots, (added->type.slot_mask + 1) * sizeof *added->slots);
    added->type.slots = added->slots = pool_alloc(slot_count * sizeof *added->slots);
    added->type.slot_mask = slot_count - 1;
    for (uint32_t i = 0; i < added->type.field_count; i++) {
        uint16_t *slot =
            &added->slots[descriptor_slot(&added->type, added->fields.items[i].number)];
        if (!*slot)
            *slot = (uint16_t)(i + 1);
    }
}

/* A built-in type is copied when it first changes. */
static struct added_type *writable_type(struct descriptor_pool *pool, uint32_t id)
{
    struct added_type *added = *VEC_AT(&pool->types, id);
    if (added)
        return added;
    added = pool->types.items[id] = pool_alloc(sizeof *added);
    added->type = *builtin_type(id < builtin_type_count ? id : NO_TYPE);
    added->type.id = id;
    for (uint32_t i = 0; i < added->type.field_count; i++)
        VEC_PUSH(&added->fields, added->type.fields[i]);
    added->type.fields = added->fields.items;
    index_fields(added, added->type.slot_mask + 1);
    return added;
}

static uint32_t new_type(struct descriptor_pool *pool, struct bytes name, bool is_enum)
{
    uint32_t id = MAX((uint32_t)pool->types.count, builtin_type_count);
    struct added_type *added = writable_type(pool, id);
    added->type.name = pool_copy(name);
    added->type.is_enum = is_enum;
    return id;
}

/* Adds the field, or replaces the one with its number. */
static void put_field(struct loader *loader, uint32_t id, struct field_descriptor field)
{
    struct added_type *added = writable_type(loader->pool, id);
    if (field.name.size == 0 || field.name.size > MAX_NAME_SIZE ||
        added->fields.count >= MAX_FIELDS) {
        loader->flawed = true;
        return;
    }
    if (2 * added->fields.count >= added->type.slot_mask)
        index_fields(added, 2 * (added->type.slot_mask + 1));
    uint16_t *slot = &added->slots[descriptor_slot(&added->type, field.number)];
    if (!*slot)
        *slot = (uint16_t)++added->type.field_count;
    field.name = pool_copy(field.name);
    *VEC_AT(&added->fields, *slot - 1) = field;
    added->type.fields = added->fields.items;
}

/* "scope.name" in `room`. Absent if it is too long. */
static struct bytes qualify(char room[static MAX_NAME_SIZE], struct bytes scope, struct bytes name)
{
    size_t start = scope.size ? scope.size + 1 : 0;
    if (name.size == 0 || start + name.size > MAX_NAME_SIZE)
        return NO_BYTES;
    if (start) {
        memcpy(room, scope.data, scope.size);
        room[scope.size] = '.';
    }
    memcpy(room + start, name.data, name.size);
    return (struct bytes){room, start + name.size};
}

/* A name without a leading dot is sought from the innermost scope outwards. */
static uint32_t resolve(const struct loader *loader, struct bytes scope, struct bytes name)
{
    while (scope.size && !bytes_start_with(name, BYTES("."))) {
        char room[MAX_NAME_SIZE];
        uint32_t id = descriptor_pool_find(loader->pool, qualify(room, scope, name));
        if (id != NO_TYPE)
            return id;
        const char *dot = memrchr(scope.data, '.', scope.size);
        scope.size = dot ? (size_t)(dot - scope.data) : 0;
    }
    return descriptor_pool_find(loader->pool, name);
}

static bool next_field(struct loader *loader, struct cursor *cursor, struct field *field)
{
    bool more = cursor_next(cursor, field);
    loader->flawed |= cursor->malformed;
    return more;
}

static enum field_kind known_kind(uint64_t number)
{
#define X(id, name, value, wire) \
    if (number == (value))       \
        return FIELD_##id;
    FIELD_KINDS(X)
#undef X
    return FIELD_UNKNOWN;
}

static void read_options(const struct loader *loader, struct bytes scope, struct bytes options,
                         struct field_descriptor *field)
{
    PROTO_FOR_EACH (option, options) {
        if (option.number == FieldOptions_packed && option.value) {
            field->flags |= FIELD_PACKED;
        } else if (option.number == OPTION_IS_PID && option.value) {
            field->flags |= FIELD_IS_PID;
        } else if (option.number == OPTION_IS_TID && option.value) {
            field->flags |= FIELD_IS_TID;
        } else if (option.number == OPTION_FLAGS_ENUM && field->type == NO_TYPE) {
            uint32_t bits = resolve(loader, scope, option.bytes);
            if (field->kind != FIELD_MESSAGE && descriptor_pool_type(loader->pool, bits)->is_enum) {
                field->type = bits;
                field->flags |= FIELD_IS_MASK;
            }
        }
    }
}

static struct field_descriptor read_field(struct loader *loader, struct bytes scope,
                                          struct bytes proto)
{
    struct field_descriptor field = {0};
    struct bytes type_name = NO_BYTES, options = NO_BYTES;
    struct cursor cursor = cursor_over(proto);
    for (struct field part; next_field(loader, &cursor, &part);) {
        if (part.number == FieldDescriptorProto_name)
            field.name = part.bytes;
        else if (part.number == FieldDescriptorProto_number)
            field.number = (uint32_t)part.value;
        else if (part.number == FieldDescriptorProto_type)
            field.kind = known_kind(part.value);
        else if (part.number == FieldDescriptorProto_type_name)
            type_name = part.bytes;
        else if (part.number == FieldDescriptorProto_options)
            options = part.bytes;
        else if (part.number == FieldDescriptorProto_label)
            field.flags = part.value == FieldDescriptorProto_LABEL_REPEATED ? FIELD_REPEATED : 0;
    }
    const struct type_descriptor *type =
        descriptor_pool_type(loader->pool, resolve(loader, scope, type_name));
    enum field_kind named_kind = type->is_enum ? FIELD_ENUM : FIELD_MESSAGE;
    if (field.kind == FIELD_UNKNOWN && type_name.size)
        field.kind = named_kind;
    if (field.kind == named_kind)
        field.type = type->id;
    read_options(loader, scope, options, &field);
    return field;
}

static void add_field(struct loader *loader, uint32_t id, struct field_descriptor field)
{
    const struct type_descriptor *message = descriptor_pool_type(loader->pool, id);
    const struct field_descriptor *known = descriptor_field(message, field.number);
    if (id == NO_TYPE || message->is_enum || field.kind == FIELD_UNKNOWN)
        loader->flawed = true;
    else if (known)
        loader->flawed |= field_kind_wire_type(known->kind) != field_kind_wire_type(field.kind);
    else
        put_field(loader, id, field);
}

static void load_extension(struct loader *loader, struct bytes scope, struct bytes proto)
{
    if (loader->pass != ADD_FIELDS)
        return;
    struct field_descriptor field = read_field(loader, scope, proto);
    field.flags |= FIELD_EXTENSION;
    add_field(loader,
              resolve(loader, scope, proto_find(proto, FieldDescriptorProto_extendee).bytes),
              field);
}

/* Finds or makes the type. NO_TYPE if it has no usable name, or exists as the other sort. */
static uint32_t declare(struct loader *loader, struct bytes scope, struct bytes name, bool is_enum)
{
    char room[MAX_NAME_SIZE];
    struct bytes full_name = qualify(room, scope, name);
    uint32_t id = descriptor_pool_find(loader->pool, full_name);
    if (id == NO_TYPE && full_name.size && full_name.data[0] != '.') {
        id = new_type(loader->pool, full_name, is_enum);
        *map_slot(&loader->pool->ids, hash_bytes(full_name, 0)) = id;
    }
    if (id != NO_TYPE && descriptor_pool_type(loader->pool, id)->is_enum == is_enum)
        return id;
    loader->flawed = true;
    return NO_TYPE;
}

static void load_enum(struct loader *loader, struct bytes scope, struct bytes proto)
{
    if (loader->pass != DECLARE_TYPES)
        return;
    uint32_t id = declare(loader, scope, proto_find(proto, EnumDescriptorProto_name).bytes, true);
    struct cursor cursor = cursor_over(proto);
    for (struct field part; id != NO_TYPE && next_field(loader, &cursor, &part);) {
        if (part.number != EnumDescriptorProto_value)
            continue;
        struct field_descriptor value = {
            .name = proto_find(part.bytes, EnumValueDescriptorProto_name).bytes,
            .number = (uint32_t)proto_find(part.bytes, EnumValueDescriptorProto_number).value};
        const struct type_descriptor *type = descriptor_pool_type(loader->pool, id);
        if (!bytes_equal(descriptor_enum_name(type, (int32_t)value.number), value.name))
            put_field(loader, id, value);
    }
}

static void load_message(struct loader *loader, struct bytes outer_scope, struct bytes proto)
{
    struct bytes name = proto_find(proto, DescriptorProto_name).bytes;
    if (name.size == 0) {
        /* Some writers use a nameless message just to hold extensions. */
        PROTO_FOR_EACH (part, proto)
            if (part.number == DescriptorProto_extension)
                load_extension(loader, outer_scope, part.bytes);
        return;
    }
    uint32_t id = declare(loader, outer_scope, name, false);
    struct bytes scope = descriptor_pool_type(loader->pool, id)->name;
    struct cursor cursor = cursor_over(proto);
    for (struct field part; id != NO_TYPE && next_field(loader, &cursor, &part);) {
        if (part.number == DescriptorProto_nested_type)
            load_message(loader, scope, part.bytes);
        else if (part.number == DescriptorProto_enum_type)
            load_enum(loader, scope, part.bytes);
        else if (part.number == DescriptorProto_extension)
            load_extension(loader, scope, part.bytes);
        else if (part.number == DescriptorProto_field && loader->pass == ADD_FIELDS)
            add_field(loader, id, read_field(loader, scope, part.bytes));
    }
}

static void load_file(struct loader *loader, struct bytes proto)
{
    struct bytes package = proto_find(proto, FileDescriptorProto_package).bytes;
    if (package.size > MAX_NAME_SIZE) {
        loader->flawed = true;
        return;
    }
    struct cursor cursor = cursor_over(proto);
    for (struct field part; next_field(loader, &cursor, &part);) {
        if (part.number == FileDescriptorProto_message_type)
            load_message(loader, package, part.bytes);
        else if (part.number == FileDescriptorProto_enum_type)
            load_enum(loader, package, part.bytes);
        else if (part.number == FileDescriptorProto_extension)
            load_extension(loader, package, part.bytes);
    }
}

bool descriptor_pool_add_set(struct descriptor_pool *pool, struct bytes set)
{
    struct loader loader = {pool};
    for (loader.pass = DECLARE_TYPES; loader.pass <= ADD_FIELDS; loader.pass++) {
        struct cursor cursor = cursor_over(set);
        for (struct field part; next_field(&loader, &cursor, &part);)
            if (part.number == FileDescriptorSet_file)
                load_file(&loader, part.bytes);
    }
    return !loader.flawed;
}

uint32_t descriptor_pool_add_message(struct descriptor_pool *pool, struct bytes message)
{
    struct loader loader = {pool, ADD_FIELDS};
    uint32_t id = new_type(pool, proto_find(message, DescriptorProto_name).bytes, false);
    struct cursor cursor = cursor_over(message);
    for (struct field part; next_field(&loader, &cursor, &part);)
        if (part.number == DescriptorProto_field)
            add_field(&loader, id, read_field(&loader, NO_BYTES, part.bytes));
    return loader.flawed ? NO_TYPE : id;
}
