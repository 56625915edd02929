#include "model/flows.h"

#include "generated/tables/events.h"

/* The slice that an active flow last reached. A free one holds the next free number in `slice`. */
struct flow_tip {
    int64_t slice, ts;
};

struct legacy_flow {
    string_id category, name;
};

struct awaited_flows {
    VEC(uint64_t) ids;
};

struct flows {
    struct map active; /* Their places in `tips`. */
    VEC(struct flow_tip) tips;
    int64_t first_free; /* A place + 1, or 0. */
    struct map awaited_by_track;
    struct map legacy_ids;
    VEC(struct legacy_flow) legacy; /* By flow id. */
    string_id name_key, category_key;
};

IMPORT_STATE(flows_of, struct flows)

static struct flow_row *add_row(struct database *db, int64_t slice_out, int64_t slice_in)
{
    struct flow_row *row = flow_row_add(db);
    row->slice_in = slice_in;
    row->gap = slice_in - slice_out;
    return row;
}

void flow_connect(struct import *import, int64_t slice_out, int64_t slice_in)
{
    slices_catch_up(import);
    if (slice_out != NULL_CELL && slice_in != NULL_CELL)
        add_row(import->db, slice_out, slice_in);
}

static void add_link(struct import *import, uint64_t id, int64_t slice_out, int64_t slice_in)
{
    const struct flows *flows = flows_of(import);
    struct flow_row *row = add_row(import->db, slice_out, slice_in);
    row->trace_id = (int64_t)id;
    if (id >= flows->legacy.count)
        return;
    const struct legacy_flow *flow = &flows->legacy.items[id];
    const struct arg args[] = {
        {flows->name_key, flows->name_key, ARG_STRING, flow->name},
        {flows->category_key, flows->category_key, ARG_STRING, flow->category},
    };
    row->arg_set_id = arg_sets_store(slices_arg_sets(import), args, COUNT_OF(args));
}

static struct flow_tip *find_tip(const struct flows *flows, uint64_t id)
{
    const uint64_t *place = map_find(&flows->active, id);
    return place ? &flows->tips.items[*place] : NULL;
}

static void activate(struct flows *flows, uint64_t id, struct flow_tip tip)
{
    size_t place = flows->first_free ? (size_t)flows->first_free - 1 : flows->tips.count;
    struct flow_tip *slot = VEC_AT(&flows->tips, place);
    flows->first_free = slot->slice;
    *slot = tip;
    *map_add(&flows->active, id) = place;
}

static bool is_enclosed(struct import *import, const struct slice *slice)
{
    if (!slice)
        import_count(import, STAT_flow_no_enclosing_slice);
    return slice != NULL;
}

/* Links the slice to the flow's tip, from the earlier to the later. NULL if it could not. */
static struct flow_tip *reach(struct import *import, const struct slice *slice, uint64_t id,
                              enum stat_name if_inactive)
{
    if (!is_enclosed(import, slice))
        return NULL;
    struct flow_tip *tip = find_tip(flows_of(import), id);
    if (!tip)
        import_count(import, if_inactive);
    else if (tip->ts <= slice->ts)
        add_link(import, id, tip->slice, slice->id);
    else
        add_link(import, id, slice->id, tip->slice);
    return tip;
}

void flow_begin(struct import *import, const struct slice *slice, uint64_t id)
{
    if (!is_enclosed(import, slice))
        return;
    if (find_tip(flows_of(import), id))
        import_count(import, STAT_flow_duplicate_id);
    else
        activate(flows_of(import), id, (struct flow_tip){slice->id, slice->ts});
}

void flow_step(struct import *import, const struct slice *slice, uint64_t id)
{
    struct flow_tip *tip = reach(import, slice, id, STAT_flow_step_without_start);
    if (tip)
        *tip = (struct flow_tip){slice->id, slice->ts};
}

void flow_end(struct import *import, const struct slice *slice, uint64_t id, bool close)
{
    struct flow_tip *tip = reach(import, slice, id, STAT_flow_end_without_start);
    if (!tip || !close)
        return;
    struct flows *flows = flows_of(import);
    tip->slice = flows->first_free;
    flows->first_free = tip - flows->tips.items + 1;
    map_remove(&flows->active, id);
}

void flow_pass(struct import *import, const struct slice *slice, uint64_t id)
{
    if (find_tip(flows_of(import), id))
        flow_step(import, slice, id);
    else
        flow_begin(import, slice, id);
}

void flow_end_if_active(struct import *import, const struct slice *slice, uint64_t id)
{
    if (find_tip(flows_of(import), id))
        flow_end(import, slice, id, true);
}

static void end_awaited(struct import *import, uint32_t track, const struct slice *slice)
{
    struct flows *flows = flows_of(import);
    struct awaited_flows *awaited = map_find_object(&flows->awaited_by_track, track);
    VEC_FOR_EACH (id, &awaited->ids) {
        /* As in Perfetto, a flow that never began comes from the trace's first slice. */
        if (!find_tip(flows, *id))
            activate(flows, *id, (struct flow_tip){0, INT64_MIN});
        add_link(import, *id, find_tip(flows, *id)->slice, slice->id);
    }
    awaited->ids.count = 0;
}

void flow_end_at_next_slice(struct import *import, uint32_t track, uint64_t id)
{
    slices_catch_up(import);
    struct awaited_flows *awaited =
        map_object(&flows_of(import)->awaited_by_track, track, sizeof *awaited);
    VEC_PUSH(&awaited->ids, id);
    slice_await(import, track, end_awaited);
}

bool flow_is_active(struct import *import, uint64_t id)
{
    slices_catch_up(import);
    return find_tip(flows_of(import), id);
}

const struct flows *flows_of_import(struct import *import)
{
    return flows_of(import);
}

void flows_foresee(const struct flows *flows, uint64_t id)
{
    map_foresee(&flows->active, id);
}

uint64_t flow_legacy_id(struct import *import, uint64_t source_id, string_id category,
                        string_id name)
{
    slices_catch_up(import);
    struct flows *flows = flows_of(import);
    if (!flows->name_key) {
        flows->name_key = intern_c(import->db, "name");
        flows->category_key = intern_c(import->db, "cat");
    }
    uint64_t *number =
        map_slot(&flows->legacy_ids, key_mix(source_id, (uint64_t)category << 32 | name));
    if (!*number) {
        VEC_PUSH(&flows->legacy, (struct legacy_flow){category, name});
        *number = flows->legacy.count;
    }
    return *number - 1;
}
