/* All packet families, by TracePacket field. */
#pragma once

#include "parser/proto/packet.h"

enum {
    FAMILIES_PER_FIELD_MAX = 3,
    PACKET_FIELD_LIMIT = 2000, /* TracePacket's extensions end here. */
};

struct field_families {
    const struct packet_family *families[FAMILIES_PER_FIELD_MAX + 1]; /* NULL ends them. */
    bool any_timeless, any_timed, any_decoded, any_handler;
};

extern struct field_families families_by_field[PACKET_FIELD_LIMIT];

/* NULL if the field is not imported. */
static inline const struct field_families *families_of(uint32_t field)
{
    return field < PACKET_FIELD_LIMIT && families_by_field[field].families[0]
               ? &families_by_field[field]
               : NULL;
}

/* Once for each folder's table, when the program starts. */
void families_register(const struct packet_family *table);

/* These call the families' `begin` and `has_own_time`. */
void families_begin(struct import *import);
bool families_find_own_time(uint32_t field, struct bytes payload);
