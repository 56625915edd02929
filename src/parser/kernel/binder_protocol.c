#include "parser/kernel/binder_protocol.h"

/* From Linux's uapi/linux/android/binder.h. */
#define BC_TRANSACTION 0x40406300U
#define BC_REPLY 0x40406301U
#define BC_TRANSACTION_SG 0x40486311U
#define BC_REPLY_SG 0x40486312U
#define BR_TRANSACTION 0x80407202U
#define BR_TRANSACTION_SEC_CTX 0x80487202U
#define BR_REPLY 0x80407203U
#define BR_DEAD_REPLY 0x7205U
#define BR_TRANSACTION_COMPLETE 0x7206U
#define BR_FAILED_REPLY 0x7211U
#define BR_FROZEN_REPLY 0x7212U
#define BR_ONEWAY_SPAM_SUSPECT 0x7213U
#define BR_TRANSACTION_PENDING_FROZEN 0x7214U

enum stage {
    UNCHANGED,
    /* The caller's. */
    CALLING,
    CALLED,
    WAITING,
    ANSWERED,
    /* The server's. */
    WOKEN,
    SERVING,
    REPLYING,
    /* Either's, after sending something that needs no answer. */
    POSTED,
    STAGE_COUNT,
    /* These leave the stack. */
    FINISHED,
    ABANDONED,
};

static const uint8_t next_stage[STAGE_COUNT][BINDER_INPUT_COUNT] = {
    [CALLING] = {[BINDER_CALL_SENT] = CALLED,
                 [BINDER_ONE_WAY_SENT] = POSTED,
                 [BINDER_REPLY_SENT] = POSTED,
                 [BINDER_SEND_CONFIRMED] = FINISHED,
                 [BINDER_FAILED] = FINISHED},
    [CALLED] = {[BINDER_SEND_CONFIRMED] = WAITING, [BINDER_FAILED] = ABANDONED},
    [WAITING] = {[BINDER_REPLY_RECEIVED] = ANSWERED, [BINDER_FAILED] = ABANDONED},
    [ANSWERED] = {[BINDER_REPLY_DELIVERED] = FINISHED},
    /* A send straight after waking means that the trace does not hold commands and returns. */
    [WOKEN] = {[BINDER_CALL_DELIVERED] = SERVING,
               [BINDER_CALL_SENT] = FINISHED,
               [BINDER_ONE_WAY_SENT] = FINISHED,
               [BINDER_REPLY_SENT] = FINISHED},
    [SERVING] = {[BINDER_REPLY_REQUESTED] = REPLYING},
    [REPLYING] = {[BINDER_CALL_SENT] = CALLED,
                  [BINDER_ONE_WAY_SENT] = POSTED,
                  [BINDER_REPLY_SENT] = POSTED,
                  [BINDER_FAILED] = ABANDONED},
    [POSTED] = {[BINDER_SEND_CONFIRMED] = FINISHED, [BINDER_FAILED] = FINISHED},
};

enum binder_input binder_input_of_command(uint32_t command)
{
    if (command == BC_TRANSACTION || command == BC_TRANSACTION_SG)
        return BINDER_CALL_REQUESTED;
    return command == BC_REPLY || command == BC_REPLY_SG ? BINDER_REPLY_REQUESTED : BINDER_OTHER;
}

enum binder_input binder_input_of_return(uint32_t command)
{
    switch (command) {
    case BR_TRANSACTION:
    case BR_TRANSACTION_SEC_CTX:
        return BINDER_CALL_DELIVERED;
    case BR_REPLY:
        return BINDER_REPLY_DELIVERED;
    case BR_TRANSACTION_COMPLETE:
    case BR_ONEWAY_SPAM_SUSPECT:
        return BINDER_SEND_CONFIRMED;
    case BR_DEAD_REPLY:
    case BR_FAILED_REPLY:
    case BR_FROZEN_REPLY:
    case BR_TRANSACTION_PENDING_FROZEN:
        return BINDER_FAILED;
    default:
        return BINDER_OTHER;
    }
}

bool binder_protocol_step(struct binder_protocol *protocol, enum binder_input input)
{
    if (input == BINDER_CALL_REQUESTED || input == BINDER_CALL_RECEIVED) {
        VEC_PUSH(&protocol->stages, input == BINDER_CALL_REQUESTED ? CALLING : WOKEN);
        return false;
    }
    if (protocol->stages.count == 0)
        return false;
    uint8_t *const stage = VEC_LAST(&protocol->stages);
    const enum stage next = next_stage[*stage][input];
    if (next == FINISHED || next == ABANDONED)
        protocol->stages.count--;
    else if (next != UNCHANGED)
        *stage = next;
    return next == ABANDONED;
}
