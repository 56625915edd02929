/* Runs a batch's queue on long-lived worker processes, and tells the ledger what became of each
 * trace. A worker that dies or overruns its time costs one attempt at one trace.
 *
 * An archive's reader hands its slot to each member that it unpacks, and waits for a free one
 * before it goes on. So scratch space holds about one member for each job. */
#pragma once

#include "batch/inputs/queue.h"
#include "batch/ledger.h"

/* Returns 0, or the signal that ended it early. No worker is left either way. */
int scheduler_run(const struct batch_options *options, struct queue *queue, struct ledger *ledger);
