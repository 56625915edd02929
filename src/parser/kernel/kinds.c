#include "parser/kernel/kinds.h"

#include "generated/wire/ftrace.h"
#include "model/sched.h"
#include "parser/kernel/atrace.h"
#include "parser/kernel/families.h"
#include "parser/kernel/symbol.h"
#include "wire/descriptor_pool.h"

#define LIST(table) table,

const struct ftrace_handler *const kernel_handlers[] = {KERNEL_FAMILIES(LIST) NULL};

IMPORT_STATE(kinds_state, struct ftrace_kinds)

static uint64_t salt_of(uint32_t number, bool is_twin)
{
    return key_mix((uint64_t)number << 1 | is_twin, 0);
}

/* Perfetto's --no-ftrace-raw keeps the rows of `generic` events. */
static bool gets_row(const struct import *import, uint32_t number)
{
    return import->omits_ftrace_rows ? number == FtraceEvent_generic
                                     : number != FtraceEvent_sched_switch;
}

static struct ftrace_kind new_kind(const struct import *import, uint32_t number, struct bytes name,
                                   const struct type_descriptor *type)
{
    struct ftrace_kind kind = {
        .handler.event = number,
        .type = type,
        .name = name,
        .salt = salt_of(number, false),
        .symbol_field = symbol_field_of(number),
        .has_row = gets_row(import, number),
    };
    for (uint32_t i = 0; i < type->field_count; i++) {
        const struct field_descriptor *field = &type->fields[i];
        if (field->number == 0 || field->number > FTRACE_FIELDS_MAX || field->kind == FIELD_MESSAGE)
            continue;
        kind.known_fields |= 1U << field->number;
        if (field_kind_wire_type(field->kind) == WIRE_BYTES)
            kind.text_fields |= 1U << field->number;
        kind.cell_count = (uint8_t)MAX(kind.cell_count, field->number);
    }
    kind.is_special = kind.symbol_field || import->omits_ftrace_rows;
    if (kind.symbol_field || number == FtraceEvent_generic)
        kind.detail_size = sizeof(struct linked_value);
    else if (number == FtraceEvent_sched_switch)
        kind.detail_size = sizeof(struct sched_switch);
    else if (number == FtraceEvent_print)
        kind.detail_size = sizeof(struct atrace_mark);
    return kind;
}

static void attach_handler(struct ftrace_kind *kind, const struct ftrace_handler *handler)
{
    kind->handler = *handler;
    kind->is_special |= handler->needs_position;
    if (handler->needs_position)
        kind->detail_size = sizeof(uint64_t);
    if (!handler->time_field)
        return;
    kind->retimed = pool_alloc(sizeof *kind);
    *kind->retimed = *kind;
    kind->retimed->salt = salt_of(handler->event, true);
    kind->retimed->has_row = false;
    kind->handler.apply = NULL;
}

static void attach_families(struct ftrace_kinds *kinds)
{
    for (const struct ftrace_handler *const *family = kernel_handlers; *family; family++)
        for (const struct ftrace_handler *handler = *family; handler->event; handler++)
            if (handler->event == FTRACE_DESCRIBED_EVENT)
                kinds->described_handler = *handler;
            else
                attach_handler(kinds_find(kinds, handler->event), handler);
}

struct ftrace_kinds *kinds_of(struct import *import)
{
    struct ftrace_kinds *kinds = kinds_state(import);
    if (kinds->builtin.count)
        return kinds;
    const struct type_descriptor *events = builtin_type(MESSAGE_FtraceEvent);
    uint32_t last = 0;
    for (uint32_t i = 0; i < events->field_count; i++)
        last = MAX(last, events->fields[i].number);
    VEC_RESERVE(&kinds->builtin, last + 1);
    /* Numbers that the format has retired get rows without a name, as they do in Perfetto. */
    for (uint32_t number = 0; number <= last; number++) {
        const struct field_descriptor *event = descriptor_field(events, number);
        VEC_PUSH(&kinds->builtin, new_kind(import, number, event ? event->name : NO_BYTES,
                                           builtin_type(event ? event->type : NO_TYPE)));
    }
    attach_families(kinds);
    return kinds;
}

static bool fields_fit(const struct type_descriptor *type)
{
    for (uint32_t i = 0; i < type->field_count; i++)
        if (type->fields[i].number > FTRACE_FIELDS_MAX)
            return false;
    return true;
}

void kinds_describe(struct import *import, struct bytes descriptor)
{
    struct ftrace_kinds *kinds = kinds_of(import);
    uint32_t number =
        (uint32_t)proto_find(descriptor, FtraceEventBundle_GenericEventDescriptor_field_id).value;
    if (number < FTRACE_DESCRIBED_EVENT || kinds_find(kinds, number))
        return;
    struct bytes message =
        proto_find(descriptor, FtraceEventBundle_GenericEventDescriptor_event_descriptor).bytes;
    uint32_t id = descriptor_pool_add_message(import->descriptors, message);
    const struct type_descriptor *type = descriptor_pool_type(import->descriptors, id);
    if (id == NO_TYPE || !fields_fit(type)) {
        import_count(import, STAT_ftrace_generic_descriptor_errors);
        return;
    }
    struct ftrace_kind *kind = map_object(&kinds->described, number, sizeof *kind);
    *kind = new_kind(import, number, type->name, type);
    kind->handler = kinds->described_handler;
    kind->handler.event = number;
}

const string_id *kind_keys(struct import *import, struct ftrace_kind *kind)
{
    if (LIKELY(kind->keys))
        return kind->keys;
    kind->keys = pool_alloc((kind->cell_count + 1U) * sizeof *kind->keys);
    kind->keys[0] = intern(import->db, kind->name);
    for (uint32_t field = 1; field <= kind->cell_count; field++)
        if (kind->known_fields >> field & 1)
            kind->keys[field] = intern(import->db, descriptor_field(kind->type, field)->name);
    kind->key_texts = pool_alloc((kind->cell_count + 1U) * sizeof(const struct text *));
    for (uint32_t field = 1; field <= kind->cell_count; field++)
        kind->key_texts[field] = strings_at(&import->db->strings, kind->keys[field]);
    return kind->keys;
}
