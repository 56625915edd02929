/* An import's machine, with its CPUs and GPUs. */
#pragma once

#include "generated/tables/machine.h"
#include "model/model.h"

/* A ucpu, with 1 added, has 20 bits in _thread_state. */
enum { MACHINE_COUNT_MAX = 255 };

/* What system_info said is here once the scan is over. */
static inline struct machine_row *machine_of(const struct import *import)
{
    return machine_row_at(import->db, import->machine_id);
}

/* Lists the machine in `machine` if it is new. */
uint32_t machine_id_of(struct database *db, uint64_t raw_id);

void machine_begin(struct import *import, uint64_t raw_id);

/* Absent unless the machine is known to run Linux. */
struct bytes machine_linux_release(const struct import *import);

/* The CPU's number among those of all machines. */
static inline uint32_t ucpu_of(const struct import *import, uint32_t cpu)
{
    return import->machine_id * CPU_COUNT_MAX + cpu;
}

/* Lists the CPU in `cpu`, where its id is its ucpu. NULL from CPU_COUNT_MAX on. */
struct cpu_row *cpu_get(struct import *import, uint64_t cpu);

/* Lists the GPU in `gpu`, and returns its ugpu. */
uint32_t gpu_get(struct import *import, uint32_t gpu);
