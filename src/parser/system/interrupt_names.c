/* The names of the machine's interrupt numbers. The first that a number is given holds. */
#include "generated/tables/system.h"
#include "model/machine.h"
#include "parser/system/system.h"

IMPORT_STATE(named_interrupts, struct map)

void interrupt_info_scan(struct import *import, const struct packet *packet)
{
    InterruptInfo *info = PACKET_UNPACK(import, packet->payload, interrupt_info);
    if (!info)
        return;
    struct map *named = named_interrupts(import);
    for (size_t i = 0; i < info->n_mappings; i++) {
        const InterruptInfo__Mapping *mapping = info->mappings[i];
        if (!mapping->has_irq_id || !mapping->has_name || map_find(named, mapping->irq_id))
            continue;
        map_add(named, mapping->irq_id);
        *linux_interrupt_mapping_row_add(import->db) = (struct linux_interrupt_mapping_row){
            .irq_id = mapping->irq_id,
            .name = FIELD_STRING(import->db, mapping, name),
            .machine_id = import->machine_id,
        };
    }
    PACKET_FREE(info);
}
