#include "parser/kernel/payload.h"

#include "base/hash.h"
#include "generated/wire/ftrace.h"
#include "model/packed.h"
#include "parser/kernel/atrace.h"
#include "parser/kernel/symbol.h"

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
    payload->hash = key_mix(kind->salt, payload->present);
    for (uint32_t rest = payload->present; rest; rest &= rest - 1)
        payload->hash = key_mix(key_mix(payload->hash, contents[__builtin_ctz(rest)]), 0);
}

/* Its texts are refs until the merge first meets it. */
static struct atrace_mark pack_mark(struct event_store *store, struct bytes print,
                                    uint64_t *name_hash)
{
    struct atrace_text text = atrace_parse(proto_find(print, PrintFtraceEvent_buf).bytes);
    struct atrace_mark mark = atrace_mark_of(&text);
    *name_hash = text_hash(text.name);
    mark.name = pack_hashed_text(store, text.name, *name_hash);
    mark.track = pack_text(store, text.track);
    return mark;
}

uint32_t payload_pack(struct event_store *store, struct ftrace_kind *kind, struct bytes message,
                      uint64_t hash, struct payload_context context)
{
    union {
        struct atrace_mark mark;
        struct symbol_detail symbol;
        uint64_t position;
    } detail = {.position = context.position};
    const bool is_print = kind->handler.event == FtraceEvent_print;
    uint64_t name_hash = 0;
    if (is_print)
        detail.mark = pack_mark(store, message, &name_hash);
    else if (kind->symbol_field)
        detail.symbol = (struct symbol_detail){pack_text(store, context.symbol)};
    uint32_t ref = 0;
    size_t size = kind->cell_count * sizeof(union ftrace_cell) + kind->detail_size + message.size;
    struct ftrace_payload *payload =
        event_store_add_value(store, hash, sizeof *payload + size, &ref);
    payload->kind = kind;
    payload->size = (uint32_t)message.size;
    payload->text_ref = is_print ? detail.mark.name : 0;
    payload->text_hash = (uint32_t)name_hash;
    decode_cells(payload, message);
    char *rest = mempcpy(ftrace_detail(payload), &detail, kind->detail_size);
    memcpy(rest, message.data, message.size);
    return ref;
}
