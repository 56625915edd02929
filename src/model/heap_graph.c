/* The rows of heap graphs. */
#include "model/heap_graph.h"

#include "generated/wire/profiles.h"
#include "model/bounds.h"
#include "wire/descriptor.h"

struct known_rows {
    struct map graphs; /* Ids + 1, by process and time. */
    struct map fields; /* Ids + 1, by name and type. */
};

DATABASE_STATE(known_rows_of, struct known_rows)

int64_t heap_graph_row_of(struct import *import, uint32_t upid, int64_t ts)
{
    uint64_t *known = map_slot(&known_rows_of(import)->graphs, key_mix(upid, ts));
    if (!*known) {
        struct heap_graph_row *row = heap_graph_row_add(import->db);
        row->ts = ts;
        row->upid = upid;
        *known = heap_graph_row_count(import->db);
        bounds_cover(import, ts);
    }
    return (int64_t)*known - 1;
}

uint32_t heap_field_row_of(struct import *import, string_id name, string_id type_name)
{
    uint64_t *known = map_slot(&known_rows_of(import)->fields, (uint64_t)name << 32 | type_name);
    if (!*known) {
        heap_field_row_put(import->db, (struct heap_field_row){name, type_name});
        *known = heap_graph_index(heap_field_row_count(import->db));
    }
    return (uint32_t)*known - 1;
}

static string_id root_name(struct database *db, struct heap_graph *graph, enum heap_root_type type)
{
    if (type != HEAP_NOT_A_ROOT && !graph->root_names[type]) {
        const struct bytes name = descriptor_enum_name(builtin_type(ENUM_HeapGraphRoot_Type),
                                                       (int32_t)type - HEAP_ROOT_UNKNOWN);
        graph->root_names[type] =
            intern(db, bytes_after(name, graph->has_short_root_names ? strlen("ROOT_") : 0));
    }
    return graph->root_names[type];
}

void heap_graph_put_object(struct database *db, struct heap_graph *graph, uint32_t index,
                           struct heap_object_details details)
{
    const struct heap_object *object = &graph->objects.items[index];
    const uint64_t *native_size = map_find(&graph->native_sizes, index);
    const int64_t set = graph->first_reference_row + object->first_reference;
    const struct heap_object_row row = {
        .upid = graph->upid,
        .graph_sample_ts = graph->ts,
        .self_size = details.self_size,
        .native_size = native_size ? (int64_t)*native_size : 0,
        /* Queries join on the type, so as in Perfetto an undescribed object gets the first. */
        .type_id = object->class_row == NO_ID ? 0 : object->class_row,
        .root_distance = graph->distances[index],
        .reference_set_id = object->reference_count ? set : NULL_CELL,
        .heap_type = details.heap_type,
        .root_type = root_name(db, graph, object->root_type),
        .object_data_id = id_to_cell(details.data_row),
    };
    heap_object_row_put(db, row);
}

/* The view takes a negative field for an element. */
static int64_t field_cell(uint32_t field)
{
    if (field == NO_ID || field < HEAP_FIRST_ELEMENT)
        return id_to_cell(field);
    return -1 - (int64_t)(field - HEAP_FIRST_ELEMENT);
}

void heap_graph_put_reference(struct database *db, const struct heap_graph *graph, uint32_t owner,
                              uint32_t set, struct heap_reference reference, string_id type_name)
{
    const struct heap_reference_row row = {
        .reference_set_id = graph->first_reference_row + set,
        .owner_id = graph->first_object_row + owner,
        .owned_id =
            reference.owned == NO_ID ? NULL_CELL : graph->first_object_row + reference.owned,
        .field_id = field_cell(reference.field),
        .type_name_id = type_name,
    };
    heap_reference_row_put(db, row);
}

void heap_graph_free(struct heap_graph *graph)
{
    pool_release(graph->distances, graph->objects.count * sizeof *graph->distances);
    VEC_FREE(&graph->objects);
    VEC_FREE(&graph->references);
    map_free(&graph->registry_sizes);
    map_free(&graph->native_sizes);
}
