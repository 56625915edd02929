#include "model/task_state.h"

#include "base/linux.h"
#include "generated/tables/sched.h"
#include "model/machine.h"

enum {
    STATES_MAX = UINT8_MAX + 1,
    CACHED_BITS = 0x2000,
};

struct task_states {
    task_state of_bits[CACHED_BITS];
};

DATABASE_STATE(ids_by_name, struct map)
MACHINE_STATE(states_of, struct task_states) /* What the bits mean depends on the kernel. */

static task_state number_name(struct import *import, string_id name)
{
    struct map *ids = ids_by_name(import);
    const uint64_t *known = map_find(ids, name);
    if (known)
        return (task_state)*known;
    int64_t id = task_state_row_count(import->db);
    if (id == STATES_MAX)
        return TASK_UNKNOWN;
    task_state_row_add(import->db)->name = name;
    *map_add(ids, name) = (uint64_t)id;
    return (task_state)id;
}

void task_states_begin(struct import *import)
{
    static const char *const first_names[] = {
        [TASK_RUNNING] = "Running", [TASK_RUNNABLE] = "R", [TASK_SLEEPING] = "S"};
    for (size_t i = (size_t)task_state_row_count(import->db); i < COUNT_OF(first_names); i++)
        number_name(import, intern_c(import->db, first_names[i]));
}

task_state task_state_named(struct import *import, struct bytes name)
{
    task_states_begin(import);
    return number_name(import, intern(import->db, name));
}

static COLD task_state decode_bits(struct import *import, uint16_t bits)
{
    char name[LINUX_STATE_NAME_SIZE];
    return linux_state_name(machine_linux_release(import), bits, name)
               ? task_state_named(import, bytes_of(name))
               : TASK_UNKNOWN;
}

task_state task_state_of_bits(struct import *import, uint16_t bits)
{
    if (UNLIKELY(bits >= CACHED_BITS))
        return decode_bits(import, bits);
    task_state *state = &states_of(import)->of_bits[bits];
    if (UNLIKELY(!*state))
        *state = decode_bits(import, bits);
    return *state;
}
