#include "parser/model/model.h"

#include "parser/model/bounds.h"
#include "parser/model/counters.h"
#include "parser/model/machine.h"
#include "parser/model/metadata.h"
#include "parser/model/slices.h"
#include "parser/model/states.h"
#include "parser/model/threads.h"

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
