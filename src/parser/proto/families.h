/* All packet families, by TracePacket field. */
#pragma once

#include "parser/proto/packet.h"

enum { FAMILIES_PER_FIELD_MAX = 3 };

struct field_families {
    const struct packet_family *families[FAMILIES_PER_FIELD_MAX + 1]; /* NULL ends them. */
    bool any_timeless, any_timed, any_decoded, any_handler;
};

/* NULL if the field is not imported. */
const struct field_families *families_of(uint32_t field);
