/* pprof's profile.proto: a sum of each sample type for each stack. Its parts may come in any order
 * and refer to each other by id, so there is one pass over the file for each kind of part. */
#include "generated/tables/stacks.h"
#include "model/aggregates.h"
#include "model/frames.h"
#include "parser/format.h"
#include "parser/pprof/shape.h"
#include "parser/text.h"
#include "storage/arg_sets.h"

#define UNKNOWN BYTES("[unknown]")

enum { LABEL_KEY_BYTES_MAX = 256 };

struct placed_mapping {
    int64_t id;
    uint64_t start;
};

struct function {
    string_id name, file;
    int64_t start_line;
};

struct profile {
    struct import *import;
    VEC(struct bytes) parts[PROFILE_STRING + 1]; /* The repeated fields, by number. */
    struct field last[PROFILE_FIELDS];           /* The others. */
    VEC(uint64_t) comments;
    struct map mappings, functions; /* Objects, by the file's id. */
    struct map frames;              /* A row's id + 1, by the id of a location. */
    VEC(int64_t) types, stack;
    struct arg_list args;
    struct map label_counts;
};

static void count_bad_reference(const struct profile *profile)
{
    import_count(profile->import, STAT_tracemill_pprof_bad_references);
}

static struct bytes text_at(const struct profile *profile, uint64_t index, struct bytes otherwise)
{
    if (index < profile->parts[PROFILE_STRING].count)
        return profile->parts[PROFILE_STRING].items[index];
    count_bad_reference(profile);
    return otherwise;
}

static struct bytes text_in(const struct profile *profile, struct field field,
                            struct bytes otherwise)
{
    return field.number ? text_at(profile, field.value, otherwise) : otherwise;
}

static void list_parts(struct profile *profile, struct bytes trace)
{
    struct import *import = profile->import;
    struct cursor fields = cursor_over(trace);
    const char *start = trace.data;
    for (struct field field; cursor_next(&fields, &field); start = (const char *)fields.at) {
        if (!pprof_field_is_sound(field))
            import_count_corrupt(import, import->stats,
                                 (struct bytes){start, (size_t)((const char *)fields.at - start)});
        else if (field.number >= PROFILE_FIELDS)
            import_count(import, STAT_tracemill_pprof_fields_skipped);
        else if (field.number <= PROFILE_STRING)
            VEC_PUSH(&profile->parts[field.number], field.bytes);
        else
            profile->last[field.number] = field;
    }
    FOR_EACH_NUMBER (comment, trace, PROFILE_COMMENT)
        VEC_PUSH(&profile->comments, comment);
    if (fields.malformed)
        mark_truncated(import, import->stats, start);
}

static void read_mapping(struct profile *profile, struct bytes message)
{
    const struct field_set fields = fields_of(message);
    const struct mapping mapping = {
        .name = text_in(profile, fields_get(&fields, MAPPING_FILENAME), UNKNOWN),
        .build_id = text_in(profile, fields_get(&fields, MAPPING_BUILD_ID), NO_BYTES),
        .start = fields_number(&fields, MAPPING_START),
        .end = fields_number(&fields, MAPPING_LIMIT),
        .exact_offset = fields_number(&fields, MAPPING_OFFSET),
    };
    struct placed_mapping *placed =
        map_object(&profile->mappings, fields_number(&fields, MAPPING_ID), sizeof *placed);
    *placed = (struct placed_mapping){mapping_intern(profile->import, &mapping), mapping.start};
}

static void read_function(struct profile *profile, struct bytes message)
{
    struct database *db = profile->import->db;
    const struct field_set fields = fields_of(message);
    const struct bytes system_name =
        text_in(profile, fields_get(&fields, FUNCTION_SYSTEM_NAME), UNKNOWN);
    struct function *function =
        map_object(&profile->functions, fields_number(&fields, FUNCTION_ID), sizeof *function);
    function->name = intern(db, text_in(profile, fields_get(&fields, FUNCTION_NAME), system_name));
    function->file = intern(db, text_in(profile, fields_get(&fields, FUNCTION_FILENAME), NO_BYTES));
    function->start_line = (int64_t)fields_number(&fields, FUNCTION_START_LINE);
}

/* Adds a symbol for each line, the innermost first. Returns a hash of their functions' names. */
static uint64_t add_symbols(struct profile *profile, struct bytes location)
{
    struct database *db = profile->import->db;
    const int64_t set = stack_profile_symbol_row_count(db);
    struct stack_profile_symbol_row *symbol = NULL;
    uint64_t names = 0;
    FOR_EACH_MESSAGE (line, location, LOCATION_LINE) {
        const uint64_t id = proto_find(line, LINE_FUNCTION).value;
        const struct function *function = map_find_object(&profile->functions, id);
        if (!function) {
            if (id)
                count_bad_reference(profile);
            continue;
        }
        int64_t number = (int64_t)proto_find(line, LINE_NUMBER).value;
        number = number > 0 ? number : function->start_line;
        symbol = stack_profile_symbol_row_add(db);
        *symbol = (struct stack_profile_symbol_row){.symbol_set_id = set,
                                                    .name = function->name,
                                                    .source_file = function->file,
                                                    .line_number = number > 0 ? number : NULL_CELL,
                                                    .inlined = true};
        names = key_mix(names, function->name);
    }
    if (symbol)
        symbol->inlined = false;
    return names;
}

static void read_location(struct profile *profile, struct bytes message)
{
    struct import *import = profile->import;
    struct database *db = import->db;
    const struct field_set fields = fields_of(message);
    const uint64_t id = fields_number(&fields, LOCATION_ID),
                   mapping_id = fields_number(&fields, LOCATION_MAPPING);
    const struct placed_mapping *known = map_find_object(&profile->mappings, mapping_id);
    if (!known && mapping_id)
        count_bad_reference(profile);
    /* Nothing says that two locations without a mapping are in the same binary. */
    const struct placed_mapping mapping =
        known ? *known : (struct placed_mapping){mapping_placeholder(import, UNKNOWN.data, id)};
    uint64_t rel_pc = fields_number(&fields, LOCATION_ADDRESS);
    rel_pc -= rel_pc >= mapping.start ? mapping.start : 0;

    const int64_t set = stack_profile_symbol_row_count(db);
    const uint64_t names = add_symbols(profile, message);
    const bool has_symbols = stack_profile_symbol_row_count(db) > set;
    const struct frame_source source = {
        has_symbols ? text_of(db, stack_profile_symbol_row_at(db, set)->name) : UNKNOWN,
        .line = NULL_CELL};
    int64_t frame = frame_at_address(import, mapping.id, rel_pc, &source);
    if (has_symbols) {
        /* Where a writer gives no addresses, one function may be inlined into different ones. */
        frame = frame_variant(import, frame, names);
        stack_profile_frame_row_at(db, frame)->symbol_set_id = set;
    }
    *map_slot(&profile->frames, id) = (uint64_t)frame + 1;
}

/* What the file says of all its sample types, as an arg set. */
static int64_t describe_profile(struct profile *profile)
{
    static const struct {
        const char *key;
        uint32_t number;
        enum arg_type type;
    } facts[] = {
        {"time_nanos", PROFILE_TIME, ARG_INT},
        {"duration_nanos", PROFILE_DURATION, ARG_INT},
        {"period", PROFILE_PERIOD, ARG_INT},
        {"drop_frames", PROFILE_DROP_FRAMES, ARG_STRING},
        {"keep_frames", PROFILE_KEEP_FRAMES, ARG_STRING},
        {"doc_url", PROFILE_DOC_URL, ARG_STRING},
    };
    struct database *db = profile->import->db;
    struct arg_list *args = &profile->args;
    for (size_t i = 0; i < COUNT_OF(facts); i++) {
        const struct field field = profile->last[facts[i].number];
        if (field.value && facts[i].type == ARG_STRING)
            args_add_string(args, facts[i].key, text_in(profile, field, UNKNOWN));
        else if (field.value)
            args_add(args, facts[i].key, ARG_INT, (int64_t)field.value);
    }
    const struct field_set period = fields_of(profile->last[PROFILE_PERIOD_TYPE].bytes);
    if (fields_number(&period, VALUE_TYPE))
        args_add_string(args, "period_type",
                        text_in(profile, fields_get(&period, VALUE_TYPE), UNKNOWN));
    if (fields_number(&period, VALUE_UNIT))
        args_add_string(args, "period_unit",
                        text_in(profile, fields_get(&period, VALUE_UNIT), UNKNOWN));
    for (size_t i = 0; i < profile->comments.count; i++)
        args_put(args, intern_printf(db, "comment[%zu]", i), intern_c(db, "comment"), ARG_STRING,
                 intern(db, text_at(profile, profile->comments.items[i], UNKNOWN)));
    return args_commit(db, args);
}

/* The one that the file names, or else the last. */
static const struct bytes *default_type(const struct profile *profile)
{
    const struct bytes wanted = text_in(profile, profile->last[PROFILE_DEFAULT_TYPE], NO_BYTES);
    const struct bytes *found = NULL;
    VEC_FOR_EACH (type, &profile->parts[PROFILE_SAMPLE_TYPE]) {
        found = type;
        if (wanted.size &&
            bytes_equal(text_in(profile, proto_find(*type, VALUE_TYPE), NO_BYTES), wanted))
            break;
    }
    return found;
}

static void read_types(struct profile *profile)
{
    const int64_t arg_set = describe_profile(profile);
    const struct bytes *first_shown = default_type(profile);
    VEC_FOR_EACH (message, &profile->parts[PROFILE_SAMPLE_TYPE]) {
        const struct field_set fields = fields_of(*message);
        const struct field unit = fields_get(&fields, VALUE_UNIT);
        const struct aggregate_type type = {
            "pprof", text_in(profile, fields_get(&fields, VALUE_TYPE), BYTES("unknown")),
            text_in(profile, unit, unit.number ? BYTES("unknown") : BYTES("count")),
            message == first_shown, arg_set};
        VEC_PUSH(&profile->types, aggregate_profile_add(profile->import, &type));
    }
}

/* A key that comes again in a sample is "key[1]", and a number's unit is under "key.unit". */
static void add_label(struct profile *profile, struct bytes message)
{
    struct database *db = profile->import->db;
    const struct field_set fields = fields_of(message);
    const string_id flat_key =
        intern(db, bytes_head(text_in(profile, fields_get(&fields, LABEL_KEY), UNKNOWN),
                              LABEL_KEY_BYTES_MAX));
    const size_t earlier = (*map_slot(&profile->label_counts, flat_key))++;
    const string_id key =
        earlier ? intern_printf(db, "%s[%zu]", text_of(db, flat_key).data, earlier) : flat_key;
    if (fields_number(&fields, LABEL_TEXT)) {
        args_put(&profile->args, key, flat_key, ARG_STRING,
                 intern(db, text_in(profile, fields_get(&fields, LABEL_TEXT), UNKNOWN)));
        return;
    }
    args_put(&profile->args, key, flat_key, ARG_INT, (int64_t)fields_number(&fields, LABEL_NUMBER));
    if (fields_number(&fields, LABEL_UNIT))
        args_put(&profile->args, intern_printf(db, "%s.unit", text_of(db, key).data),
                 intern_printf(db, "%s.unit", text_of(db, flat_key).data), ARG_STRING,
                 intern(db, text_in(profile, fields_get(&fields, LABEL_UNIT), UNKNOWN)));
}

static int64_t frame_of_location(struct profile *profile, uint64_t id)
{
    const uint64_t *frame = map_find(&profile->frames, id);
    if (frame)
        return (int64_t)*frame - 1;
    count_bad_reference(profile);
    return frame_at_address(profile->import, mapping_placeholder(profile->import, UNKNOWN.data, 0),
                            0, &(struct frame_source){UNKNOWN, .line = NULL_CELL});
}

static void read_sample(struct profile *profile, struct bytes message)
{
    struct import *import = profile->import;
    FOR_EACH_NUMBER (id, message, SAMPLE_LOCATIONS)
        VEC_PUSH(&profile->stack, frame_of_location(profile, id));
    int64_t callsite = NULL_CELL;
    while (profile->stack.count)
        callsite = callsite_intern(import, callsite, profile->stack.items[--profile->stack.count]);
    FOR_EACH_MESSAGE (label, message, SAMPLE_LABEL)
        add_label(profile, label);
    VEC_FOR_EACH (arg, &profile->args)
        map_remove(&profile->label_counts, arg->flat_key);
    const int64_t labels = args_commit(import->db, &profile->args);
    size_t count = 0;
    FOR_EACH_NUMBER (value, message, SAMPLE_VALUES)
        if (count++ < profile->types.count)
            aggregate_add(import, profile->types.items[count - 1], callsite, (double)(int64_t)value,
                          labels);
    if (count != profile->types.count)
        import_count(import, STAT_tracemill_pprof_bad_samples);
}

static void read_all(struct profile *profile, uint32_t number,
                     void (*read)(struct profile *profile, struct bytes message))
{
    VEC_FOR_EACH (message, &profile->parts[number])
        read(profile, *message);
    VEC_FREE(&profile->parts[number]);
}

static bool scan_profile(struct import *import, struct bytes trace, struct error *error)
{
    (void)error;
    struct profile profile = {import, .args = args_new(import->db)};
    list_parts(&profile, trace);
    read_all(&profile, PROFILE_MAPPING, read_mapping);
    read_all(&profile, PROFILE_FUNCTION, read_function);
    read_all(&profile, PROFILE_LOCATION, read_location);
    read_types(&profile);
    read_all(&profile, PROFILE_SAMPLE, read_sample);
    return true;
}

const struct trace_format pprof_format = {"pprof", pprof_recognize, scan_profile,
                                          .kind = FILE_PROFILE};
