/* Pieces of traces and queries that the tests of profiles share. */
#pragma once

#include "support/packets.h"
#include "support/rows.h"

#define CLOCKS                                                         \
    "packet { clock_snapshot { clocks { clock_id: 6 timestamp: 1000 }" \
    "  clocks { clock_id: 3 timestamp: 0 } clocks { clock_id: 4 timestamp: 0 } } }"

/* Opens a packet of sequence 1 that interns callstack 1 (main) and 2 (main, work) in
 * /lib/app.so. */
#define STACKS_PACKET                                                                 \
    "packet { trusted_packet_sequence_id: 1 sequence_flags: 1 interned_data {"        \
    "  build_ids { iid: 1 str: '\\x01\\xfe' }"                                        \
    "  mapping_paths { iid: 1 str: 'lib' } mapping_paths { iid: 2 str: 'app.so' }"    \
    "  mappings { iid: 1 build_id: 1 start: 4096 end: 8192 path_string_ids: [1, 2] }" \
    "  function_names { iid: 1 str: 'main' } function_names { iid: 2 str: 'work' }"   \
    "  frames { iid: 1 function_name_id: 1 mapping_id: 1 rel_pc: 16 }"                \
    "  frames { iid: 2 function_name_id: 2 mapping_id: 1 rel_pc: 32 }"                \
    "  callstacks { iid: 1 frame_ids: 1 } callstacks { iid: 2 frame_ids: [1, 2] } }"

#define STACKS STACKS_PACKET "}"

/* The name of the innermost function of a row's callsite_id. */
#define LEAF                                                                                     \
    "(SELECT f.name FROM stack_profile_callsite c JOIN stack_profile_frame f ON f.id = frame_id" \
    " WHERE c.id = callsite_id)"

/* convert_text() of the pieces, one after the other. */
#define CONVERT(...) convert_pieces(__VA_ARGS__, NULL)
const char *convert_pieces(const char *first, ...);

/* Converts one packet, at time 1 on sequence 1, and frees its payload. */
const char *convert_payload(uint32_t field, struct buffer *payload);

/* Appends `inner` as a field, and frees it. */
void put_nested(struct buffer *out, uint32_t field, struct buffer *inner);
