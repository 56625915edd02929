/* SurfaceFlinger's snapshots of its layers, and the transactions that it commits. */
#include "parser/winscope/visibility.h"
#include "parser/winscope/winscope.h"

#define CELL_OF(message, field) ((message)->has_##field ? (int64_t)(message)->field : NULL_CELL)

static void add_item(struct walker *walker, const char *array, size_t index, enum arg_type type,
                     int64_t value)
{
    const uint32_t outer = walker_enter(walker, bytes_of(array));
    walker_enter_index(walker, (uint32_t)index);
    walker_add(walker, type, value);
    walker_leave(walker, outer);
}

static void add_verdict(struct database *db, struct walker *walker, const struct layer *layer)
{
    /* Queries match these words, so they are Winscope's. */
    static const char *const reasons[FLAWS] = {
        [FLAW_HIDDEN] = "flag is hidden",
        [FLAW_NO_BUFFER] = "buffer is empty",
        [FLAW_TRANSPARENT] = "alpha is 0",
        [FLAW_NO_BOUNDS] = "bounds is 0x0",
        [FLAW_NO_CROP] = "crop is 0x0",
        [FLAW_FLAT_TRANSFORM] = "transform is invalid",
        [FLAW_NOTHING_DRAWN] = "does not have color fill, shadow or blur",
        [FLAW_EMPTY_REGION] = "visible region calculated by Composition Engine is empty",
        [FLAW_NO_REGION] = "null visible region",
        [FLAW_OCCLUDED] = "occluded",
    };
    static const char *const keys[COVERS] = {[OCCLUDES] = "occluded_by",
                                             [OCCLUDES_PART] = "partially_occluded_by",
                                             [SHINES_THROUGH] = "covered_by"};
    size_t count = 0;
    for (enum flaw flaw = 0; flaw < FLAWS && !layer->is_visible; flaw++)
        if (layer->has_flaw[flaw])
            add_item(walker, "visibility_reason", count++, ARG_STRING,
                     flaw == FLAW_PARENT_HIDDEN
                         ? intern_printf(db, "hidden by parent %d", layer->is->parent)
                         : intern_c(db, reasons[flaw]));
    for (enum cover cover = 0; cover < COVERS; cover++)
        for (size_t i = 0; i < layer->covered_by[cover].count; i++)
            add_item(walker, keys[cover], i, ARG_INT, layer->covered_by[cover].items[i]);
}

static void add_layer(struct import *import, const struct packet *packet, const struct scene *scene,
                      const struct layer *layer)
{
    struct database *db = import->db;
    const Winscope__Layer *is = layer->is;
    /* Layers with one id are taken for one layer that was written twice. */
    const struct layer *judged =
        is->has_id ? map_find_object(&scene->by_id, (uint32_t)is->id) : layer;
    struct walker *walker =
        winscope_walk(import, packet, MESSAGE_LayerProto, layer->message, ALL_FIELDS);
    if (judged->is_drawn)
        add_verdict(db, walker, judged);
    struct surfaceflinger_layer_row *row = surfaceflinger_layer_row_add(db);
    row->snapshot_id = surfaceflinger_layers_snapshot_row_count(db) - 1;
    row->arg_set_id = winscope_store_args(import, walker);
    row->layer_id = CELL_OF(is, id);
    row->layer_name = FIELD_STRING(db, is, name);
    row->is_visible = judged->is_visible;
    row->parent = CELL_OF(is, parent);
    row->corner_radius_tl = layer->radii[TOP_LEFT];
    row->corner_radius_tr = layer->radii[TOP_RIGHT];
    row->corner_radius_bl = layer->radii[BOTTOM_LEFT];
    row->corner_radius_br = layer->radii[BOTTOM_RIGHT];
    row->hwc_composition_type = CELL_OF(is, hwc_composition_type);
    row->is_hidden_by_policy = layer->has_flaw[FLAW_HIDDEN];
    row->z_order_relative_of = CELL_OF(is, z_order_relative_of);
    row->is_missing_z_parent =
        is->z_order_relative_of > 0 && !map_find(&scene->by_id, (uint32_t)is->z_order_relative_of);
}

static void add_layers(struct import *import, const struct packet *packet,
                       const Winscope__Snapshot *snapshot)
{
    struct scene scene = {snapshot};
    for (size_t i = 0; i < snapshot->layers->n_layers; i++) {
        const struct bytes message = BYTES_OF_BINARY(snapshot->layers->layers[i]);
        Winscope__Layer *is = PACKET_UNPACK(import, message, winscope__layer);
        if (is)
            VEC_PUSH(&scene.layers, (struct layer){is, message});
    }
    scene_judge(&scene);
    if (scene.is_crowded)
        import_count(import, STAT_tracemill_winscope_crowded_snapshots);
    VEC_FOR_EACH (layer, &scene.layers)
        add_layer(import, packet, &scene, layer);
    VEC_FOR_EACH (layer, &scene.layers)
        PACKET_FREE(layer->is);
    scene_free(&scene);
}

void layers_apply(struct import *import, const struct packet *packet)
{
    Winscope__Snapshot *snapshot = PACKET_UNPACK(import, packet->payload, winscope__snapshot);
    if (!snapshot)
        return;
    struct walker *walker = winscope_walk(import, packet, MESSAGE_LayersSnapshotProto,
                                          packet->payload, ~FIELD_BIT(LayersSnapshotProto_layers));
    struct surfaceflinger_layers_snapshot_row *row =
        surfaceflinger_layers_snapshot_row_add(import->db);
    row->ts = packet->ts;
    row->arg_set_id = winscope_store_args(import, walker);
    row->sequence_id = packet->state->sequence->id;
    row->has_invalid_elapsed_ts = !snapshot->elapsed_realtime_nanos;
    if (snapshot->layers)
        add_layers(import, packet, snapshot);
    PACKET_FREE(snapshot);
}

void transactions_apply(struct import *import, const struct packet *packet)
{
    struct walker *walker =
        winscope_walk(import, packet, MESSAGE_TransactionTraceEntry, packet->payload, ALL_FIELDS);
    struct surfaceflinger_transactions_row *row = surfaceflinger_transactions_row_add(import->db);
    row->ts = packet->ts;
    row->arg_set_id = winscope_store_args(import, walker);
    row->vsync_id = (int64_t)proto_find(packet->payload, TransactionTraceEntry_vsync_id).value;
}
