#include "parser/perf/symbols.h"

#include "base/hash.h"
#include "parser/text.h"
#include "wire/fields.h"

enum file_type { FILE_KERNEL, FILE_KERNEL_MODULE, FILE_ELF, FILE_DEX, FILE_SYMBOL_MAP };

/* Field numbers of simpleperf's FileFeature, of its symbols, and of its two parts with offsets. */
enum { FILE_PATH = 1, FILE_TYPE, FILE_BASE, FILE_SYMBOL, FILE_ELF_PART = 6, FILE_MODULE_PART };
enum { SYMBOL_ADDRESS = 1, SYMBOL_SIZE, SYMBOL_NAME };
enum { PART_OFFSET = 1 };

#define NO_OFFSET UINT64_MAX

struct symbol_file {
    uint64_t type;
    uint64_t base;        /* The lowest address of its code, as its symbols count. */
    uint64_t base_offset; /* Where that lies in the file, or in a module's memory; or NO_OFFSET. */
    struct address_map names;
};

static struct symbol_file *add_file(struct perf_symbols *symbols, struct bytes path, uint64_t type,
                                    uint64_t base)
{
    struct symbol_file *file = map_object(&symbols->files, hash_bytes(path, 0), sizeof *file);
    *file = (struct symbol_file){type, base, NO_OFFSET, file->names};
    return file;
}

static void put_symbol(struct address_map *names, uint64_t address, uint64_t size,
                       struct perf_symbol symbol)
{
    address_map_put(names, address, size,
                    memcpy(pool_alloc(sizeof symbol), &symbol, sizeof symbol));
}

static struct address_map *names_of(struct perf_symbols *symbols, struct symbol_file *file)
{
    return file->type == FILE_KERNEL ? &symbols->kernel : &file->names;
}

static bool read_file(struct perf_symbols *symbols, struct perf_reader entry)
{
    const struct bytes path = perf_text(&entry);
    const uint32_t type = perf_u32(&entry);
    struct symbol_file *file = add_file(symbols, path, type, perf_u64(&entry));
    for (uint32_t left = perf_u32(&entry); left && !entry.has_overrun; left--) {
        const uint64_t address = perf_u64(&entry), size = perf_u32(&entry);
        put_symbol(names_of(symbols, file), address, size, (struct perf_symbol){perf_text(&entry)});
    }
    if ((type == FILE_ELF || type == FILE_KERNEL_MODULE) && entry.rest.size)
        file->base_offset = perf_u64(&entry);
    return !entry.has_overrun;
}

static bool read_file_message(struct perf_symbols *symbols, struct perf_reader entry)
{
    struct field_set fields, symbol;
    if (entry.has_overrun || !fields_read(&fields, entry.rest))
        return false;
    struct symbol_file *file =
        add_file(symbols, fields_bytes(&fields, FILE_PATH), fields_number(&fields, FILE_TYPE),
                 fields_number(&fields, FILE_BASE));
    const struct bytes part =
        fields_bytes(&fields, file->type == FILE_ELF ? FILE_ELF_PART : FILE_MODULE_PART);
    file->base_offset = proto_find(part, PART_OFFSET).value;
    FOR_EACH_MESSAGE (message, entry.rest, FILE_SYMBOL) {
        if (!fields_read(&symbol, message))
            return false;
        put_symbol(names_of(symbols, file), fields_number(&symbol, SYMBOL_ADDRESS),
                   fields_number(&symbol, SYMBOL_SIZE),
                   (struct perf_symbol){fields_bytes(&symbol, SYMBOL_NAME),
                                        .is_listed = file->type < FILE_SYMBOL_MAP});
    }
    return true;
}

static bool read_entries(struct perf_symbols *symbols, struct perf_reader section,
                         bool (*read_entry)(struct perf_symbols *, struct perf_reader))
{
    while (section.rest.size)
        if (!read_entry(symbols, perf_take_part(&section, perf_u32(&section))))
            return false;
    return !section.has_overrun;
}

bool perf_symbols_read_files(struct perf_symbols *symbols, struct perf_reader section)
{
    return read_entries(symbols, section, read_file);
}

bool perf_symbols_read_file_messages(struct perf_symbols *symbols, struct perf_reader section)
{
    return read_entries(symbols, section, read_file_message);
}

struct kernel_symbol {
    uint64_t address;
    struct bytes name;
};

static int compare_addresses(const void *first, const void *second)
{
    const struct kernel_symbol *a = first, *b = second;
    return COMPARE(a->address, b->address);
}

/* Lines of /proc/kallsyms. A function lasts until the next. Addresses that are hidden read 0. */
static void read_kallsyms(struct perf_symbols *symbols, struct bytes text)
{
    VEC(struct kernel_symbol) functions = {0};
    while (text.size) {
        struct bytes line = take_line(&text);
        uint64_t address = 0;
        const bool has_address = text_to_unsigned(take_word(&line), 16, &address) && address;
        const struct bytes kind = take_word(&line);
        if (has_address && kind.size == 1 && text_contains(BYTES("TtWw"), kind))
            VEC_PUSH(&functions, (struct kernel_symbol){address, take_word(&line)});
    }
    VEC_SORT(&functions, compare_addresses);
    VEC_FOR_EACH (function, &functions)
        put_symbol(&symbols->kallsyms, function->address, UINT64_MAX,
                   (struct perf_symbol){function->name});
    VEC_FREE(&functions);
}

void perf_symbols_read_record(struct perf_symbols *symbols, struct perf_record record)
{
    struct perf_reader *body = &record.body;
    if (record.type == RECORD_KERNEL_SYMBOLS) {
        read_kallsyms(symbols, perf_take(body, perf_u32(body)));
    } else if (record.type == RECORD_BINARY) {
        const uint64_t type = perf_u64(body), id = perf_u64(body), base = perf_u64(body);
        *map_slot(&symbols->files_by_id, id) =
            (uintptr_t)add_file(symbols, perf_text(body), type, base);
    } else {
        const uint64_t address = perf_u64(body), size = perf_u64(body);
        struct symbol_file *file = map_find_object(&symbols->files_by_id, perf_u64(body));
        if (file)
            put_symbol(names_of(symbols, file), address, size,
                       (struct perf_symbol){perf_text(body)});
    }
}

const struct symbol_file *perf_symbols_of(const struct perf_symbols *symbols, struct bytes path)
{
    return map_find_object(&symbols->files, hash_bytes(path, 0));
}

static uint64_t address_in_file(const struct perf_mapping *mapping, uint64_t address)
{
    const struct symbol_file *file = mapping->symbols;
    const uint64_t in_mapping = address - mapping->start;
    if (mapping->is_jit_code || file->type >= FILE_SYMBOL_MAP)
        return address;
    if (file->type == FILE_DEX)
        return in_mapping + mapping->file_offset;
    if (file->base_offset == NO_OFFSET)
        return in_mapping + file->base;
    return in_mapping + (file->type == FILE_ELF ? mapping->file_offset : 0) - file->base_offset +
           file->base;
}

struct perf_symbol perf_symbol_at(const struct perf_symbols *symbols,
                                  const struct perf_mapping *mapping, uint64_t address)
{
    const struct perf_symbol *symbol = NULL;
    if (mapping && mapping->symbols)
        symbol = address_map_find(&mapping->symbols->names, address_in_file(mapping, address));
    if (!symbol)
        symbol = address_map_find(&symbols->kernel, address);
    if (!symbol && mapping && mapping->is_in_kernel)
        symbol = address_map_find(&symbols->kallsyms, address);
    return symbol && symbol->name.size ? *symbol : (struct perf_symbol){BYTES(""), true};
}
