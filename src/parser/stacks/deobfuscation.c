#include "parser/stacks/deobfuscation.h"

#include "base/hash.h"
#include "generated/wire/profiles.h"
#include "model/frames.h"
#include "parser/proto/field_values.h"
#include "parser/stacks/java_names.h"

struct field_origin {
    struct bytes class_name, name;
};

/* Maps are large and mostly unused, so their names stay in the trace until one is asked for. */
struct deobfuscation {
    struct map classes; /* Names, by name_key(). */
    struct map methods; /* struct method_origins, likewise. */
    struct map fields;  /* struct field_origin, for any package. */
    uint32_t map_count;
    struct buffer scratch;
};

DATABASE_STATE(deobfuscation_of, struct deobfuscation)

static uint64_t name_key(struct bytes package, struct bytes name)
{
    return hash_bytes(name, package.data ? hash_bytes(package, 0) : 0);
}

/* The result lasts until the next call. */
static struct bytes join(struct deobfuscation *maps, struct bytes first, struct bytes second,
                         struct bytes third)
{
    maps->scratch.count = 0;
    buffer_append(&maps->scratch, first);
    buffer_append(&maps->scratch, second);
    buffer_append(&maps->scratch, third);
    return buffer_bytes(&maps->scratch);
}

/* The map leaves out the class of a member that has not moved. */
static string_id qualified_name(struct import *import, struct bytes class_name, struct bytes member)
{
    if (bytes_find(member, BYTES(".")) >= 0)
        return intern(import->db, member);
    return intern(import->db, join(deobfuscation_of(import), class_name, BYTES("."), member));
}

static void index_method(struct deobfuscation *maps, uint64_t key, struct bytes class_name,
                         const struct field_set *method)
{
    struct method_origins *origins = map_object(&maps->methods, key, sizeof *origins);
    if (origins->map != maps->map_count)
        origins->lines.count = 0;
    origins->map = maps->map_count;
    int64_t last_line = fields_uint32_cell(method, ObfuscatedMember_obfuscated_line_end);
    const struct method_origin origin = {
        .class_name = class_name,
        .name = fields_bytes(method, ObfuscatedMember_deobfuscated_name),
        .first_line = (uint32_t)fields_number(method, ObfuscatedMember_obfuscated_line_start),
        .last_line = last_line == NULL_CELL ? UINT32_MAX : (uint32_t)last_line,
        .source_line = fields_uint32_cell(method, ObfuscatedMember_source_line_start),
    };
    VEC_PUSH(&origins->lines, origin);
}

static void index_class(struct deobfuscation *maps, struct bytes package, struct bytes message)
{
    const struct field_set fields = fields_of(message);
    struct bytes obfuscated = fields_bytes(&fields, ObfuscatedClass_obfuscated_name);
    struct bytes original = fields_bytes(&fields, ObfuscatedClass_deobfuscated_name);
    const struct bytes packages[] = {NO_BYTES, package};
    for (size_t i = 0; i < COUNT_OF(packages); i++) {
        struct bytes *name =
            map_object(&maps->classes, name_key(packages[i], obfuscated), sizeof *name);
        *name = original;
    }

    PROTO_FOR_EACH (field, message) {
        bool is_method = field.number == ObfuscatedClass_obfuscated_methods && package.size;
        if (!is_method && field.number != ObfuscatedClass_obfuscated_members)
            continue;
        const struct field_set member = fields_of(field.bytes);
        struct bytes name = join(maps, obfuscated, BYTES("."),
                                 fields_bytes(&member, ObfuscatedMember_obfuscated_name));
        if (is_method) {
            for (size_t i = 0; i < COUNT_OF(packages); i++)
                index_method(maps, name_key(packages[i], name), original, &member);
        } else {
            struct field_origin *origin =
                map_object(&maps->fields, name_key(NO_BYTES, name), sizeof *origin);
            *origin = (struct field_origin){
                original, fields_bytes(&member, ObfuscatedMember_deobfuscated_name)};
        }
    }
}

void deobfuscation_scan(struct import *import, const struct packet *packet)
{
    struct deobfuscation *maps = deobfuscation_of(import);
    maps->map_count++;
    struct field_set fields;
    if (!fields_read(&fields, packet->payload))
        packet_count_malformed(import);
    FOR_EACH_MESSAGE (message, packet->payload, DeobfuscationMapping_obfuscated_classes)
        index_class(maps, fields_bytes(&fields, DeobfuscationMapping_package_name), message);
    if (maps->methods.count) {
        stack_uses_keep(import);
        import_on(import->owners[SCOPE_DATABASE], HOOK_MERGED, deobfuscate_frames);
    }
}

string_id deobfuscate_type(struct import *import, struct bytes package, struct bytes type)
{
    struct deobfuscation *maps = deobfuscation_of(import);
    struct bytes base = java_base_class(type);
    const struct bytes *original = map_find_object(&maps->classes, name_key(package, base));
    if (!original || !type.data)
        return NULL_STRING;
    size_t start = base.data - type.data;
    return intern(import->db, join(maps, bytes_head(type, start), *original,
                                   bytes_after(type, start + base.size)));
}

string_id deobfuscate_field(struct import *import, struct bytes name)
{
    const struct field_origin *origin =
        map_find_object(&deobfuscation_of(import)->fields, name_key(NO_BYTES, name));
    return origin ? qualified_name(import, origin->class_name, origin->name) : NULL_STRING;
}

struct method_origins *deobfuscate_method(struct import *import, struct bytes package,
                                          struct bytes name)
{
    return map_find_object(&deobfuscation_of(import)->methods, name_key(package, name));
}

string_id method_origin_name(struct import *import, const struct method_origin *origin)
{
    return qualified_name(import, origin->class_name, origin->name);
}
