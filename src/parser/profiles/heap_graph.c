#include "parser/profiles/heap_graph.h"

#include "generated/wire/packet.h"
#include "generated/wire/profiles.h"
#include "model/threads.h"
#include "parser/profiles/families.h"
#include "parser/proto/field_values.h"
#include "parser/stacks/deobfuscation.h"
#include "wire/descriptor.h"

struct numbers {
    uint64_t *items;
    size_t count, capacity;
};

struct heap_graphs {
    struct map open;                                   /* By sequence. */
    struct numbers field_ids, owned_ids, internal_ids; /* Of the message being read. */
};

IMPORT_STATE(heap_graphs_of, struct heap_graphs)

/* One packet while it is read. */
struct reading {
    struct import *import;
    struct java_dump *dump;
    uint32_t upid;
    int64_t ts;
};

uint32_t java_dump_object(struct java_dump *dump, uint64_t id)
{
    uint64_t *known = map_slot(&dump->object_indexes, id);
    if (!*known) {
        VEC_PUSH(&dump->graph.objects, (struct heap_object){.class_row = NO_ID});
        VEC_PUSH(&dump->objects,
                 (struct dumped_object){.self_size = -1, .type = NO_ID, .data_row = NO_ID});
        *known = heap_graph_index(dump->objects.count);
    }
    return (uint32_t)*known - 1;
}

static uint32_t add_field(struct java_dump *dump)
{
    VEC_PUSH(&dump->field_rows, NO_ID);
    return heap_graph_index(dump->field_rows.count) - 1;
}

uint32_t java_dump_field(struct java_dump *dump, uint64_t id)
{
    uint64_t *known = map_slot(&dump->field_indexes, id);
    if (!*known)
        *known = add_field(dump) + 1;
    return (uint32_t)*known - 1;
}

static uint32_t type_index(struct database *db, struct java_dump *dump, uint64_t id)
{
    uint64_t *known = map_slot(&dump->type_indexes, id);
    if (!*known) {
        VEC_PUSH(&dump->types,
                 (struct heap_type){heap_graph_index(heap_graph_class_row_count(db))});
        heap_graph_class_row_add(db);
        *known = heap_graph_index(dump->types.count);
    }
    return (uint32_t)*known - 1;
}

static void count_malformed(struct import *import, uint32_t upid)
{
    ++*stats_at(import->stats, STAT_heap_graph_malformed_packet, upid);
}

void java_dump_count_malformed(struct import *import, const struct java_dump *dump)
{
    count_malformed(import, dump->graph.upid);
}

/* False if a packed run is cut off. */
static bool read_numbers(struct numbers *numbers, struct bytes message, uint32_t field)
{
    numbers->count = 0;
    struct repeated values = repeated_in(message, field);
    for (uint64_t value; repeated_next_number(&values, &value);)
        VEC_PUSH(numbers, value);
    return !values.malformed;
}

/* False if the sequence has moved on to another dump without finishing this one. */
static bool belongs_to_graph(const struct reading *reading)
{
    struct java_dump *dump = reading->dump;
    if ((dump->graph.upid && dump->graph.upid != reading->upid) ||
        (dump->graph.ts && dump->graph.ts != reading->ts)) {
        import_count(reading->import, STAT_heap_graph_non_finalized_graph);
        return false;
    }
    dump->graph.upid = reading->upid;
    dump->graph.ts = reading->ts;
    return true;
}

/* The text is "TYPE NAME", or in older dumps only the name. */
static uint32_t describe_field(struct import *import, struct bytes text)
{
    struct database *db = import->db;
    struct bytes name = text;
    struct bytes type = bytes_find(text, BYTES(" ")) < 0 ? NO_BYTES : bytes_split(&name, ' ');
    const string_id name_id = intern(db, name);
    const uint32_t row = heap_field_row_of(import, name_id, intern(db, type));
    heap_field_row_at(db, row)->deobfuscated_name = deobfuscate_field(import, name);
    return row;
}

static void add_references(const struct reading *reading, uint32_t owner, uint64_t id_base)
{
    struct java_dump *dump = reading->dump;
    const struct heap_graphs *read = heap_graphs_of(reading->import);
    const uint32_t first = heap_graph_index(dump->graph.references.count);
    struct heap_reference reference;
    for (size_t i = 0; i < read->owned_ids.count; i++) {
        uint64_t id = read->owned_ids.items[i];
        reference.owned = id ? java_dump_object(dump, id + id_base) : NO_ID;
        reference.field =
            read->field_ids.count ? java_dump_field(dump, read->field_ids.items[i]) : NO_ID;
        VEC_PUSH(&dump->graph.references, reference);
    }
    if (read->internal_ids.count && dump->internal_field == NO_ID) {
        dump->internal_field = add_field(dump);
        *VEC_LAST(&dump->field_rows) =
            describe_field(reading->import, BYTES("runtimeInternalObjects"));
    }
    reference.field = dump->internal_field;
    VEC_FOR_EACH (id, &read->internal_ids) {
        reference.owned = java_dump_object(dump, *id);
        VEC_PUSH(&dump->graph.references, reference);
    }
    const uint32_t count = heap_graph_index(dump->graph.references.count) - first;
    if (!count)
        return;
    VEC_PUSH(&dump->sets, (struct reference_set){owner, count});
    dump->graph.objects.items[owner].first_reference = first;
    dump->graph.objects.items[owner].reference_count = count;
    dump->objects.items[owner].takes_fields_from_type =
        read->owned_ids.count && !read->field_ids.count;
}

/* The only primitive fields that a dump has are those that identify a bitmap. */
static void add_primitives(struct import *import, struct dumped_object *object,
                           const struct field_set *fields)
{
    static const struct {
        uint32_t field;
        bool is_long;
        const char *name;
    } primitives[] = {
        {HeapGraphObject_bitmap_id_field, true, "android.graphics.Bitmap.mId"},
        {HeapGraphObject_bitmap_source_id_field, true, "android.graphics.Bitmap.mSourceId"},
        {HeapGraphObject_bitmap_width_field, false, "android.graphics.Bitmap.mWidth"},
        {HeapGraphObject_bitmap_height_field, false, "android.graphics.Bitmap.mHeight"},
    };
    struct database *db = import->db;
    const int64_t set = heap_primitive_row_count(db);
    for (size_t i = 0; i < COUNT_OF(primitives); i++) {
        if (!fields_have(fields, primitives[i].field))
            continue;
        struct heap_primitive_row *row = heap_primitive_row_add(db);
        row->field_set_id = set;
        const string_id name = intern_c(db, primitives[i].name);
        row->field_id =
            heap_field_row_of(import, name, intern_c(db, primitives[i].is_long ? "long" : "int"));
        if (primitives[i].is_long)
            row->long_value = (int64_t)fields_number(fields, primitives[i].field);
        else
            row->int_value = fields_uint32_cell(fields, primitives[i].field);
    }
    if (heap_primitive_row_count(db) > set) {
        object->data_row = (uint32_t)heap_object_data_row_count(db);
        heap_object_data_row_add(db)->field_set_id = set;
    }
}

static void add_object(const struct reading *reading, const struct field_set *fields)
{
    struct java_dump *dump = reading->dump;
    struct database *db = reading->import->db;
    uint64_t step = fields_number(fields, HeapGraphObject_id_delta);
    dump->last_object_id =
        step ? dump->last_object_id + step : fields_number(fields, HeapGraphObject_id);
    if (fields_have(fields, HeapGraphObject_heap_type_delta))
        dump->last_heap_type =
            (uint8_t)MIN(fields_number(fields, HeapGraphObject_heap_type_delta), UINT8_MAX);

    uint32_t index = java_dump_object(dump, dump->last_object_id);
    struct dumped_object *object = &dump->objects.items[index];
    object->self_size = (int64_t)fields_number(fields, HeapGraphObject_self_size);
    object->type = type_index(db, dump, fields_number(fields, HeapGraphObject_type_id));
    object->heap_type = dump->last_heap_type;
    dump->graph.objects.items[index].class_row = dump->types.items[object->type].class_row;
    add_primitives(reading->import, object, fields);
    /* The lowest bit of a registry's size only says whether the memory is from malloc. */
    if (fields_have(fields, HeapGraphObject_native_allocation_registry_size_field))
        *map_slot(&dump->graph.registry_sizes, index) =
            fields_number(fields, HeapGraphObject_native_allocation_registry_size_field) &
            ~UINT64_C(1);
    /* Despite its name, the base is that of the objects' ids. */
    add_references(reading, index, fields_number(fields, HeapGraphObject_reference_field_id_base));
}

static void read_objects(const struct reading *reading, struct bytes packet)
{
    struct heap_graphs *read = heap_graphs_of(reading->import);
    FOR_EACH_MESSAGE (message, packet, HeapGraph_objects) {
        struct field_set fields;
        if (!fields_read(&fields, message) ||
            !read_numbers(&read->field_ids, message, HeapGraphObject_reference_field_id) ||
            !read_numbers(&read->owned_ids, message, HeapGraphObject_reference_object_id) ||
            !read_numbers(&read->internal_ids, message,
                          HeapGraphObject_runtime_internal_object_id)) {
            /* The ids of later objects may count from this one's. */
            count_malformed(reading->import, reading->upid);
            return;
        }
        if (read->field_ids.count && read->field_ids.count != read->owned_ids.count)
            count_malformed(reading->import, reading->upid);
        else if (belongs_to_graph(reading))
            add_object(reading, &fields);
    }
}

static void read_descriptions(const struct reading *reading, struct bytes packet)
{
    struct import *import = reading->import;
    struct java_dump *dump = reading->dump;
    FOR_EACH_MESSAGE (message, packet, HeapGraph_types) {
        if (!read_numbers(&heap_graphs_of(import)->field_ids, message,
                          HeapGraphType_reference_field_id)) {
            count_malformed(import, reading->upid);
            continue;
        }
        uint32_t type = type_index(import->db, dump, proto_find(message, HeapGraphType_id).value);
        dump->types.items[type].message = message;
    }
    FOR_EACH_MESSAGE (message, packet, HeapGraph_field_names) {
        uint32_t field = java_dump_field(dump, proto_find(message, InternedString_iid).value);
        if (dump->field_rows.items[field] == NO_ID)
            dump->field_rows.items[field] =
                describe_field(import, proto_find(message, InternedString_str).bytes);
    }
    FOR_EACH_MESSAGE (message, packet, HeapGraph_location_names) {
        uint64_t *name = map_slot(&dump->locations, proto_find(message, InternedString_iid).value);
        if (!*name)
            *name = intern(import->db, proto_find(message, InternedString_str).bytes);
    }
}

static void read_roots(const struct reading *reading, struct bytes packet)
{
    struct numbers *ids = &heap_graphs_of(reading->import)->owned_ids;
    FOR_EACH_MESSAGE (message, packet, HeapGraph_roots) {
        if (!read_numbers(ids, message, HeapGraphRoot_object_ids)) {
            count_malformed(reading->import, reading->upid);
            return;
        }
        uint64_t type = proto_find(message, HeapGraphRoot_root_type).value;
        if (type > HeapGraphRoot_ROOT_JNI_MONITOR)
            type = HeapGraphRoot_ROOT_UNKNOWN;
        if (belongs_to_graph(reading))
            VEC_FOR_EACH (id, ids)
                VEC_PUSH(&reading->dump->roots,
                         (struct heap_root){*id, (enum heap_root_type)(HEAP_ROOT_UNKNOWN + type)});
    }
}

static void mark_roots(struct java_dump *dump)
{
    VEC_FOR_EACH (root, &dump->roots) {
        const uint64_t *known = map_find(&dump->object_indexes, root->object_id);
        if (known)
            heap_graph_mark_root(&dump->graph, (uint32_t)*known - 1, root->type);
    }
    /* The collector never frees what came from the zygote or the boot image. */
    for (uint32_t i = 0; i < dump->objects.count; i++) {
        uint8_t heap = dump->objects.items[i].heap_type;
        if (heap == HeapGraphObject_HEAP_TYPE_ZYGOTE ||
            heap == HeapGraphObject_HEAP_TYPE_BOOT_IMAGE)
            heap_graph_mark_root(&dump->graph, i, HEAP_ROOT_VM_INTERNAL);
    }
}

static string_id heap_name(struct database *db, uint8_t heap_type)
{
    if (!heap_type)
        return NULL_STRING;
    return intern(db, descriptor_enum_name(builtin_type(ENUM_HeapGraphObject_HeapType), heap_type));
}

static void put_rows(struct import *import, struct java_dump *dump)
{
    struct database *db = import->db;
    struct heap_graph *graph = &dump->graph;
    const int64_t graph_row = heap_graph_row_of(import, graph->upid, graph->ts);
    if (dump->heap_size != NULL_CELL)
        heap_graph_row_at(db, graph_row)->heap_size = dump->heap_size;
    for (uint32_t i = 0; i < dump->objects.count; i++) {
        const struct dumped_object *object = &dump->objects.items[i];
        const struct heap_object_details details = {
            object->self_size, heap_name(db, object->heap_type), object->data_row};
        heap_graph_put_object(db, graph, i, details);
    }
    uint32_t first = 0;
    VEC_FOR_EACH (set, &dump->sets) {
        for (uint32_t i = 0; i < set->count; i++) {
            const struct heap_reference reference = graph->references.items[first + i];
            const int64_t type_name = reference.field == NO_ID
                                          ? NULL_STRING
                                          : heap_field_row_at(db, reference.field)->type_name;
            heap_graph_put_reference(db, graph, set->owner, first, reference, (string_id)type_name);
        }
        first += set->count;
    }
}

static void finish_graph(struct import *import, struct java_dump *dump)
{
    java_dump_apply_types(import, dump);
    java_dump_note_superclasses(import, dump);
    mark_roots(dump);
    heap_graph_walk(import, &dump->graph);
    put_rows(import, dump);

    heap_graph_free(&dump->graph);
    VEC_FREE(&dump->objects);
    VEC_FREE(&dump->sets);
    VEC_FREE(&dump->types);
    VEC_FREE(&dump->field_rows);
    VEC_FREE(&dump->declared_fields);
    VEC_FREE(&dump->roots);
    struct map *const maps[] = {&dump->object_indexes, &dump->type_indexes, &dump->field_indexes,
                                &dump->locations};
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        map_free(maps[i]);
    pool_release(dump, sizeof *dump);
}

/* A dump that was cut off is still worth having. */
static void finish_open_graphs(struct import *import)
{
    const struct map *open = &heap_graphs_of(import)->open;
    stats_add(import->stats, STAT_heap_graph_non_finalized_graph, open->count > 0);
    MAP_FOR_EACH (entry, open)
        finish_graph(import, map_find_object(open, entry->key));
    java_dumps_link_superclasses(import);
}

void heap_graph_apply(struct import *import, const struct packet *packet)
{
    import_on(import, HOOK_MERGED, finish_open_graphs);
    struct map *open = &heap_graphs_of(import)->open;
    const uint32_t sequence = packet->state->sequence->id;
    struct java_dump *dump = map_find_object(open, sequence);
    if (!dump) {
        dump = map_object(open, sequence, sizeof *dump);
        dump->heap_size = NULL_CELL;
        dump->internal_field = NO_ID;
    }
    struct field_set fields;
    if (!fields_read(&fields, packet->payload))
        packet_count_malformed(import);
    const struct reading reading = {
        import, dump, process_get(import, (uint32_t)fields_number(&fields, HeapGraph_pid)),
        packet->ts};

    if (fields_number(&fields, HeapGraph_index) != dump->next_packet_index)
        ++*stats_at(import->stats, STAT_heap_graph_missing_packet, dump->graph.upid);
    dump->next_packet_index = fields_number(&fields, HeapGraph_index) + 1;
    if (fields_have(&fields, HeapGraph_heap_bytes_allocated))
        dump->heap_size = (int64_t)fields_number(&fields, HeapGraph_heap_bytes_allocated);
    read_objects(&reading, packet->payload);
    read_descriptions(&reading, packet->payload);
    read_roots(&reading, packet->payload);
    if (!fields_number(&fields, HeapGraph_continued)) {
        finish_graph(import, dump);
        map_remove(open, sequence);
    }
}
