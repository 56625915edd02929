#include "parser/ftrace/rows.h"

#include "generated/tables/ftrace.h"
#include "generated/wire/ftrace.h"
#include "parser/ftrace/kinds.h"
#include "parser/ftrace/symbol.h"
#include "parser/model/bounds.h"
#include "parser/model/machine.h"

struct ftrace_rows {
    struct map sources; /* _ftrace_source.id, by the bits of a struct ftrace_source. */
    int64_t last_ts;
};

IMPORT_STATE(rows_of, struct ftrace_rows)

static void cover_last_row(struct import *import)
{
    bounds_cover(import, rows_of(import)->last_ts);
}

static uint64_t source_key(struct ftrace_source source)
{
    return (uint64_t)source.name << 32 | (uint32_t)source.common_flags << 16 | source.cpu;
}

static const uint64_t *add_source(struct import *import, int64_t ts, struct ftrace_source source)
{
    uint64_t *id = map_add(&rows_of(import)->sources, source_key(source));
    *id = (uint64_t)ftrace_source_row_count(import->db);
    *ftrace_source_row_add(import->db) = (struct ftrace_source_row){
        .name = source.name, .cpu = source.cpu, .common_flags = source.common_flags};
    cpu_get(import, source.cpu);
    /* The first row comes this way, and only it and the last can move the trace's bounds. */
    bounds_cover(import, ts);
    import_on(import, HOOK_MERGED, cover_last_row);
    return id;
}

void ftrace_row_add(struct import *import, int64_t ts, struct ftrace_source source, uint32_t utid,
                    int64_t arg_set_id)
{
    struct ftrace_rows *rows = rows_of(import);
    const uint64_t *id = map_find(&rows->sources, source_key(source));
    if (UNLIKELY(!id))
        id = add_source(import, ts, source);
    rows->last_ts = ts;
    *ftrace_event_row_add(import->db) = (struct ftrace_event_row){
        .ts = ts, .source = (int64_t)*id, .utid = utid, .arg_set_id = arg_set_id};
}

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

static struct arg field_arg(struct import *import, const struct ftrace_event *event, uint32_t field)
{
    const struct ftrace_kind *kind = event->payload->kind;
    if (kind->text_fields >> field & 1)
        return (struct arg){.type = ARG_STRING, .value = ftrace_string(import, event, field)};
    string_id symbol = field == kind->symbol_field ? symbol_name(import, event) : NULL_STRING;
    if (symbol)
        return (struct arg){.type = ARG_STRING, .value = symbol};
    return number_arg(descriptor_field(kind->type, field)->kind, ftrace_u64(event, field));
}

static int64_t store_fields(struct import *import, const struct ftrace_event *event)
{
    const string_id *keys = kind_keys(import, event->payload->kind);
    struct arg args[FTRACE_FIELDS_MAX];
    size_t count = 0;
    for (uint32_t rest = event->payload->present; rest; rest &= rest - 1) {
        uint32_t field = (uint32_t)__builtin_ctz(rest);
        args[count] = field_arg(import, event, field);
        args[count].key = args[count].flat_key = keys[field];
        count++;
    }
    event->payload->name = keys[0];
    return count ? arg_set_store(import->db, args, count) : NULL_CELL;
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

static __attribute__((noinline)) int64_t store_args(struct import *import,
                                                    const struct ftrace_event *event)
{
    int64_t id = ftrace_number(event) == FtraceEvent_generic ? store_named_fields(import, event)
                                                             : store_fields(import, event);
    event->payload->args_memo = arg_set_to_memo(id);
    return id;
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
                   event->utid, arg_set_id);
}
