/* pprof has no signature, so it is told from other protobuf by the shape of its messages. */
#pragma once

#include "sql/functions/pprof_fields.h"
#include "wire/fields.h"

/* Whether a known field of the profile has its wire type, and so have the known fields inside. */
bool pprof_field_is_sound(struct field field);

bool pprof_recognize(struct bytes content);
