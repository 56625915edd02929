#include "parser/profiles/heap_graph.h"

#include "base/hash.h"
#include "generated/tables/heap_graph.h"
#include "generated/wire/packet.h"
#include "generated/wire/profiles.h"
#include "model/threads.h"
#include "parser/profiles/families.h"
#include "parser/proto/field_values.h"
#include "parser/stacks/deobfuscation.h"

struct numbers {
    uint64_t *items;
    size_t count, capacity;
};

struct heap_graphs {
    struct map open;                                   /* By sequence. */
    struct map field_rows;                             /* Ids + 1, by name and type. */
    struct numbers field_ids, owned_ids, internal_ids; /* Of the message being read. */
};

IMPORT_STATE(heap_graphs_of, struct heap_graphs)

/* One packet while it is read. */
struct reading {
    struct import *import;
    struct heap_graph *graph;
    uint32_t upid;
    int64_t ts;
};

/* Indexes have 32 bits, and distances 31. */
static uint32_t checked_index(size_t count)
{
    if (count >= INT32_MAX)
        fatal("a Java heap graph has more than %d objects or references", INT32_MAX);
    return (uint32_t)count;
}

uint32_t heap_graph_object(struct heap_graph *graph, uint64_t id)
{
    uint64_t *known = map_slot(&graph->object_indexes, id);
    if (!*known) {
        VEC_PUSH(&graph->objects,
                 (struct heap_object){
                     .self_size = -1, .type = NO_ID, .data_row = NO_ID, .root_distance = -1});
        *known = checked_index(graph->objects.count);
    }
    return (uint32_t)*known - 1;
}

static uint32_t add_field(struct heap_graph *graph)
{
    VEC_PUSH(&graph->fields, (struct heap_field){.row = NO_ID});
    return checked_index(graph->fields.count) - 1;
}

uint32_t heap_graph_field(struct heap_graph *graph, uint64_t id)
{
    uint64_t *known = map_slot(&graph->field_indexes, id);
    if (!*known)
        *known = add_field(graph) + 1;
    return (uint32_t)*known - 1;
}

static uint32_t type_index(struct database *db, struct heap_graph *graph, uint64_t id)
{
    uint64_t *known = map_slot(&graph->type_indexes, id);
    if (!*known) {
        VEC_PUSH(&graph->types, (struct heap_type){.class_row = heap_graph_class_row_count(db)});
        heap_graph_class_row_add(db);
        *known = checked_index(graph->types.count);
    }
    return (uint32_t)*known - 1;
}

static void count_malformed(struct import *import, uint32_t upid)
{
    ++*stats_at(import->stats, STAT_heap_graph_malformed_packet, upid);
}

void heap_graph_count_malformed(struct import *import, const struct heap_graph *graph)
{
    count_malformed(import, graph->upid);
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
    struct heap_graph *graph = reading->graph;
    if ((graph->upid && graph->upid != reading->upid) || (graph->ts && graph->ts != reading->ts)) {
        import_count(reading->import, STAT_heap_graph_non_finalized_graph);
        return false;
    }
    graph->upid = reading->upid;
    graph->ts = reading->ts;
    return true;
}

/* The text is "TYPE NAME", or in older dumps only the name. */
static struct heap_field describe_field(struct import *import, struct bytes text)
{
    struct database *db = import->db;
    uint64_t *known = map_slot(&heap_graphs_of(import)->field_rows, hash_bytes(text, 0));
    if (!*known) {
        struct bytes name = text;
        struct bytes type = bytes_find(text, BYTES(" ")) < 0 ? NO_BYTES : bytes_split(&name, ' ');
        struct heap_field_row *row = heap_field_row_add(db);
        row->name = intern(db, name);
        row->type_name = intern(db, type);
        row->deobfuscated_name = deobfuscate_field(import, name);
        *known = heap_field_row_count(db);
    }
    uint32_t row = (uint32_t)*known - 1;
    return (struct heap_field){(string_id)heap_field_row_at(db, row)->name, row};
}

static void add_references(const struct reading *reading, uint32_t owner, uint64_t id_base)
{
    struct heap_graph *graph = reading->graph;
    const struct heap_graphs *read = heap_graphs_of(reading->import);
    struct heap_reference reference = {checked_index(graph->references.count), owner};
    for (size_t i = 0; i < read->owned_ids.count; i++) {
        uint64_t id = read->owned_ids.items[i];
        reference.owned = id ? heap_graph_object(graph, id + id_base) : NO_ID;
        reference.field =
            read->field_ids.count ? heap_graph_field(graph, read->field_ids.items[i]) : NO_ID;
        VEC_PUSH(&graph->references, reference);
    }
    if (read->internal_ids.count && graph->internal_field == NO_ID) {
        graph->internal_field = add_field(graph);
        *VEC_LAST(&graph->fields) =
            describe_field(reading->import, BYTES("runtimeInternalObjects"));
    }
    reference.field = graph->internal_field;
    VEC_FOR_EACH (id, &read->internal_ids) {
        reference.owned = heap_graph_object(graph, *id);
        VEC_PUSH(&graph->references, reference);
    }
    if (graph->references.count == reference.set)
        return;
    struct heap_object *object = &graph->objects.items[owner];
    object->first_reference = reference.set;
    object->reference_count = checked_index(graph->references.count) - reference.set;
    object->takes_fields_from_type = read->owned_ids.count && !read->field_ids.count;
}

/* The only primitive fields that a dump has are those that identify a bitmap. */
static void add_primitives(struct database *db, struct heap_object *object,
                           const struct flat_message *fields)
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
    const int64_t set = heap_graph_primitive_row_count(db);
    for (size_t i = 0; i < COUNT_OF(primitives); i++) {
        if (!flat_has(fields, primitives[i].field))
            continue;
        struct heap_graph_primitive_row *row = heap_graph_primitive_row_add(db);
        row->field_set_id = set;
        row->field_name = intern_c(db, primitives[i].name);
        row->field_type = intern_c(db, primitives[i].is_long ? "long" : "int");
        if (primitives[i].is_long)
            row->long_value = (int64_t)fields->of[primitives[i].field].value;
        else
            row->int_value = flat_uint32_cell(fields, primitives[i].field);
    }
    if (heap_graph_primitive_row_count(db) > set) {
        object->data_row = (uint32_t)heap_graph_object_data_row_count(db);
        heap_graph_object_data_row_add(db)->field_set_id = set;
    }
}

static void add_object(const struct reading *reading, const struct flat_message *fields)
{
    struct heap_graph *graph = reading->graph;
    struct database *db = reading->import->db;
    const struct field *of = fields->of;
    uint64_t step = of[HeapGraphObject_id_delta].value;
    graph->last_object_id = step ? graph->last_object_id + step : of[HeapGraphObject_id].value;
    if (flat_has(fields, HeapGraphObject_heap_type_delta))
        graph->last_heap_type = (uint8_t)MIN(of[HeapGraphObject_heap_type_delta].value, UINT8_MAX);

    uint32_t index = heap_graph_object(graph, graph->last_object_id);
    struct heap_object *object = &graph->objects.items[index];
    object->self_size = (int64_t)of[HeapGraphObject_self_size].value;
    object->type = type_index(db, graph, of[HeapGraphObject_type_id].value);
    object->heap_type = graph->last_heap_type;
    add_primitives(db, object, fields);
    if (flat_has(fields, HeapGraphObject_native_allocation_registry_size_field))
        *map_slot(&graph->registry_sizes, index) =
            of[HeapGraphObject_native_allocation_registry_size_field].value;
    /* Despite its name, the base is that of the objects' ids. */
    add_references(reading, index, of[HeapGraphObject_reference_field_id_base].value);
}

static void read_objects(const struct reading *reading, struct bytes packet)
{
    struct heap_graphs *read = heap_graphs_of(reading->import);
    FOR_EACH_MESSAGE (message, packet, HeapGraph_objects) {
        struct flat_message fields;
        if (!flat_read(&fields, message) ||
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
    struct heap_graph *graph = reading->graph;
    FOR_EACH_MESSAGE (message, packet, HeapGraph_types) {
        if (!read_numbers(&heap_graphs_of(import)->field_ids, message,
                          HeapGraphType_reference_field_id)) {
            count_malformed(import, reading->upid);
            continue;
        }
        uint32_t type = type_index(import->db, graph, proto_find(message, HeapGraphType_id).value);
        graph->types.items[type].message = message;
    }
    FOR_EACH_MESSAGE (message, packet, HeapGraph_field_names) {
        uint32_t field = heap_graph_field(graph, proto_find(message, InternedString_iid).value);
        if (graph->fields.items[field].row == NO_ID)
            graph->fields.items[field] =
                describe_field(import, proto_find(message, InternedString_str).bytes);
    }
    FOR_EACH_MESSAGE (message, packet, HeapGraph_location_names) {
        uint64_t *name = map_slot(&graph->locations, proto_find(message, InternedString_iid).value);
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
                VEC_PUSH(&reading->graph->roots, (struct heap_root){*id, (uint8_t)type});
    }
}

static void finish_graph(struct import *import, struct heap_graph *graph)
{
    heap_graph_apply_types(import, graph);
    heap_graph_note_superclasses(import, graph);
    heap_graph_measure_distances(import, graph);
    heap_graph_add_native_sizes(import, graph);
    heap_graph_write(import, graph);

    VEC_FREE(&graph->objects);
    VEC_FREE(&graph->references);
    VEC_FREE(&graph->types);
    VEC_FREE(&graph->fields);
    VEC_FREE(&graph->declared_fields);
    VEC_FREE(&graph->roots);
    struct map *const maps[] = {&graph->object_indexes, &graph->type_indexes, &graph->field_indexes,
                                &graph->locations, &graph->registry_sizes};
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        map_free(maps[i]);
    pool_release(graph, sizeof *graph);
}

/* A dump that was cut off is still worth having. */
static void finish_open_graphs(struct import *import)
{
    const struct map *open = &heap_graphs_of(import)->open;
    stats_add(import->stats, STAT_heap_graph_non_finalized_graph, open->count > 0);
    MAP_FOR_EACH (entry, open)
        finish_graph(import, map_find_object(open, entry->key));
    heap_graph_link_superclasses(import);
}

void heap_graph_apply(struct import *import, const struct packet *packet)
{
    import_on(import, HOOK_MERGED, finish_open_graphs);
    struct map *open = &heap_graphs_of(import)->open;
    const uint32_t sequence = packet->state->sequence->id;
    struct heap_graph *graph = map_find_object(open, sequence);
    if (!graph) {
        graph = map_object(open, sequence, sizeof *graph);
        graph->heap_size = NULL_CELL;
        graph->internal_field = NO_ID;
    }
    struct flat_message fields;
    if (!flat_read(&fields, packet->payload))
        packet_count_malformed(import);
    const struct reading reading = {
        import, graph, process_get(import, (uint32_t)fields.of[HeapGraph_pid].value), packet->ts};

    if (fields.of[HeapGraph_index].value != graph->next_packet_index)
        ++*stats_at(import->stats, STAT_heap_graph_missing_packet, graph->upid);
    graph->next_packet_index = fields.of[HeapGraph_index].value + 1;
    if (flat_has(&fields, HeapGraph_heap_bytes_allocated))
        graph->heap_size = (int64_t)fields.of[HeapGraph_heap_bytes_allocated].value;
    read_objects(&reading, packet->payload);
    read_descriptions(&reading, packet->payload);
    read_roots(&reading, packet->payload);
    if (!fields.of[HeapGraph_continued].value) {
        finish_graph(import, graph);
        map_remove(open, sequence);
    }
}
