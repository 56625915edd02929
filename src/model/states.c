#include "model/states.h"

#include "generated/tables/events.h"
#include "model/bounds.h"
#include "storage/arg_sets.h"

struct current_state {
    struct state_row *row; /* NULL between states. */
    int64_t id;
    struct arg_list args;
};

DATABASE_STATE(states_by_track, struct map)

static void leave(struct database *db, struct current_state *state)
{
    state->row->arg_set_id = args_commit(db, &state->args);
    state->row = NULL;
}

int64_t state_update(struct import *import, int64_t ts, uint32_t track, string_id category,
                     string_id value, struct arg_list *args)
{
    struct current_state *state = map_object(states_by_track(import), track, sizeof *state);
    if (state->row && state->row->value != value) {
        bounds_cover(import, ts);
        state->row->dur = time_since(ts, state->row->ts);
        leave(import->db, state);
    }
    if (!state->row && value) {
        bounds_cover(import, ts);
        state->id = state_row_count(import->db);
        state->row = state_row_add(import->db);
        *state->row = (struct state_row){
            .ts = ts, .dur = -1, .track_id = track, .category = category, .value = value};
    }
    if (args && state->row)
        args_move(&state->args, args);
    else if (args)
        args->count = 0;
    return state->row ? state->id : NULL_CELL;
}

void states_finish(struct import *import)
{
    MAP_FOR_EACH (entry, states_by_track(import)) {
        struct current_state *state = map_find_object(states_by_track(import), entry->key);
        if (state->row)
            leave(import->db, state);
    }
}
