#include "model/imports.h"

#include "base/invariant.h"
#include "model/machine.h"
#include "wire/descriptor_pool.h"

struct imports *imports_new(struct database *db, size_t trace_bytes, size_t store_memory)
{
    struct imports *imports = pool_alloc(sizeof *imports);
    *imports = (struct imports){.db = db,
                                .sorter = pool_alloc(sizeof *imports->sorter),
                                .store = pool_alloc(sizeof *imports->store)};
    event_store_init(imports->store, imports->sorter, NULL, store_memory, trace_bytes);
    return imports;
}

static uint64_t key_of(uint32_t file_id, uint32_t machine_id)
{
    return (uint64_t)file_id << 32 | machine_id;
}

/* `import` has what is its file's. `first` is its machine's first import, or NULL if it is that. */
static struct import *join_machine(struct imports *imports, struct import *import,
                                   struct import *first, uint64_t raw_id)
{
    if (!first)
        *map_add(&imports->first_of_machine, raw_id) = (uintptr_t)import;
    import->number = (uint32_t)imports->all.count;
    VEC_PUSH(&imports->all, import);

    import->owners[SCOPE_IMPORT] = import;
    import->owners[SCOPE_MACHINE] = first ? first : import;
    import->owners[SCOPE_DATABASE] = imports->all.items[0];
    import->imports = imports;
    import->db = imports->db;
    import->sorter = imports->sorter;
    import->store = imports->store;
    import->omits_ftrace_rows = imports->omits_ftrace_rows;
    import->stats = pool_alloc(sizeof *import->stats);
    model_begin(import, raw_id);
    *map_add(&imports->by_file_and_machine, key_of(import->file_id, import->machine_id)) =
        (uintptr_t)import;
    return import;
}

struct import *imports_add_file(struct imports *imports, struct bytes trace,
                                struct file_machines machines)
{
    const struct import *last = imports->all.count ? *VEC_LAST(&imports->all) : NULL;
    struct import *import = pool_alloc(sizeof *import);
    import->owners[SCOPE_FILE] = import;
    import->file_id = imports->file_count++;
    import->trace = trace;
    import->descriptors = last ? last->descriptors : pool_alloc(sizeof *import->descriptors);
    import->clocks = clock_graph_follow(last ? last->clocks : NULL, import->file_id);
    imports->sorter->clock_of_new_lanes = pool_alloc(sizeof(struct lane_clock));
    imports->sorter->clock_of_new_lanes->graph = import->clocks;
    imports->machines = machines;
    imports->trace_bytes += trace.size;
    event_store_serve(imports->store, import);
    join_machine(imports, import,
                 machines.own ? map_find_object(&imports->first_of_machine, machines.own)
                              : imports->host,
                 machines.own);
    if (!machines.own && !imports->host)
        imports->host = import;
    return import;
}

bool import_name_machine(struct import *import, uint32_t raw_id)
{
    struct imports *imports = import->imports;
    if (imports->all.count > 1 || imports->machines.by_packet_id)
        return false;
    map_remove(&imports->first_of_machine, (uint64_t)machine_of(import)->raw_id);
    *map_add(&imports->first_of_machine, raw_id) = (uintptr_t)import;
    machine_of(import)->raw_id = raw_id;
    return true;
}

struct import *import_of_machine(struct import *import, uint32_t packet_id)
{
    struct imports *imports = import->imports;
    uint64_t raw_id = packet_id;
    if (imports->machines.by_packet_id) {
        const uint64_t *declared = packet_id ? map_find(imports->machines.by_packet_id, packet_id)
                                             : &imports->machines.own;
        if (!declared) {
            imports->undeclared_machine = packet_id;
            return NULL;
        }
        raw_id = *declared;
    }
    struct import *first = map_find_object(&imports->first_of_machine, raw_id);
    if (!first && raw_id == packet_id && machine_row_count(import->db) >= MACHINE_COUNT_MAX)
        return NULL;
    struct import *other = first ? map_find_object(&imports->by_file_and_machine,
                                                   key_of(import->file_id, first->machine_id))
                                 : NULL;
    if (other)
        return other;
    other = pool_alloc(sizeof *other);
    other->owners[SCOPE_FILE] = import->owners[SCOPE_FILE];
    other->file_id = import->file_id;
    other->trace = import->trace;
    other->descriptors = import->descriptors;
    other->clocks = import->clocks;
    other->host = import->host;
    return join_machine(imports, other, first, raw_id);
}

static void count_dropped(struct event_store *store, struct stats *stats)
{
    stats_add(stats, STAT_trace_sorter_negative_timestamp_dropped, store->negative_timestamps);
    store->negative_timestamps = 0;
    for (enum clock_fault fault = CLOCK_UNKNOWN_SOURCE; fault < CLOCK_FAULTS; fault++)
        for (; store->clock_faults[fault]; store->clock_faults[fault]--)
            import_count_clock_fault(stats, fault);
}

void imports_run_hook(struct imports *imports, enum import_hook hook)
{
    /* By index, as a callback may add another. */
    for (size_t i = 0; i < imports->all.count; i++) {
        struct import *import = imports->all.items[i];
        while (import->hooks_run[hook] < import->hooks[hook].count)
            import->hooks[hook].items[import->hooks_run[hook]++](import);
    }
    count_dropped(imports->store, (*VEC_LAST(&imports->all))->owners[SCOPE_FILE]->stats);
}

void imports_end_scan(struct imports *imports)
{
    imports_run_hook(imports, HOOK_SCANNED);
    event_store_start_task(imports->store, 0);
    count_dropped(imports->store, (*VEC_LAST(&imports->all))->owners[SCOPE_FILE]->stats);
}

static int64_t ids_given(const struct database *db)
{
    return database_row_count(db) + (int64_t)db->strings.texts.count + db->arg_sets.next_id;
}

void import_run_task(struct decoder *decoder, const struct task *task, uint32_t rank)
{
    event_store_start_task(decoder->store, rank);
    event_store_serve(decoder->store, decoder->import);
    const int64_t numbered = ids_given(decoder->import->db);
    task->decode(decoder, task->argument);
    INVARIANT(ids_given(decoder->import->db) == numbered); /* Ids come from the merge. */
    /* Closing its runs may drop events. */
    event_store_start_task(decoder->store, rank);
    count_dropped(decoder->store, decoder->stats);
}

void imports_end_decoding(struct imports *imports)
{
    struct event_store *store = imports->store;
    event_store_start_task(store, EVENT_STORE_LAST_TASK);
    event_store_serve(store, imports);
    imports_run_hook(imports, HOOK_DECODED);
    event_store_start_task(store, EVENT_STORE_LAST_TASK);
    char *parts[EVENT_STORE_PARTS];
    for (size_t i = 0; i < EVENT_STORE_PARTS; i++)
        parts[i] = spool_map(&store->parts[i]);
    sorter_add_store(imports->sorter, parts, &store->index);
}

void imports_store_stats(struct imports *imports)
{
    VEC_FOR_EACH (each, &imports->all)
        if (!import_owns(*each, SCOPE_FILE))
            stats_add_those_of_file((*each)->owners[SCOPE_FILE]->stats, (*each)->stats);
    VEC_FOR_EACH (each, &imports->all) {
        const struct import *import = *each;
        const struct stats_source source = {import->file_id, import->machine_id,
                                            import_owns(import, SCOPE_FILE)};
        stats_store(import->stats, imports->db, source);
    }
}
