#include "parser/kernel/rows.h"

#include "generated/wire/ftrace.h"
#include "model/packed.h"
#include "parser/kernel/kinds.h"

static struct arg number_arg(enum field_kind kind, uint64_t bits)
{
    switch (kind) {
    case FIELD_UINT32:
    case FIELD_UINT64:
    case FIELD_FIXED32:
    case FIELD_FIXED64:
        return (struct arg){.type = ARG_UINT, .value = (int64_t)bits};
    case FIELD_SINT32:
    case FIELD_SINT64:
        return (struct arg){.type = ARG_INT, .value = zigzag_decode(bits)};
    case FIELD_DOUBLE:
        return (struct arg){.type = ARG_REAL, .value = (int64_t)bits};
    case FIELD_FLOAT:
        return (struct arg){.type = ARG_REAL,
                            .value = real_bits(field_float((struct field){.value = bits}))};
    default:
        return (struct arg){.type = ARG_INT, .value = (int64_t)bits};
    }
}

/* Or NULL. */
static const void *value_linked_to(const struct ftrace_payload *payload)
{
    const struct linked_value *link = ftrace_detail((struct ftrace_payload *)payload);
    const char *values = (const char *)payload - link->payload_ref * EVENT_STORE_REF_UNIT;
    return link->ref ? values + link->ref * EVENT_STORE_REF_UNIT : NULL;
}

void spell_fields(const struct arg_source *source, struct spelled_args *into)
{
    const struct ftrace_payload *payload = source->first;
    const struct ftrace_kind *kind = payload->kind;
    for (uint32_t rest = payload->present; rest; rest &= rest - 1) {
        uint32_t field = (uint32_t)__builtin_ctz(rest);
        const struct text *key = kind->key_texts[field];
        if (kind->text_fields >> field & 1) {
            struct bytes text = payload_text(payload, field);
            VEC_PUSH(into,
                     (struct spelled_arg){key, key, ARG_STRING, (int64_t)text_hash(text), text});
        } else if (field == kind->symbol_field && value_linked_to(payload)) {
            spelled_args_put_text(into, key, key, ARG_STRING, value_linked_to(payload));
        } else {
            struct arg number = number_arg(descriptor_field(kind->type, field)->kind,
                                           payload->cells[field - 1].number);
            spelled_args_put(into, key, key, number.type, number.value);
        }
    }
}

void spell_named_fields(const struct arg_source *source, struct spelled_args *into)
{
    packed_args_spell(value_linked_to(source->first), into);
}

static NOINLINE string_id name_of_unusual(struct import *import, const struct ftrace_event *event)
{
    struct ftrace_kind *kind = event->payload->kind;
    if (ftrace_number(event) == FtraceEvent_generic)
        return ftrace_string(import, event, GenericFtraceEvent_event_name);
    if (ftrace_has(event, kind->symbol_field))
        ftrace_symbol(import, event); /* A missing one is counted for each event. */
    const string_id name = kind_keys(import, kind)[0];
    kind->row_name = kind->symbol_field ? NULL_STRING : name;
    return name;
}

void ftrace_row_of_event(struct import *import, const struct ftrace_event *event)
{
    string_id name = event->payload->kind->row_name;
    if (UNLIKELY(!name))
        name = name_of_unusual(import, event);
    ftrace_row_add(import, event->ts, (struct ftrace_source){name, event->cpu, 0}, event->row_utid,
                   &event->payload->fields);
}
