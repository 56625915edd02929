#include "parser/kernel/payload.h"

#include "base/hash.h"
#include "generated/wire/ftrace.h"
#include "model/packed.h"
#include "parser/kernel/atrace.h"
#include "parser/kernel/rows.h"

/* A cell holds the last of a repeated number, packed or not. */
static COLD struct field last_of_run(const struct ftrace_kind *kind, struct field field)
{
    const struct field_descriptor *descriptor = descriptor_field(kind->type, field.number);
    struct cursor run = cursor_over(field_is_packed(descriptor, field) ? field.bytes : NO_BYTES);
    for (struct field item; packed_next(&run, descriptor, &item);)
        field = item;
    return field;
}

static void decode_cells(struct ftrace_payload *payload, struct bytes message)
{
    const struct ftrace_kind *kind = payload->kind;
    union ftrace_cell *cells = payload->cells;
    struct cursor cursor = cursor_over(message);
    const uint8_t *start = cursor.at;
    uint64_t contents[FTRACE_FIELDS_MAX + 1];
    for (struct field field; cursor_next(&cursor, &field); start = cursor.at) {
        uint32_t bit = field.number <= FTRACE_FIELDS_MAX ? 1U << field.number : 0;
        if (UNLIKELY(field.type == WIRE_BYTES && kind->known_fields & ~kind->text_fields & bit))
            field = last_of_run(kind, field);
        if (!(kind->known_fields & bit) || !(kind->text_fields & bit) != (field.type != WIRE_BYTES))
            continue;
        payload->present |= bit;
        contents[field.number] = cells[field.number - 1].number = field.value;
        if (field.type == WIRE_BYTES) {
            while (*start++ & 0x80) /* Steps over the tag. */
                continue;
            cells[field.number - 1].text.offset = (uint32_t)((const char *)start - message.data);
            contents[field.number] = text_hash(field.bytes);
        }
    }
    uint64_t hash = kind->salt;
    for (uint32_t rest = payload->present; rest; rest &= rest - 1)
        hash += key_mix(key_mix(kind->salt + (rest & -rest), contents[__builtin_ctz(rest)]), 0);
    payload->fields.hash = hash;
    payload->fields.spell = payload->present ? spell_fields : NULL;
}

/* Its texts are refs until the merge first meets it. */
static void pack_mark(struct event_store *store, struct bytes print, struct atrace_mark *mark)
{
    const struct atrace_text text = atrace_parse(proto_find(print, PrintFtraceEvent_buf).bytes);
    *mark = atrace_mark_of(&text);
    mark->name = pack_text(store, text.name);
    mark->track = pack_text(store, text.track);
}

static void add_named_field(struct arg_list *args, struct bytes message)
{
    uint32_t key = args_text(args, proto_find(message, GenericFtraceEvent_Field_name).bytes);
    struct field value = proto_find(message, GenericFtraceEvent_Field_int_value);
    if (!value.number)
        value = proto_find(message, GenericFtraceEvent_Field_uint_value);
    struct bytes text = proto_find(message, GenericFtraceEvent_Field_str_value).bytes;
    if (value.number)
        args_put(args, key, key, ARG_INT, (int64_t)value.value);
    else if (text.data)
        args_put(args, key, key, ARG_STRING, args_text(args, text));
}

/* A `generic` event spells out the names of its fields. Returns the ref of their list. */
static uint32_t pack_named_fields(struct event_store *store, struct bytes message, uint64_t *hash)
{
    struct arg_list args = pack_args_new(store);
    PROTO_FOR_EACH (field, message)
        if (field.number == GenericFtraceEvent_field)
            add_named_field(&args, field.bytes);
    *hash = pack_args_hash(store, &args);
    uint32_t ref = pack_args_foreseen(store, &args, *hash);
    VEC_FREE(&args);
    return ref;
}

uint32_t payload_pack(struct event_store *store, struct ftrace_kind *kind, struct bytes message,
                      uint64_t hash, struct payload_context context)
{
    union {
        struct atrace_mark mark;
        struct linked_value link;
        uint64_t position;
    } detail = {.position = context.position};
    const bool is_generic = kind->handler.event == FtraceEvent_generic;
    uint64_t linked_hash = 0;
    if (kind->handler.event == FtraceEvent_print) {
        pack_mark(store, message, &detail.mark);
    } else if (kind->symbol_field) {
        linked_hash = context.symbol.data ? text_hash(context.symbol) : 0;
        detail.link = (struct linked_value){pack_hashed_text(store, context.symbol, linked_hash)};
    } else if (is_generic) {
        detail.link = (struct linked_value){pack_named_fields(store, message, &linked_hash)};
    }
    uint32_t ref = 0;
    const size_t head = sizeof(struct ftrace_payload) +
                        kind->cell_count * sizeof(union ftrace_cell) + kind->detail_size;
    struct ftrace_payload *payload =
        event_store_add_unlisted_value(store, head + message.size, &ref);
    event_store_list_value(store, &store->known_payloads, hash, ref);
    memset(payload, 0, head);
    payload->kind = kind;
    payload->text_ref = kind->handler.event == FtraceEvent_print ? detail.mark.name : 0;
    payload->size = (uint32_t)message.size;
    decode_cells(payload, message);
    payload->fields.hash += linked_hash;
    if (is_generic)
        payload->fields =
            (struct ftrace_fields){detail.link.ref ? spell_named_fields : NULL, linked_hash};
    if (is_generic || kind->symbol_field)
        detail.link.payload_ref = ref;
    memcpy(ftrace_detail(payload), &detail, MIN(kind->detail_size, sizeof detail));
    memcpy((char *)payload + head, message.data, message.size);
    return ref;
}
