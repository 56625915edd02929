/* The names of the machine's interrupt numbers. The first that a number is given holds. */
#include "generated/tables/system.h"
#include "generated/wire/packet.h"
#include "model/machine.h"
#include "parser/system/system.h"

IMPORT_STATE(named_interrupts, struct map)

void interrupt_info_scan(struct import *import, const struct packet *packet)
{
    struct map *named = named_interrupts(import);
    FOR_EACH_MESSAGE (mapping, packet->payload, InterruptInfo_irq_mapping) {
        struct field fields[InterruptInfo_InterruptMapping_name + 1];
        if (!PROTO_GATHER(mapping, fields)) {
            packet_count_malformed(import);
            continue;
        }
        const struct field irq = fields[InterruptInfo_InterruptMapping_irq_id];
        const struct bytes name = fields[InterruptInfo_InterruptMapping_name].bytes;
        if (!irq.number || !name.data || map_find(named, (uint32_t)irq.value))
            continue;
        map_add(named, (uint32_t)irq.value);
        *linux_interrupt_mapping_row_add(import->db) = (struct linux_interrupt_mapping_row){
            .irq_id = (uint32_t)irq.value,
            .name = intern(import->db, name),
            .machine_id = import->machine_id,
        };
    }
}
