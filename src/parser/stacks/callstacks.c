#include "parser/stacks/callstacks.h"

#include "generated/tables/stacks.h"
#include "generated/wire/packet.h"
#include "generated/wire/profiles.h"
#include "model/frames.h"
#include "parser/proto/field_values.h"
#include "parser/proto/packet.h"
#include "parser/stacks/deobfuscation.h"

/* Components are ids, so a short message could otherwise ask for a path of any length. */
enum { MAPPING_PATH_MAX = 16 * KIB };

struct callstacks {
    struct map known;       /* Row ids, by generation, process, InternedData field and iid. */
    int64_t kernel_mapping; /* Its id + 1. */
    struct buffer path;
};

IMPORT_STATE(callstacks_of, struct callstacks)

/* Where the ids in a message are looked up: in a sequence, or else in a dump. */
struct scope {
    struct import *import;
    const struct sequence_state *state;
    int64_t upid;
    struct dump_callstacks *dump;
};

/* Mappings, frames and callstacks: each refers to the one before by id, and becomes a row. */
struct part {
    uint32_t interned_field, dump_field;
    enum stat_name missing;
    int64_t (*import)(const struct scope *scope, struct bytes message);
};

static int64_t import_mapping(const struct scope *scope, struct bytes message);
static int64_t import_frame(const struct scope *scope, struct bytes message);
static int64_t import_callstack(const struct scope *scope, struct bytes message);

static const struct part mappings = {InternedData_mappings, ProfilePacket_mappings,
                                     STAT_stackprofile_invalid_mapping_id, import_mapping};
static const struct part frames = {InternedData_frames, ProfilePacket_frames,
                                   STAT_stackprofile_invalid_frame_id, import_frame};
static const struct part stacks = {InternedData_callstacks, ProfilePacket_callstacks,
                                   STAT_stackprofile_invalid_callstack_id, import_callstack};

static int64_t find_in_dump(const struct dump_callstacks *dump, uint32_t field, uint64_t id)
{
    const uint64_t *known = map_find(&dump->known, key_mix(field, id));
    return known ? (int64_t)*known : NULL_CELL;
}

/* Of two with one id, the first holds. */
static void add_to_dump(struct dump_callstacks *dump, uint32_t field, struct bytes message,
                        int64_t value)
{
    uint64_t key = key_mix(field, proto_find(message, InternedString_iid).value);
    if (value != NULL_CELL && !map_find(&dump->known, key))
        *map_add(&dump->known, key) = value;
}

static int64_t resolve(const struct scope *scope, const struct part *part, uint64_t iid)
{
    struct import *import = scope->import;
    if (scope->dump) {
        int64_t row = find_in_dump(scope->dump, part->dump_field, iid);
        stats_add(import->stats, part->missing, row == NULL_CELL);
        return row;
    }
    struct map *known = &callstacks_of(import)->known;
    uint64_t key = key_mix(scope->state->generation->serial, scope->upid);
    key = key_mix(key_mix(key, part->interned_field), iid);
    const uint64_t *found = map_find(known, key);
    if (found)
        return (int64_t)*found;

    struct bytes message = interned_or_counted(import, scope->state, part->interned_field, iid);
    if (!message.data) {
        import_count(import, part->missing);
        return NULL_CELL;
    }
    int64_t row = part->import(scope, message);
    if (row != NULL_CELL)
        *map_add(known, key) = row;
    return row;
}

/* A dump has one table of strings, in which id 0 is empty. */
static bool resolve_text(const struct scope *scope, uint32_t field, uint64_t iid,
                         struct bytes *text)
{
    struct bytes message = BYTES("");
    if (!scope->dump) {
        message = interned_or_counted(scope->import, scope->state, field, iid);
    } else if (iid) {
        int64_t at = find_in_dump(scope->dump, ProfilePacket_strings, iid);
        message = at == NULL_CELL ? NO_BYTES : scope->dump->strings.items[at];
    }
    if (!message.data) {
        import_count(scope->import, STAT_stackprofile_invalid_string_id);
        return false;
    }
    *text = proto_find(message, InternedString_str).bytes;
    if (!text->data)
        *text = BYTES("");
    return true;
}

/* Android gives a path as its components, and Chrome as one absolute path. */
static struct bytes mapping_path(const struct scope *scope, struct bytes message)
{
    struct buffer *path = &callstacks_of(scope->import)->path;
    path->count = 0;
    FOR_EACH_NUMBER (iid, message, Mapping_path_string_ids) {
        struct bytes component;
        if (!resolve_text(scope, InternedData_mapping_paths, iid, &component))
            break;
        if (path->count + component.size >= MAPPING_PATH_MAX) {
            import_count(scope->import, STAT_stackprofile_parser_error);
            break;
        }
        buffer_append(path, BYTES("/"));
        buffer_append(path, component);
    }
    struct bytes joined = buffer_bytes(path);
    return bytes_after(joined, bytes_start_with(joined, BYTES("//")));
}

/* traced_perf puts kernel frames in a mapping that has nothing but this name. */
static bool is_kernel(const struct mapping *mapping)
{
    return !mapping->start && !mapping->end && !mapping->exact_offset && !mapping->build_id.data &&
           bytes_equal(mapping->name, BYTES("/kernel"));
}

static int64_t row_of_mapping(struct import *import, const struct mapping *mapping, bool is_shared)
{
    const int64_t next = stack_profile_mapping_row_count(import->db);
    const int64_t row = is_shared ? mapping_intern(import, mapping) : mapping_add(import, mapping);
    /* Offline symbolizers find a pushed test binary by its build id only. */
    if (row == next && !mapping->build_id.size &&
        bytes_start_with(mapping->name, BYTES("/data/local/tmp/")))
        import_count(import, STAT_symbolization_tmp_build_id_not_found);
    return row;
}

static int64_t import_mapping(const struct scope *scope, struct bytes message)
{
    struct import *import = scope->import;
    const struct field_set fields = fields_of(message);
    struct mapping mapping = {
        .name = mapping_path(scope, message),
        .start = fields_number(&fields, Mapping_start),
        .end = fields_number(&fields, Mapping_end),
        .exact_offset = fields_number(&fields, Mapping_exact_offset),
        .start_offset = fields_number(&fields, Mapping_start_offset),
        .load_bias = fields_number(&fields, Mapping_load_bias),
    };
    uint64_t build_id = fields_number(&fields, Mapping_build_id);
    if ((build_id || scope->dump) &&
        !resolve_text(scope, InternedData_build_ids, build_id, &mapping.build_id))
        return NULL_CELL;
    /* Even without a map, it counts the paths in which no package can be found. */
    import_on(import, HOOK_MERGED, deobfuscate_frames);
    if (scope->dump)
        return row_of_mapping(import, &mapping, true);

    if (!mapping.build_id.size)
        mapping.build_id = NO_BYTES;
    if (is_kernel(&mapping)) {
        int64_t *kernel = &callstacks_of(import)->kernel_mapping;
        if (!*kernel)
            *kernel = mapping_add(import, &mapping) + 1;
        return *kernel - 1;
    }
    bool is_in_process = scope->upid != NULL_CELL && mapping.start != mapping.end;
    return row_of_mapping(import, &mapping, !is_in_process);
}

static string_id frame_type(struct database *db, const struct field_set *frame)
{
    if (!fields_have(frame, Frame_kind))
        return intern(db, fields_bytes(frame, Frame_kind_str));
    uint64_t kind = fields_number(frame, Frame_kind);
    return kind ? enum_word(db, ENUM_Frame_Kind, BYTES("KIND_"), kind, NULL) : NULL_STRING;
}

static int64_t import_frame(const struct scope *scope, struct bytes message)
{
    struct import *import = scope->import;
    const struct field_set fields = fields_of(message);
    struct frame_source source = {.line = fields_uint32_cell(&fields, Frame_line_number)};
    uint64_t function = fields_number(&fields, Frame_function_name_id);
    if ((function || scope->dump) &&
        !resolve_text(scope, InternedData_function_names, function, &source.function))
        return NULL_CELL;
    uint64_t file = fields_number(&fields, Frame_source_path_iid);
    if (file && !resolve_text(scope, InternedData_source_paths, file, &source.file))
        return NULL_CELL;

    int64_t frame;
    uint64_t mapping_iid = fields_number(&fields, Frame_mapping_id);
    if (mapping_iid || scope->dump) {
        int64_t mapping = resolve(scope, &mappings, mapping_iid);
        if (mapping == NULL_CELL)
            return NULL_CELL;
        frame = frame_at_address(import, mapping, fields_number(&fields, Frame_rel_pc), &source);
    } else {
        int64_t mapping = mapping_placeholder(import, "", scope->state->generation->serial);
        frame = frame_of_source(import, mapping, &source);
    }
    string_id type = frame_type(import->db, &fields);
    if (type)
        stack_profile_frame_row_at(import->db, frame)->type = type;
    return frame;
}

static int64_t import_callstack(const struct scope *scope, struct bytes message)
{
    int64_t callsite = NULL_CELL;
    FOR_EACH_NUMBER (iid, message, Callstack_frame_ids) {
        int64_t frame = resolve(scope, &frames, iid);
        if (frame == NULL_CELL)
            return NULL_CELL;
        callsite = callsite_intern(scope->import, callsite, frame);
    }
    if (callsite == NULL_CELL)
        import_count(scope->import, STAT_stackprofile_empty_callstack);
    return callsite;
}

int64_t callstack_of_iid(struct import *import, const struct sequence_state *state, int64_t upid,
                         uint64_t iid)
{
    return resolve(&(struct scope){.import = import, .state = state, .upid = upid}, &stacks, iid);
}

int64_t mapping_of_iid(struct import *import, const struct sequence_state *state, int64_t upid,
                       uint64_t iid)
{
    return resolve(&(struct scope){.import = import, .state = state, .upid = upid}, &mappings, iid);
}

int64_t callstack_inline(struct import *import, const char *mapping_name, struct bytes callstack)
{
    int64_t mapping = mapping_placeholder(import, mapping_name, 0);
    int64_t callsite = NULL_CELL;
    FOR_EACH_MESSAGE (frame, callstack, InlineCallstack_frames) {
        const struct field_set fields = fields_of(frame);
        const struct frame_source source = {
            .function = fields_bytes(&fields, InlineCallstack_Frame_function_name),
            .file = fields_bytes(&fields, InlineCallstack_Frame_source_file),
            .line = fields_uint32_cell(&fields, InlineCallstack_Frame_line_number),
        };
        callsite = callsite_intern(import, callsite, frame_of_source(import, mapping, &source));
    }
    return callsite;
}

void dump_callstacks_add(struct import *import, struct dump_callstacks *dump,
                         struct bytes profile_packet)
{
    FOR_EACH_MESSAGE (string, profile_packet, ProfilePacket_strings) {
        add_to_dump(dump, ProfilePacket_strings, string, (int64_t)dump->strings.count);
        VEC_PUSH(&dump->strings, string);
    }
    static const struct part *const parts[] = {&mappings, &frames, &stacks};
    const struct scope scope = {.import = import, .dump = dump};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        FOR_EACH_MESSAGE (message, profile_packet, parts[i]->dump_field)
            add_to_dump(dump, parts[i]->dump_field, message, parts[i]->import(&scope, message));
}

int64_t dump_callstacks_find(const struct dump_callstacks *dump, uint64_t id)
{
    return find_in_dump(dump, ProfilePacket_callstacks, id);
}

void dump_callstacks_free(struct dump_callstacks *dump)
{
    map_free(&dump->known);
    VEC_FREE(&dump->strings);
}
