/* A heap graph's classes, and what they tell about its objects' sizes and fields. */
#include "base/hash.h"
#include "generated/wire/profiles.h"
#include "model/packages.h"
#include "parser/profiles/heap_graph.h"
#include "parser/proto/field_values.h"
#include "parser/stacks/deobfuscation.h"
#include "parser/stacks/java_names.h"
#include "wire/descriptor.h"

/* Values of heap_type.declaring, besides a type and NO_ID. */
#define NOT_SEARCHED (NO_ID - 1)
#define BEING_SEARCHED (NO_ID - 2)

/* A dump tells the superclass of a name and location, which holds for all classes so far. */
struct superclass {
    int64_t class_row;
    int64_t class_count;
};

struct classes {
    struct map newest;       /* Row ids, by name and location. */
    struct map superclasses; /* Likewise. */
};

IMPORT_STATE(classes_of, struct classes)

static string_id location_of(struct import *import, const struct java_dump *dump,
                             const struct field_set *type)
{
    if (!fields_have(type, HeapGraphType_location_id))
        return NULL_STRING;
    const uint64_t *name =
        map_find(&dump->locations, fields_number(type, HeapGraphType_location_id));
    if (!name)
        ++*stats_at(import->stats, STAT_heap_graph_invalid_string_id, dump->graph.upid);
    return name ? (string_id)*name : NULL_STRING;
}

static void fill_class(struct import *import, struct java_dump *dump, const struct heap_type *type,
                       const struct field_set *fields)
{
    struct database *db = import->db;
    struct heap_graph_class_row *row = heap_graph_class_row_at(db, type->class_row);
    struct bytes name = fields_bytes(fields, HeapGraphType_class_name);
    row->name = intern(db, name);
    row->location = location_of(import, dump, fields);
    row->kind = intern(
        db, descriptor_enum_name(builtin_type(ENUM_HeapGraphType_Kind), (int32_t)type->kind));
    /* The graph's objects are the next to be written. */
    uint64_t loader = fields_number(fields, HeapGraphType_classloader_id);
    if (loader)
        row->classloader_id = heap_object_row_count(db) + java_dump_object(dump, loader);

    bool malformed;
    struct bytes package = package_of_location(text_of(db, row->location), &malformed);
    stats_add(import->stats, STAT_deobfuscate_location_parse_error, malformed);
    row->deobfuscated_name = deobfuscate_type(
        import, package.data ? package : package_of_process(import, dump->graph.upid), name);
}

static void read_type(struct import *import, struct java_dump *dump, struct heap_type *type)
{
    const struct field_set fields = fields_of(type->message);
    uint64_t kind = fields_number(&fields, HeapGraphType_kind);
    type->kind = kind <= HeapGraphType_KIND_PHANTOM_REFERENCE ? (uint32_t)kind : 0;
    type->object_size = (int64_t)fields_number(&fields, HeapGraphType_object_size);

    uint64_t superclass_id = fields_number(&fields, HeapGraphType_superclass_id);
    const uint64_t *superclass = map_find(&dump->type_indexes, superclass_id);
    type->superclass = superclass_id && superclass ? (uint32_t)*superclass - 1 : NO_ID;
    type->first_field = (uint32_t)dump->declared_fields.count;
    FOR_EACH_NUMBER (id, type->message, HeapGraphType_reference_field_id)
        VEC_PUSH(&dump->declared_fields, java_dump_field(dump, id));
    type->field_count = (uint32_t)dump->declared_fields.count - type->first_field;
    type->declaring = type->field_count ? (uint32_t)(type - dump->types.items) : NOT_SEARCHED;
    if (type->message.data)
        fill_class(import, dump, type, &fields);
}

/* The type itself or its nearest superclass that declares a field, or NO_ID. The answer is kept for
 * every type passed, so that a long or circular chain of classes is walked once. */
static uint32_t declaring_type(struct java_dump *dump, uint32_t start)
{
    struct heap_type *types = dump->types.items;
    uint32_t at = start;
    for (; at != NO_ID && types[at].declaring == NOT_SEARCHED; at = types[at].superclass)
        types[at].declaring = BEING_SEARCHED;
    const uint32_t found =
        at == NO_ID || types[at].declaring == BEING_SEARCHED ? NO_ID : types[at].declaring;
    for (at = start; at != NO_ID && types[at].declaring == BEING_SEARCHED;
         at = types[at].superclass)
        types[at].declaring = found;
    return found;
}

/* Since Android 12 an instance's references are unnamed: they are its class's fields in order, then
 * those of its superclass, and so on. */
static void name_references(struct import *import, struct java_dump *dump, uint32_t index)
{
    const struct heap_object *object = &dump->graph.objects.items[index];
    struct heap_reference *reference = &dump->graph.references.items[object->first_reference];
    const struct heap_reference *end = reference + object->reference_count;
    for (uint32_t at = dump->objects.items[index].type; reference < end;
         at = dump->types.items[at].superclass) {
        at = declaring_type(dump, at);
        if (at == NO_ID) {
            java_dump_count_malformed(import, dump);
            return;
        }
        const struct heap_type *type = &dump->types.items[at];
        for (uint32_t i = 0; i < type->field_count && reference < end; i++, reference++) {
            uint32_t field = dump->declared_fields.items[type->first_field + i];
            if (dump->field_rows.items[field] == NO_ID)
                java_dump_count_malformed(import, dump);
            else
                reference->field = field;
        }
    }
}

static bool has_fields(const struct heap_type *type)
{
    return type->kind != HeapGraphType_KIND_NOREFERENCES &&
           type->kind != HeapGraphType_KIND_ARRAY && type->kind != HeapGraphType_KIND_STRING;
}

void java_dump_apply_types(struct import *import, struct java_dump *dump)
{
    VEC_FOR_EACH (type, &dump->types)
        read_type(import, dump, type);
    bool lacks_types = false;
    VEC_FOR_EACH (object, &dump->objects) {
        if (object->self_size != 0 && !object->takes_fields_from_type)
            continue;
        const struct heap_type *type = &dump->types.items[object->type];
        lacks_types |= !type->message.data;
        if (object->self_size == 0)
            object->self_size = type->object_size;
        if (object->takes_fields_from_type && type->message.data && has_fields(type))
            name_references(import, dump, (uint32_t)(object - dump->objects.items));
    }
    VEC_FOR_EACH (reference, &dump->graph.references)
        if (reference->field != NO_ID)
            reference->field = dump->field_rows.items[reference->field];
    if (lacks_types)
        java_dump_count_malformed(import, dump);
}

/* A class of that name from the same file as the row. */
static uint64_t class_key(struct bytes name, const struct heap_graph_class_row *row)
{
    return hash_bytes(name, row->location);
}

static const struct heap_graph_class_row *class_of(const struct database *db,
                                                   const struct java_dump *dump, uint32_t object)
{
    uint32_t row = object == NO_ID ? NO_ID : dump->graph.objects.items[object].class_row;
    return row == NO_ID ? NULL : heap_graph_class_row_at(db, row);
}

/* Dumps of every version have the link as a field of the class's own object. */
void java_dump_note_superclasses(struct import *import, const struct java_dump *dump)
{
    struct database *db = import->db;
    struct classes *classes = classes_of(import);
    VEC_FOR_EACH (type, &dump->types) {
        const struct heap_graph_class_row *row = heap_graph_class_row_at(db, type->class_row);
        *map_slot(&classes->newest, class_key(text_of(db, row->name), row)) = type->class_row;
    }
    const string_id link = intern(db, BYTES("java.lang.Class.superClass"));
    for (uint32_t object = 0; object < dump->objects.count; object++) {
        const struct heap_graph_class_row *super =
            class_of(db, dump, heap_graph_follow(db, &dump->graph, object, link));
        if (!super)
            continue;
        const struct heap_graph_class_row *own = class_of(db, dump, object);
        struct bytes name = java_described_type(text_of(db, own->name));
        const uint64_t *super_row =
            map_find(&classes->newest, class_key(java_base_class(text_of(db, super->name)), super));
        if (!name.data || bytes_end_with(name, BYTES("[]")) || !super_row)
            continue;
        struct superclass *known =
            map_object(&classes->superclasses, class_key(name, own), sizeof *known);
        *known = (struct superclass){(int64_t)*super_row, heap_graph_class_row_count(db)};
    }
}

void java_dumps_link_superclasses(struct import *import)
{
    struct database *db = import->db;
    for (int64_t id = 0; id < heap_graph_class_row_count(db); id++) {
        struct heap_graph_class_row *row = heap_graph_class_row_at(db, id);
        const struct superclass *known = map_find_object(&classes_of(import)->superclasses,
                                                         class_key(text_of(db, row->name), row));
        if (known && id < known->class_count)
            row->superclass_id = known->class_row;
    }
}
