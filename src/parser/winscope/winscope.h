/* The packets that Android writes for Winscope: their handlers, and what those share. */
#pragma once

#include "generated/tables/winscope.h"
#include "generated/wire/winscope.h"
#include "parser/proto/field_values.h"
#include "parser/proto/packet.h"
#include "parser/walker.h"
#include "parser/winscope/winscope.pb-c.h"
#include "storage/arg_sets.h"

packet_handler layers_apply;
packet_handler transactions_apply;
packet_handler transition_apply;
packet_handler transition_handlers_apply;
packet_handler protolog_dictionary_scan;
packet_handler protolog_apply;
packet_handler winscope_extension_apply;

/* A walker whose list has the arguments of the message, as far as `wanted` has their fields' bits.
 * More can be added until winscope_store_args() or the next call. */
struct walker *winscope_walk(struct import *import, const struct packet *packet, uint32_t type,
                             struct bytes message, uint64_t wanted);

#define ALL_FIELDS UINT64_MAX

static inline int64_t winscope_store_args(struct import *import, struct walker *walker)
{
    return args_commit(import->db, walker->args);
}

/* Absent if the sequence has no such text. */
struct bytes winscope_interned(struct import *import, const struct packet *packet, uint32_t field,
                               uint64_t iid);
