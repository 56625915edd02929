/* A heap graph's classes, and what they tell about its objects' sizes and fields. */
#include "base/hash.h"
#include "generated/tables/heap_graph.h"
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

static string_id location_of(struct import *import, const struct heap_graph *graph,
                             const struct flat_message *type)
{
    if (!flat_has(type, HeapGraphType_location_id))
        return NULL_STRING;
    const uint64_t *name = map_find(&graph->locations, type->of[HeapGraphType_location_id].value);
    if (!name)
        ++*stats_at(import->stats, STAT_heap_graph_invalid_string_id, graph->upid);
    return name ? (string_id)*name : NULL_STRING;
}

static void fill_class(struct import *import, struct heap_graph *graph,
                       const struct heap_type *type, const struct flat_message *fields)
{
    struct database *db = import->db;
    struct heap_graph_class_row *row = heap_graph_class_row_at(db, type->class_row);
    struct bytes name = fields->of[HeapGraphType_class_name].bytes;
    row->name = intern(db, name);
    row->location = location_of(import, graph, fields);
    row->kind = intern(
        db, descriptor_enum_name(builtin_type(ENUM_HeapGraphType_Kind), (int32_t)type->kind));
    /* The graph's objects are the next to be written. */
    uint64_t loader = fields->of[HeapGraphType_classloader_id].value;
    if (loader)
        row->classloader_id = heap_object_row_count(db) + heap_graph_object(graph, loader);

    bool malformed;
    struct bytes package = package_of_location(text_of(db, row->location), &malformed);
    stats_add(import->stats, STAT_deobfuscate_location_parse_error, malformed);
    row->deobfuscated_name = deobfuscate_type(
        import, package.data ? package : package_of_process(import, graph->upid), name);
}

static void read_type(struct import *import, struct heap_graph *graph, struct heap_type *type)
{
    const struct flat_message fields = flat_message_of(type->message);
    uint64_t kind = fields.of[HeapGraphType_kind].value;
    type->kind = kind <= HeapGraphType_KIND_PHANTOM_REFERENCE ? (uint32_t)kind : 0;
    type->object_size = (int64_t)fields.of[HeapGraphType_object_size].value;

    uint64_t superclass_id = fields.of[HeapGraphType_superclass_id].value;
    const uint64_t *superclass = map_find(&graph->type_indexes, superclass_id);
    type->superclass = superclass_id && superclass ? (uint32_t)*superclass - 1 : NO_ID;
    type->first_field = (uint32_t)graph->declared_fields.count;
    FOR_EACH_NUMBER (id, type->message, HeapGraphType_reference_field_id)
        VEC_PUSH(&graph->declared_fields, heap_graph_field(graph, id));
    type->field_count = (uint32_t)graph->declared_fields.count - type->first_field;
    type->declaring = type->field_count ? (uint32_t)(type - graph->types.items) : NOT_SEARCHED;
    if (type->message.data)
        fill_class(import, graph, type, &fields);
}

/* The type itself or its nearest superclass that declares a field, or NO_ID. The answer is kept for
 * every type passed, so that a long or circular chain of classes is walked once. */
static uint32_t declaring_type(struct heap_graph *graph, uint32_t start)
{
    struct heap_type *types = graph->types.items;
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
static void name_references(struct import *import, struct heap_graph *graph,
                            const struct heap_object *object)
{
    struct heap_reference *reference = &graph->references.items[object->first_reference];
    const struct heap_reference *end = reference + object->reference_count;
    for (uint32_t at = object->type; reference < end; at = graph->types.items[at].superclass) {
        at = declaring_type(graph, at);
        if (at == NO_ID) {
            heap_graph_count_malformed(import, graph);
            return;
        }
        const struct heap_type *type = &graph->types.items[at];
        for (uint32_t i = 0; i < type->field_count && reference < end; i++, reference++) {
            uint32_t field = graph->declared_fields.items[type->first_field + i];
            if (graph->fields.items[field].row == NO_ID)
                heap_graph_count_malformed(import, graph);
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

void heap_graph_apply_types(struct import *import, struct heap_graph *graph)
{
    VEC_FOR_EACH (type, &graph->types)
        read_type(import, graph, type);
    bool lacks_types = false;
    VEC_FOR_EACH (object, &graph->objects) {
        if (object->self_size != 0 && !object->takes_fields_from_type)
            continue;
        const struct heap_type *type = &graph->types.items[object->type];
        lacks_types |= !type->message.data;
        if (object->self_size == 0)
            object->self_size = type->object_size;
        if (object->takes_fields_from_type && type->message.data && has_fields(type))
            name_references(import, graph, object);
    }
    if (lacks_types)
        heap_graph_count_malformed(import, graph);
}

/* A class of that name from the same file as the row. */
static uint64_t class_key(struct bytes name, const struct heap_graph_class_row *row)
{
    return hash_bytes(name, row->location);
}

static const struct heap_graph_class_row *class_of(const struct database *db,
                                                   const struct heap_graph *graph, uint32_t object)
{
    uint32_t type = object == NO_ID ? NO_ID : graph->objects.items[object].type;
    return type == NO_ID ? NULL : heap_graph_class_row_at(db, graph->types.items[type].class_row);
}

/* Dumps of every version have the link as a field of the class's own object. */
void heap_graph_note_superclasses(struct import *import, const struct heap_graph *graph)
{
    struct database *db = import->db;
    struct classes *classes = classes_of(import);
    VEC_FOR_EACH (type, &graph->types) {
        const struct heap_graph_class_row *row = heap_graph_class_row_at(db, type->class_row);
        *map_slot(&classes->newest, class_key(text_of(db, row->name), row)) = type->class_row;
    }
    const string_id link = intern(db, BYTES("java.lang.Class.superClass"));
    for (uint32_t object = 0; object < graph->objects.count; object++) {
        const struct heap_graph_class_row *super =
            class_of(db, graph, heap_graph_follow(graph, object, link));
        if (!super)
            continue;
        const struct heap_graph_class_row *own = class_of(db, graph, object);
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

void heap_graph_link_superclasses(struct import *import)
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
