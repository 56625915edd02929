#include "model/model.h"

#include "model/bounds.h"
#include "model/counters.h"
#include "model/ftrace_rows.h"
#include "model/imports.h"
#include "model/machine.h"
#include "model/metadata.h"
#include "model/sched_rows.h"
#include "model/slices.h"
#include "model/states.h"
#include "model/threads.h"

void model_begin(struct import *import, uint64_t raw_machine_id)
{
    machine_begin(import, raw_machine_id);
    import->covered = EMPTY_TIME_SPAN;
    threads_begin(import);
}

void model_finish(struct imports *imports)
{
    struct import *first = imports->all.items[0];
    slices_finish(first);
    VEC_FOR_EACH (import, &imports->all) {
        ftrace_rows_finish(*import);
        sched_rows_finish(*import);
        counters_finish(*import);
    }
    states_finish(first);
    threads_finish(first);
    bounds_finish(imports);
    VEC_FOR_EACH (import, &imports->all)
        metadata_finish(*import);
}
