#include "parser/kernel/rows.h"

#include "generated/wire/ftrace.h"
#include "model/ftrace_rows.h"
#include "parser/kernel/kinds.h"
#include "parser/kernel/symbol.h"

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

/* The source is a payload, and the name of its symbol or NULL. */
static void spell_fields(const struct arg_source *source, struct spelled_args *into)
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
        } else if (field == kind->symbol_field && source->second) {
            spelled_args_put_text(into, key, key, ARG_STRING, source->second);
        } else {
            struct arg number = number_arg(descriptor_field(kind->type, field)->kind,
                                           payload->cells[field - 1].number);
            spelled_args_put(into, key, key, number.type, number.value);
        }
    }
}

static int64_t store_fields(struct import *import, const struct ftrace_event *event)
{
    struct ftrace_payload *payload = event->payload;
    payload->name = kind_keys(import, payload->kind)[0];
    if (!payload->present)
        return NULL_CELL;
    const struct text *symbol = ftrace_has(event, payload->kind->symbol_field)
                                    ? strings_at(&import->db->strings, symbol_name(import, event))
                                    : NULL;
    return arg_set_refer(import->db, payload->hash + (symbol ? symbol->hash : 0),
                         (struct arg_source){spell_fields, payload, {symbol}});
}

static void add_named_field(struct arg_list *args, struct bytes message)
{
    string_id key = args_text(args, proto_find(message, GenericFtraceEvent_Field_name).bytes);
    struct field value = proto_find(message, GenericFtraceEvent_Field_int_value);
    if (!value.number)
        value = proto_find(message, GenericFtraceEvent_Field_uint_value);
    struct bytes text = proto_find(message, GenericFtraceEvent_Field_str_value).bytes;
    if (value.number)
        args_put(args, key, key, ARG_INT, (int64_t)value.value);
    else if (text.data)
        args_put(args, key, key, ARG_STRING, args_text(args, text));
}

/* A `generic` event spells out its own name and those of its fields. */
static int64_t store_named_fields(struct import *import, const struct ftrace_event *event)
{
    event->payload->name = ftrace_string(import, event, GenericFtraceEvent_event_name);
    struct arg_list args = args_new(import->db);
    PROTO_FOR_EACH (field, ftrace_message(event))
        if (field.number == GenericFtraceEvent_field)
            add_named_field(&args, field.bytes);
    int64_t id = args_commit(import->db, &args);
    VEC_FREE(&args);
    return id;
}

static NOINLINE int64_t store_args(struct import *import, const struct ftrace_event *event)
{
    int64_t id = ftrace_number(event) == FtraceEvent_generic ? store_named_fields(import, event)
                                                             : store_fields(import, event);
    event->payload->args_memo = arg_set_to_memo(id);
    /* Perfetto's column cannot be NULL, so an event with no fields points at the first set. */
    return id == NULL_CELL ? 0 : id;
}

void ftrace_row_of_event(struct import *import, const struct ftrace_event *event)
{
    const struct ftrace_payload *payload = event->payload;
    if (UNLIKELY(ftrace_has(event, payload->kind->symbol_field)))
        ftrace_symbol(import, event); /* A missing one is counted for each event. */
    int64_t arg_set_id = LIKELY(arg_set_memo_is_valid(import->db, payload->args_memo))
                             ? arg_set_from_memo(payload->args_memo)
                             : store_args(import, event);
    ftrace_row_add(import, event->ts, (struct ftrace_source){payload->name, event->cpu, 0},
                   event->row_utid, arg_set_id);
}
