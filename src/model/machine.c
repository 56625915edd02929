#include "model/machine.h"

MACHINE_STATE(gpu_numbers, struct map)

uint32_t machine_id_of(struct database *db, uint64_t raw_id)
{
    int64_t id = 0, guests = 0;
    for (; id < machine_row_count(db); id++) {
        if (machine_row_at(db, id)->raw_id == (int64_t)raw_id)
            return (uint32_t)id;
        guests += machine_row_at(db, id)->label_index > 0;
    }
    struct machine_row *row = machine_row_add(db);
    row->raw_id = (int64_t)raw_id;
    row->label_index = raw_id ? guests + 1 : 0;
    return (uint32_t)id;
}

void machine_begin(struct import *import, uint64_t raw_id)
{
    import->machine_id = import_owns(import, SCOPE_MACHINE)
                             ? machine_id_of(import->db, raw_id)
                             : import->owners[SCOPE_MACHINE]->machine_id;
}

struct bytes machine_linux_release(const struct import *import)
{
    const struct machine_row *machine = machine_of(import);
    return bytes_equal(text_of(import->db, machine->sysname), BYTES("Linux"))
               ? text_of(import->db, machine->release)
               : NO_BYTES;
}

struct cpu_row *cpu_get(struct import *import, uint64_t cpu)
{
    if (cpu >= CPU_COUNT_MAX)
        return NULL;
    const uint32_t ucpu = ucpu_of(import, (uint32_t)cpu);
    while (cpu_row_count(import->db) <= ucpu)
        cpu_row_add(import->db)->cluster_id = 0;
    struct cpu_row *row = cpu_row_at(import->db, ucpu);
    row->machine_id = import->machine_id;
    return row;
}

uint32_t gpu_get(struct import *import, uint32_t gpu)
{
    uint64_t *number = map_slot(gpu_numbers(import), gpu);
    if (!*number) {
        struct gpu_row *row = gpu_row_add(import->db);
        *number = (uint64_t)gpu_row_count(import->db);
        row->ugpu = (int64_t)*number - 1;
        row->gpu = gpu;
        row->machine_id = import->machine_id;
    }
    return (uint32_t)*number - 1;
}
