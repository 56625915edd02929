#include "parser/stacks/symbols.h"

#include "generated/tables/stacks.h"
#include "generated/wire/profiles.h"
#include "model/frames.h"
#include "parser/proto/field_values.h"

struct symbols {
    VEC(struct bytes) unindexed; /* ModuleSymbols. Few traces ever ask for the index. */
    struct map lines;            /* The outermost Line, by module and address. */
    struct map mapped_modules;
    int64_t mappings_seen;
};

IMPORT_STATE(symbols_of, struct symbols)

static uint64_t module_of(struct bytes module_symbols)
{
    const struct field_set fields = fields_of(module_symbols);
    struct bytes build_id = fields_bytes(&fields, ModuleSymbols_build_id);
    return module_key(fields_bytes(&fields, ModuleSymbols_path),
                      build_id.size ? build_id : NO_BYTES);
}

void symbols_scan(struct import *import, const struct packet *packet)
{
    VEC_PUSH(&symbols_of(import)->unindexed, packet->payload);
}

static void index_module(struct symbols *symbols, struct bytes module_symbols)
{
    uint64_t module = module_of(module_symbols);
    FOR_EACH_MESSAGE (address, module_symbols, ModuleSymbols_address_symbols) {
        uint64_t key = key_mix(module, proto_find(address, AddressSymbols_address).value);
        struct bytes *line = map_object(&symbols->lines, key, sizeof *line);
        if (!line->data)
            *line = proto_find(address, AddressSymbols_lines).bytes;
    }
}

bool symbol_at(struct import *import, int64_t mapping, uint64_t rel_pc,
               struct symbol_location *location)
{
    struct symbols *symbols = symbols_of(import);
    VEC_FOR_EACH (module_symbols, &symbols->unindexed)
        index_module(symbols, *module_symbols);
    symbols->unindexed.count = 0;

    const struct bytes *line =
        map_find_object(&symbols->lines, key_mix(mapping_module(import, mapping), rel_pc));
    if (!line || !line->data)
        return false;
    const struct field_set fields = fields_of(*line);
    *location = (struct symbol_location){fields_bytes(&fields, Line_function_name),
                                         fields_bytes(&fields, Line_source_file_name),
                                         (uint32_t)fields_number(&fields, Line_line_number)};
    return true;
}

static bool is_mapped(struct import *import, uint64_t module)
{
    struct symbols *symbols = symbols_of(import);
    while (symbols->mappings_seen < stack_profile_mapping_row_count(import->db))
        map_slot(&symbols->mapped_modules, mapping_module(import, symbols->mappings_seen++));
    return map_find(&symbols->mapped_modules, module) != NULL;
}

static void add_symbol(struct database *db, int64_t symbol_set, struct bytes line)
{
    const struct field_set fields = fields_of(line);
    struct stack_profile_symbol_row *symbol = stack_profile_symbol_row_add(db);
    symbol->symbol_set_id = symbol_set;
    symbol->name = intern(db, fields_bytes(&fields, Line_function_name));
    if (!fields_bytes(&fields, Line_source_file_name).size)
        return;
    symbol->source_file = intern(db, fields_bytes(&fields, Line_source_file_name));
    if (fields_have(&fields, Line_line_number))
        symbol->line_number = (uint32_t)fields_number(&fields, Line_line_number);
}

void symbols_apply(struct import *import, const struct packet *packet)
{
    struct database *db = import->db;
    uint64_t module = module_of(packet->payload);
    if (!is_mapped(import, module)) {
        import_count(import, STAT_stackprofile_invalid_mapping_id);
        return;
    }
    FOR_EACH_MESSAGE (address, packet->payload, ModuleSymbols_address_symbols) {
        int64_t symbol_set = stack_profile_symbol_row_count(db);
        FOR_EACH_MESSAGE (line, address, AddressSymbols_lines)
            add_symbol(db, symbol_set, line);
        uint64_t rel_pc = proto_find(address, AddressSymbols_address).value;
        if (stack_profile_symbol_row_count(db) > symbol_set &&
            !frames_set_symbols(import, module, rel_pc, symbol_set))
            import_count(import, STAT_stackprofile_invalid_frame_id);
    }
}
