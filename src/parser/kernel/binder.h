/* Binder, Android's calls between processes: a slice for each call and for the work that answers
 * it, joined by a flow. `utid` is the thread on which the kernel logged the event. */
#pragma once

#include "model/import.h"

struct binder_transaction {
    int32_t id, node;
    uint32_t from_tid, to_pid, to_tid;
    uint32_t flags;
    string_id code;
    bool is_reply;
};

void binder_send(struct import *import, int64_t ts, uint32_t utid,
                 const struct binder_transaction *transaction);
void binder_receive(struct import *import, int64_t ts, uint32_t utid, uint32_t tid, int32_t id);
void binder_allocate(struct import *import, uint32_t utid, uint64_t data_size,
                     uint64_t offsets_size);

/* The BC_* and BR_* words between a thread and the driver. They tell when a call has failed. */
void binder_command(struct import *import, uint32_t utid, uint32_t command);
void binder_return(struct import *import, int64_t ts, uint32_t utid, uint32_t command);

/* The driver's global lock, in kernels before 4.14. */
void binder_lock_wanted(struct import *import, int64_t ts, uint32_t utid);
void binder_lock_taken(struct import *import, int64_t ts, uint32_t utid);
void binder_lock_released(struct import *import, int64_t ts, uint32_t utid);
