/* Calls into Trusty, Android's secure operating system, on the calling thread's track. */
#include "parser/kernel/families.h"

/* clang-format off */
#define ENTER(text) {BEGIN, THREAD_TRACK, .category = "tipc", .name = FORMAT(text)}
#define LEAVE {END, THREAD_TRACK, .category = "tipc"}
#define NOTE(text) {INSTANT, THREAD_TRACK, .category = "tipc", .name = FORMAT(text)}
#define NOTE_IF(signs, field, text) \
    {INSTANT, THREAD_TRACK, .category = "tipc", .name = FORMAT(text), .when = {signs, FIELD(field)}}
/* clang-format on */

const struct ftrace_handler trusty_handlers[] = {
    RULES(trusty_smc, ENTER("trusty_smc:r0= {r0}")),
    RULES(trusty_smc_done, LEAVE, NOTE("trusty_smc_done:r0= {ret}")),
    RULES(trusty_std_call32, ENTER("trusty_std")),
    RULES(trusty_std_call32_done, LEAVE, NOTE_IF(IF_NEGATIVE, ret, "trusty_err_std: err= {ret}")),
    RULES(trusty_share_memory, ENTER("trusty_share_mem: len= {len} nents= {nents} lend= {lend}")),
    RULES(trusty_share_memory_done, LEAVE, NOTE("trusty_share_mem: handle= {handle} ret= {ret}")),
    RULES(trusty_reclaim_memory, ENTER("trusty_reclaim_mem: id={id}")),
    RULES(trusty_reclaim_memory_done, LEAVE,
          NOTE_IF(IF_NEGATIVE, ret, "trusty_reclaim_mem_err: err= {ret}")),
    RULES(trusty_irq, NOTE("trusty_irq: irq= {irq}")),
    RULES(trusty_enqueue_nop, NOTE("trusty_enqueue_nop: arg1= {arg1} arg2= {arg2} arg3={arg3}")),
    RULES(trusty_ipc_handle_event,
          NOTE("trusty_ipc_handle_event: chan={chan} srv_name={srv_name} event={event_id}")),
    RULES(trusty_ipc_connect, ENTER("tipc_connect: {port}")),
    RULES(trusty_ipc_connect_end, LEAVE, NOTE_IF(IF_NONZERO, err, "tipc_err_connect:err= {err}")),
    RULES(trusty_ipc_write, NOTE_IF(IF_ZERO, shm_cnt, "tipc_write: {srv_name}"),
          NOTE_IF(IF_NONZERO, shm_cnt, "tipc_write: {srv_name} shm_cnt:[{shm_cnt}]"),
          NOTE_IF(IF_NEGATIVE, len_or_err, "tipc_err_write:len_or_err= {len_or_err}")),
    RULES(trusty_ipc_read, ENTER("tipc_read: {srv_name}")),
    RULES(trusty_ipc_read_end, LEAVE,
          NOTE_IF(IF_NEGATIVE | IF_ZERO, len_or_err, "tipc_err_read:len_or_err= {len_or_err}")),
    RULES(trusty_ipc_poll, NOTE("tipc_poll: {srv_name}")),
    RULES(trusty_ipc_rx, NOTE("tipc_rx")),
    {0},
};
