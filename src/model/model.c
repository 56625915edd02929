#include "model/model.h"

#include "model/bounds.h"
#include "model/counters.h"
#include "model/machine.h"
#include "model/metadata.h"
#include "model/slices.h"
#include "model/states.h"
#include "model/threads.h"

void model_begin(struct import *import)
{
    struct machine_row *host = machine_row_add(import->db);
    host->raw_id = 0;
    host->label_index = 0;
    bounds_begin(import);
    threads_begin(import);
}

void model_finish(struct import *import)
{
    slices_finish(import);
    counters_finish(import);
    states_finish(import);
    threads_finish(import);
    bounds_finish(import);
    metadata_finish(import);
}
