/* Winscope's messages are dumps of the system's state, and nearly all of each becomes arguments. */
#include "generated/wire/packet.h"
#include "parser/winscope/winscope.h"

struct reader {
    struct import *import;
    const struct packet *packet;
    struct walker walker;
    struct arg_list args;
};

IMPORT_STATE(reader_of, struct reader)

/* The fields of a captured view, or of its capture, that stand for an interned text. */
#define INTERNED_FIELDS(X) \
    X(package_name) X(window_name) X(view_id) X(class_name) X(content_description) X(text)

struct bytes winscope_interned(struct import *import, const struct packet *packet, uint32_t field,
                               uint64_t iid)
{
    const struct bytes message = interned_or_counted(import, packet->state, field, iid);
    return message.data ? text_or_empty(proto_find(message, InternedString_str).bytes) : NO_BYTES;
}

/* The text takes the place of `NAME_iid`. One that is missing is marked, and keeps its number. */
static enum walk_verdict spell_out(struct walker *walker, struct field field)
{
#define X(name) {#name, InternedData_viewcapture_##name},
    static const struct {
        const char *name;
        uint32_t table;
    } texts[] = {INTERNED_FIELDS(X)};
#undef X
    struct reader *reader = walker->context;
    size_t at = 0;
    while (!bytes_start_with(walker_flat_key(walker), bytes_of(texts[at].name)))
        at++;
    const struct bytes text =
        winscope_interned(reader->import, reader->packet, texts[at].table, field.value);
    args_add_string(walker->args, texts[at].name,
                    text.data ? text : BYTES("STRING DE-INTERNING ERROR"));
    if (text.data)
        return WALK_HANDLED;
    import_count(reader->import, STAT_winscope_viewcapture_missing_interned_string_parse_errors);
    return WALK_DEFAULT;
}

#define X(name) {#name "_iid", spell_out},
static const struct field_hook field_hooks[] = {INTERNED_FIELDS(X){0}};
#undef X

struct walker *winscope_walk(struct import *import, const struct packet *packet, uint32_t type,
                             struct bytes message, uint64_t wanted)
{
    static const struct walker_hooks hooks = {.fields = field_hooks};
    struct reader *reader = reader_of(import);
    struct walker *walker = &reader->walker;
    if (!reader->import) {
        reader->import = import;
        reader->args = args_new(import->db);
        *walker = (struct walker){import->descriptors, &reader->args, &hooks, reader};
    }
    reader->packet = packet;
    reader->args.count = 0;
    walker_start_row(walker);
    if (wanted == ALL_FIELDS)
        walk_message(walker, type, message);
    else
        walk_chosen_fields(walker, type, message, wanted);
    stats_add(import->stats, STAT_tracemill_winscope_fields_skipped,
              walker->unknown_fields + walker->too_deep);
    walker->unknown_fields = walker->too_deep = 0;
    return walker;
}
