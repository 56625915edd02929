/* Two passes over the objects of an HPROF dump: one for their references and, once the model has
 * walked those, one for their rows. */
#include "parser/hprof/values.h"

enum { REFERENCES_AHEAD = 16 };

static void link_elements(struct hprof *dump, const struct hprof_item *array)
{
    for (uint32_t i = 0; i < array->count; i++) {
        const uint64_t id = hprof_id(dump, array->values + i * dump->id_size);
        const uint32_t owned = id ? hprof_find_object(dump, id) : NO_ID;
        if (owned != NO_ID)
            VEC_PUSH(&dump->graph.references,
                     (struct heap_reference){owned, HEAP_FIRST_ELEMENT + i});
        else if (id)
            import_count(dump->import, STAT_tracemill_hprof_objects_missing);
    }
}

static void link_field(struct hprof *dump, const struct hprof_field *field, uint64_t id,
                       bool is_static)
{
    const uint32_t owned = hprof_find_object(dump, id);
    if (owned == NO_ID)
        import_count(dump->import, STAT_tracemill_hprof_objects_missing);
    /* Perfetto has a row for what an instance lacks, but not for what a class or an array does. */
    if (owned != NO_ID || !is_static)
        VEC_PUSH(&dump->graph.references, (struct heap_reference){owned, field->row});
}

static void link_fields(struct hprof *dump, uint32_t index, uint32_t class, const uint8_t *start)
{
    const bool is_static = *start == HPROF_CLASS;
    struct hprof_fields fields = hprof_fields_of(dump, &dump->classes.items[class], start);
    const uint8_t *value = NULL;
    for (const struct hprof_field *field; (field = hprof_next_field(&fields, &value));) {
        if (field->type == HPROF_OBJECT && hprof_id(dump, value))
            link_field(dump, field, hprof_id(dump, value), is_static);
        else if (field->role == ROLE_REGISTRY_SIZE)
            *map_slot(&dump->graph.registry_sizes, index) =
                (uint64_t)MAX((int64_t)hprof_number(value, field->size), 0);
    }
    if (fields.lacks_values || (!is_static && fields.at != fields.end))
        import_count(dump->import, STAT_tracemill_hprof_fields_unreadable);
}

/* Adds its references, and returns its class. */
static uint32_t link_object(struct hprof *dump, uint32_t index)
{
    const struct hprof_object *object = &dump->objects.items[index];
    const uint8_t *start = hprof_at(dump, object->offset);
    if (*start == HPROF_CLASS) {
        const uint32_t described = hprof_class_with_id(dump, object->id);
        const uint32_t class = dump->classes.items[described].object_class;
        link_fields(dump, index, class, start);
        return class;
    }
    const struct hprof_item item = hprof_item_at(dump, start);
    if (item.tag == HPROF_NUMBER_ARRAY || item.tag == HPROF_STRIPPED_ARRAY)
        return hprof_class_of_array(dump, item.type);
    const uint32_t class = hprof_class_with_id(dump, item.class_id);
    if (item.tag == HPROF_INSTANCE)
        link_fields(dump, index, class, start);
    else
        link_elements(dump, &item);
    return class;
}

static void link_objects(struct hprof *dump)
{
    struct heap_graph *graph = &dump->graph;
    VEC_RESERVE(&graph->objects, dump->objects.count);
    for (uint32_t i = 0; i < dump->objects.count; i++) {
        const uint32_t first = (uint32_t)graph->references.count, class = link_object(dump, i);
        const uint32_t count = heap_graph_index(graph->references.count) - first;
        VEC_PUSH(&graph->objects,
                 (struct heap_object){dump->first_class_row + class, first, count});
    }
    stats_add(dump->import->stats, STAT_hprof_reference_counter, (int64_t)graph->references.count);
    VEC_FOR_EACH (root, &dump->roots) {
        const uint32_t object = hprof_find_object(dump, root->id);
        if (object != NO_ID)
            heap_graph_mark_root(graph, object, root->type);
        else if (root->id)
            import_count(dump->import, STAT_tracemill_hprof_objects_missing);
    }
}

static const struct hprof_class *class_of(const struct hprof *dump, uint32_t object)
{
    return &dump->classes
                .items[dump->graph.objects.items[object].class_row - dump->first_class_row];
}

/* An array's class gives the size of its header, if the runtime tells it. */
static int64_t size_of(const struct hprof *dump, const struct hprof_class *class,
                       const uint8_t *start)
{
    if (*start == HPROF_CLASS || (*start == HPROF_INSTANCE && class->item))
        return class->instance_size;
    const struct hprof_item item = hprof_item_at(dump, start);
    return class->instance_size + (int64_t)hprof_values_size(dump, &item);
}

/* The file does not give the type of a field, so that of the object in it stands for it. */
static void put_references(const struct hprof *dump, uint32_t owner, string_id unknown_type)
{
    const struct heap_graph *graph = &dump->graph;
    const struct heap_reference *references = graph->references.items;
    const uint32_t first = graph->objects.items[owner].first_reference;
    const uint32_t end = first + graph->objects.items[owner].reference_count;
    for (size_t i = first; i < end; i++) {
        if (i + REFERENCES_AHEAD < graph->references.count)
            PREFETCH_BEYOND(graph->objects.items,
                            references[i + REFERENCES_AHEAD].owned * sizeof *graph->objects.items);
        const uint32_t owned = references[i].owned;
        heap_graph_put_reference(dump->import->db, graph, owner, first, references[i],
                                 owned == NO_ID ? unknown_type : class_of(dump, owned)->name);
    }
}

static void put_objects(struct hprof *dump)
{
    struct database *db = dump->import->db;
    const struct scan_host *host = dump->import->host;
    const string_id unknown_type = intern_c(db, "unknown");
    VEC(string_id) heap_names = {0};
    VEC_PUSH(&heap_names, intern_c(db, ""));
    VEC_FOR_EACH (id, &dump->heap_name_ids)
        VEC_PUSH(&heap_names, intern(db, hprof_name(dump, *id)));

    struct hprof_values values = hprof_values_begin(dump);
    for (uint32_t i = 0; i < dump->objects.count; i++) {
        const struct hprof_object *object = &dump->objects.items[i];
        const struct hprof_class *class = class_of(dump, i);
        const uint8_t *start = hprof_at(dump, object->offset);
        const struct heap_object_details details = {size_of(dump, class, start),
                                                    heap_names.items[object->heap],
                                                    hprof_values_put(&values, class, start)};
        heap_graph_put_object(db, &dump->graph, i, details);
        put_references(dump, i, unknown_type);
        if (i % (1 << 16) == 0)
            host->progress(host->context, (double)i / (double)dump->objects.count);
    }
    hprof_values_end(&values);
    VEC_FREE(&heap_names);
}

void hprof_put_graph(struct hprof *dump)
{
    link_objects(dump);
    heap_graph_walk(dump->import, &dump->graph);
    put_objects(dump);
}
