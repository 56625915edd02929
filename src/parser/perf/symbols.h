/* The symbols that simpleperf stores in its perf.data. Linux's perf stores none. */
#pragma once

#include "base/map.h"
#include "parser/perf/address_map.h"
#include "parser/perf/records.h"

struct perf_symbols {
    struct map files;       /* struct symbol_file, by path. */
    struct map files_by_id; /* The same, by the ids that the earliest versions use. */
    struct address_map kernel, kallsyms;
};

/* The sections "file" and "file2". False if one is malformed, which keeps what came before. */
bool perf_symbols_read_files(struct perf_symbols *symbols, struct perf_reader section);
bool perf_symbols_read_file_messages(struct perf_symbols *symbols, struct perf_reader section);

/* RECORD_KERNEL_SYMBOLS, RECORD_BINARY or RECORD_SYMBOL. */
void perf_symbols_read_record(struct perf_symbols *symbols, struct perf_record record);

/* A binary in an address space. */
struct perf_mapping {
    int64_t row;
    uint64_t start, file_offset;
    const struct symbol_file *symbols; /* Or NULL. */
    bool is_in_kernel, is_untimed;
    bool is_jit_code; /* Its symbols are at their addresses in the process. */
};

const struct symbol_file *perf_symbols_of(const struct perf_symbols *symbols, struct bytes path);

struct perf_symbol {
    struct bytes name; /* Empty if none is known. */
    bool is_listed;    /* Perfetto's frame has the same name. */
};

/* The mapping may be NULL. */
struct perf_symbol perf_symbol_at(const struct perf_symbols *symbols,
                                  const struct perf_mapping *mapping, uint64_t address);
