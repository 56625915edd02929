/* Writes a finished heap graph into its tables. */
#include "generated/tables/heap_graph.h"
#include "generated/wire/profiles.h"
#include "model/bounds.h"
#include "parser/profiles/heap_graph.h"
#include "wire/descriptor.h"

IMPORT_STATE(graph_rows_of, struct map) /* By process and time. */

static string_id enum_name(struct database *db, uint32_t type, int32_t value)
{
    return intern(db, descriptor_enum_name(builtin_type(type), value));
}

int64_t heap_graph_row_of(struct import *import, uint32_t upid, int64_t ts)
{
    uint64_t *known = map_slot(graph_rows_of(import), key_mix(upid, ts));
    if (!*known) {
        struct heap_graph_row *row = heap_graph_row_add(import->db);
        row->ts = ts;
        row->upid = upid;
        *known = heap_graph_row_count(import->db);
        bounds_cover(import, ts);
    }
    return (int64_t)*known - 1;
}

void heap_graph_write(struct import *import, const struct heap_graph *graph)
{
    struct database *db = import->db;
    const int64_t first_object = heap_object_row_count(db);
    const int64_t first_reference = heap_reference_row_count(db);
    const int64_t graph_row = heap_graph_row_of(import, graph->upid, graph->ts);
    if (graph->heap_size != NULL_CELL)
        heap_graph_row_at(db, graph_row)->heap_size = graph->heap_size;
    VEC_FOR_EACH (object, &graph->objects) {
        struct heap_object_row *row = heap_object_row_add(db);
        row->upid = graph->upid;
        row->graph_sample_ts = graph->ts;
        row->self_size = object->self_size;
        row->native_size = object->native_size;
        /* Queries join on the type, so as in Perfetto an undescribed object gets the first. */
        row->type_id = object->type == NO_ID ? 0 : graph->types.items[object->type].class_row;
        row->root_distance = object->root_distance;
        row->object_data_id = id_to_cell(object->data_row);
        if (object->reference_count)
            row->reference_set_id = first_reference + object->first_reference;
        if (object->heap_type)
            row->heap_type = enum_name(db, ENUM_HeapGraphObject_HeapType, object->heap_type);
        if (object->root_type)
            row->root_type = enum_name(db, ENUM_HeapGraphRoot_Type, object->root_type - 1);
    }
    VEC_FOR_EACH (reference, &graph->references) {
        struct heap_reference_row *row = heap_reference_row_add(db);
        row->reference_set_id = first_reference + reference->set;
        row->owner_id = first_object + reference->owner;
        if (reference->owned != NO_ID)
            row->owned_id = first_object + reference->owned;
        if (reference->field != NO_ID)
            row->field_id = id_to_cell(graph->fields.items[reference->field].row);
    }
}
