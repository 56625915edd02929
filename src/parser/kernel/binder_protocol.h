/* Follows one thread through binder's protocol. A call that fails gets no reply to end its slice,
 * and only the thread's place in the protocol says whether a failure leaves a slice open. */
#pragma once

#include "base/vec.h"

enum binder_input {
    BINDER_OTHER,
    BINDER_CALL_REQUESTED,
    BINDER_REPLY_REQUESTED,
    BINDER_CALL_SENT,
    BINDER_ONE_WAY_SENT,
    BINDER_REPLY_SENT,
    BINDER_CALL_RECEIVED,
    BINDER_REPLY_RECEIVED,
    BINDER_SEND_CONFIRMED,
    BINDER_CALL_DELIVERED,
    BINDER_REPLY_DELIVERED,
    BINDER_FAILED,
    BINDER_INPUT_COUNT
};

/* A stack, since a thread may be called back while it waits, and may call while it serves. */
struct binder_protocol {
    VEC(uint8_t) stages;
};

enum binder_input binder_input_of_command(uint32_t command);
enum binder_input binder_input_of_return(uint32_t command);

/* True if the input abandons a call whose slice is open. */
bool binder_protocol_step(struct binder_protocol *protocol, enum binder_input input);
