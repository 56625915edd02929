/* The time that each part of the hardware has spent in each of its power states. */
#include "model/counters.h"
#include "parser/android/android.h"

static const struct track_kind residency_kind = {
    "entity_state",
    TRACK_OF_COUNTERS,
    {{"entity_name", DIMENSION_TEXT}, {"state_name", DIMENSION_TEXT}},
    .name = "Entity residency: {0} is {1}"};

/* Of struct dimension_values. */
IMPORT_STATE(names_by_indexes, struct map)

static uint64_t key_of(uint32_t entity, uint32_t state)
{
    return (uint64_t)entity << 32 | state;
}

static void add_state(struct import *import, const EntityStateResidency__State *state)
{
    uint64_t key = key_of(state->entity_index, state->state_index);
    if (!state->has_entity_index || !state->has_state_index) {
        import_count(import, STAT_energy_descriptor_invalid);
    } else if (!map_find(names_by_indexes(import), key)) {
        struct dimension_values *names = map_object(names_by_indexes(import), key, sizeof *names);
        *names = *DIMENSIONS(FIELD_STRING(import->db, state, entity_name),
                             FIELD_STRING(import->db, state, state_name));
    }
}

static void apply_residencies(struct import *import, const struct packet *packet)
{
    EntityStateResidency *message = PACKET_UNPACK(import, packet->payload, entity_state_residency);
    if (!message)
        return;
    if (!message->n_residency)
        import_count(import, STAT_entity_state_residency_invalid);
    for (size_t i = 0; i < message->n_residency; i++) {
        const EntityStateResidency__Residency *residency = message->residency[i];
        const struct dimension_values *names = map_find_object(
            names_by_indexes(import), key_of(residency->entity_index, residency->state_index));
        if (!names) {
            import_count(import, STAT_entity_state_residency_lookup_failed);
            break;
        }
        counter_add(import, packet->ts, track_get(import, &residency_kind, names),
                    (double)residency->total_time_in_state_ms);
    }
    PACKET_FREE(message);
}

void entity_states_scan(struct import *import, const struct packet *packet)
{
    EntityStateResidency *message = PACKET_UNPACK(import, packet->payload, entity_state_residency);
    if (!message)
        return;
    for (size_t i = 0; i < message->n_power_entity_state; i++)
        add_state(import, message->power_entity_state[i]);
    PACKET_FREE(message);
    packet_schedule(import, packet, apply_residencies);
}
