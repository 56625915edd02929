#include "parser/model/machine.h"

IMPORT_STATE(gpu_numbers, struct map)

bool machine_linux_version(const struct import *import, int64_t *major, int64_t *minor)
{
    const struct machine_row *host = host_machine(import);
    struct bytes release = text_of(import->db, host->release);
    return bytes_equal(text_of(import->db, host->sysname), BYTES("Linux")) &&
           bytes_to_int(bytes_split(&release, '.'), 10, major) &&
           bytes_to_int(bytes_split(&release, '.'), 10, minor);
}

struct cpu_row *cpu_get(struct import *import, uint64_t cpu)
{
    if (cpu >= CPU_COUNT_MAX)
        return NULL;
    while (cpu_row_count(import->db) <= (int64_t)cpu)
        cpu_row_add(import->db)->cluster_id = 0;
    struct cpu_row *row = cpu_row_at(import->db, (int64_t)cpu);
    row->machine_id = HOST_MACHINE_ID;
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
        row->machine_id = HOST_MACHINE_ID;
    }
    return (uint32_t)*number - 1;
}
