/* ProtoLog: an entry holds only a hash of its log statement and the values to format. The
 * statements are in a dictionary, which comes anywhere in the trace and usually last. */
#include "generated/wire/packet.h"
#include "parser/winscope/winscope.h"

#include <inttypes.h>

#define TEXT_BYTES_MAX MIB

enum { LEVEL_WARN = 4, STATEMENTS_PER_HASH_MAX = 16 };

#define CONFLICT_TAG "COLLISION_GROUP"

/* An entry has a list of values of each kind. */
enum kind { INTEGERS, REALS, BOOLEANS, TEXTS, KINDS };

struct statement {
    string_id format, location;
    int32_t level;
    uint32_t group;
    uint32_t wants[KINDS];
};

struct homonyms {
    VEC(struct statement) statements;
};

struct dictionary {
    struct map by_hash;      /* Of struct homonyms. */
    struct map tags;         /* By group. */
    VEC(struct bytes) texts; /* Of the entry at hand, */
    struct buffer line;      /* and what it says. */
};

IMPORT_STATE(dictionary_of, struct dictionary)

/* KINDS if the letter after a % takes no value. */
static enum kind kind_of(char letter)
{
    static const char *const letters[KINDS] = {"dox", "feg", "b", "s"};
    enum kind kind = 0;
    while (kind < KINDS && !memchr(letters[kind], letter, strlen(letters[kind])))
        kind++;
    return kind;
}

static void learn_statement(struct import *import, const Winscope__LogDictionary__Statement *given)
{
    const struct bytes format = text_or_empty(FIELD_TEXT(given, message));
    struct statement statement = {intern(import->db, format),
                                  FIELD_STRING(import->db, given, location), given->level,
                                  given->group_id};
    for (size_t at = 0; at + 1 < format.size; at++)
        if (format.data[at] == '%' && kind_of(format.data[++at]) != KINDS)
            statement.wants[kind_of(format.data[at])]++;
    struct homonyms *known =
        map_object(&dictionary_of(import)->by_hash, given->message_id, sizeof *known);
    VEC_FOR_EACH (other, &known->statements)
        if (memcmp(other, &statement, sizeof statement) == 0)
            return;
    if (known->statements.count < STATEMENTS_PER_HASH_MAX)
        VEC_PUSH(&known->statements, statement);
    else
        import_count(import, STAT_tracemill_protolog_past_limit);
}

static void learn_group(struct import *import, const Winscope__LogDictionary__Group *group)
{
    string_id tag = intern(import->db, text_or_empty(FIELD_TEXT(group, tag)));
    uint64_t *known = map_slot(&dictionary_of(import)->tags, group->id);
    if (*known && *known != tag) {
        import_count(import, STAT_winscope_protolog_group_tag_collision);
        tag = intern_c(import->db, CONFLICT_TAG);
    }
    *known = tag;
}

void protolog_dictionary_scan(struct import *import, const struct packet *packet)
{
    Winscope__LogDictionary *part =
        PACKET_UNPACK(import, packet->payload, winscope__log_dictionary);
    if (!part)
        return;
    for (size_t i = 0; i < part->n_groups; i++)
        learn_group(import, part->groups[i]);
    for (size_t i = 0; i < part->n_messages; i++)
        learn_statement(import, part->messages[i]);
    PACKET_FREE(part);
}

static size_t value_count(const Winscope__LogEntry *entry, enum kind kind)
{
    const size_t counts[KINDS] = {entry->n_sint64_params, entry->n_double_params,
                                  entry->n_boolean_params, entry->n_str_param_iids};
    return counts[kind];
}

static bool fits(const struct statement *statement, const Winscope__LogEntry *entry)
{
    for (enum kind kind = 0; kind < KINDS; kind++)
        if (statement->wants[kind] != value_count(entry, kind))
            return false;
    return true;
}

static void append_value(struct dictionary *dictionary, const Winscope__LogEntry *entry,
                         char letter, size_t index)
{
    struct buffer *line = &dictionary->line;
    if (letter == 's')
        buffer_append(line, dictionary->texts.items[index]);
    else if (letter == 'b')
        buffer_printf(line, "%s", entry->boolean_params[index] ? "true" : "false");
    else if (kind_of(letter) == REALS)
        buffer_printf(line,
                      letter == 'f'   ? "%f"
                      : letter == 'e' ? "%e"
                                      : "%g",
                      entry->double_params[index]);
    else
        buffer_printf(line,
                      letter == 'd'   ? "%" PRId64
                      : letter == 'o' ? "%" PRIo64
                                      : "%" PRIx64,
                      entry->sint64_params[index]);
}

static void append_statement(struct import *import, const struct statement *statement,
                             const Winscope__LogEntry *entry)
{
    struct dictionary *dictionary = dictionary_of(import);
    struct buffer *line = &dictionary->line;
    size_t used[KINDS] = {0};
    for (struct bytes rest = text_of(import->db, statement->format); rest.size;) {
        if (line->count > TEXT_BYTES_MAX) {
            import_count(import, STAT_tracemill_protolog_past_limit);
            return;
        }
        const size_t size = rest.data[0] == '%' && rest.size > 1 ? 2 : 1;
        const char letter = rest.data[size - 1];
        const enum kind kind = size == 2 ? kind_of(letter) : KINDS;
        if (kind == KINDS) {
            buffer_append(line, bytes_head(rest, letter == '%' ? 1 : size));
        } else if (used[kind] < value_count(entry, kind)) {
            append_value(dictionary, entry, letter, used[kind]++);
        } else {
            buffer_append(line, BYTES("[MISSING_PARAM]"));
            import_count(import, STAT_winscope_protolog_param_mismatch);
        }
        rest = bytes_after(rest, size);
    }
    bool has_spare = false;
    for (enum kind kind = 0; kind < KINDS; kind++)
        has_spare |= used[kind] < value_count(entry, kind);
    stats_add(import->stats, STAT_winscope_protolog_param_mismatch, has_spare);
}

/* Among statements with one hash, it is the one that takes the entry's values. NULL if that is not
 * exactly one. */
static const struct statement *pick_statement(struct import *import, const struct homonyms *known,
                                              const Winscope__LogEntry *entry, size_t *fitting)
{
    if (known->statements.count == 1)
        return known->statements.items;
    const struct statement *last = NULL;
    VEC_FOR_EACH (statement, &known->statements)
        if (fits(statement, entry)) {
            last = statement;
            ++*fitting;
        }
    import_count(import, *fitting == 1 ? STAT_winscope_protolog_message_collision_resolved
                                       : STAT_winscope_protolog_message_collision);
    return *fitting == 1 ? last : NULL;
}

/* In Perfetto's words, down to the doubled 0x, since queries match them. */
static void append_candidates(struct import *import, const struct homonyms *known,
                              const Winscope__LogEntry *entry, size_t fitting)
{
    struct buffer *line = &dictionary_of(import)->line;
    buffer_printf(line, "<PROTOLOG COLLISION (id=0x0x%" PRIx64 ") %s", entry->message_id,
                  fitting ? "MULTIPLE TYPE MATCHES : " : "NO TYPE MATCH");
    VEC_FOR_EACH (statement, &known->statements) {
        if (!fits(statement, entry))
            continue;
        buffer_append(line, BYTES("'"));
        append_statement(import, statement, entry);
        buffer_append(line, --fitting ? BYTES("',\n ") : BYTES("'"));
    }
    buffer_append(line, BYTES(">"));
}

static string_id tag_of(struct import *import, uint32_t group)
{
    const uint64_t *tag = map_find(&dictionary_of(import)->tags, group);
    if (!tag)
        import_count(import, STAT_winscope_protolog_group_tag_missing);
    return tag ? (string_id)*tag : intern_c(import->db, "UNKNOWN_GROUP");
}

static void fill_row(struct import *import, struct protolog_row *row, const struct homonyms *known,
                     const Winscope__LogEntry *entry)
{
    static const char *const levels[] = {"UNKNOWN", "DEBUG", "VERBOSE", "INFO",
                                         "WARN",    "ERROR", "WTF"};
    struct buffer *line = &dictionary_of(import)->line;
    line->count = 0;
    size_t fitting = 0;
    const struct statement *statement = pick_statement(import, known, entry, &fitting);
    if (statement)
        append_statement(import, statement, entry);
    else
        append_candidates(import, known, entry, fitting);
    const int32_t level = statement ? statement->level : LEVEL_WARN;
    row->level = intern_c(import->db, NAME_OR(levels, level, levels[0]));
    row->tag = statement ? tag_of(import, statement->group) : intern_c(import->db, CONFLICT_TAG);
    row->message = intern(import->db, text_or_empty(buffer_bytes(line)));
    row->location = statement ? statement->location : NULL_STRING;
}

void protolog_apply(struct import *import, const struct packet *packet)
{
    Winscope__LogEntry *entry = PACKET_UNPACK(import, packet->payload, winscope__log_entry);
    if (!entry)
        return;
    struct dictionary *dictionary = dictionary_of(import);
    dictionary->texts.count = 0;
    for (size_t i = 0; i < entry->n_str_param_iids; i++) {
        const struct bytes text = winscope_interned(
            import, packet, InternedData_protolog_string_args, entry->str_param_iids[i]);
        if (!text.data)
            import_count(import, STAT_winscope_protolog_missing_interned_arg_parse_errors);
        VEC_PUSH(&dictionary->texts, text.data ? text : BYTES("<ERROR>"));
    }
    struct bytes stack = NO_BYTES;
    if (entry->has_stacktrace_iid) {
        stack = winscope_interned(import, packet, InternedData_protolog_stacktrace,
                                  entry->stacktrace_iid);
        if (!stack.data)
            import_count(import, STAT_winscope_protolog_missing_interned_stacktrace_parse_errors);
    }
    struct protolog_row *row = protolog_row_add(import->db);
    row->ts = packet->ts;
    const struct homonyms *known = map_find_object(&dictionary->by_hash, entry->message_id);
    if (known) {
        fill_row(import, row, known, entry);
        row->stacktrace = intern(import->db, stack);
        /* Perfetto also counts a missing stack as a value that does not fit. */
        if (entry->has_stacktrace_iid && !stack.data)
            import_count(import, STAT_winscope_protolog_param_mismatch);
    } else {
        import_count(import, STAT_winscope_protolog_message_decoding_failed);
    }
    PACKET_FREE(entry);
}
