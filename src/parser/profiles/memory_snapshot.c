/* Chrome's memory-infra dumps. All packets with one timestamp make a snapshot, in which nodes under
 * global/ are shared by the processes and are listed under pid 0. */
#include "generated/tables/memory_snapshot.h"
#include "base/hash.h"
#include "generated/wire/profiles.h"
#include "model/threads.h"
#include "model/track_kinds.h"
#include "parser/profiles/families.h"
#include "parser/profiles/memory_dump.pb-c.h"
#include "parser/profiles/memory_graph.h"
#include "storage/arg_sets.h"

#define REST_NAME "<unspecified>"

/* What a node of the graph is called and what else the dumps say of it. */
struct node_details {
    string_id path;
    uint32_t root;
    uint32_t last_entry; /* An index + 1, or 0. */
    int64_t row;         /* For a root, in process_memory_snapshot. */
};

struct node_entry {
    const MemoryDumpEntry *entry;
    uint32_t earlier; /* An index + 1, or 0. */
};

struct snapshot {
    int64_t ts;
    uint32_t detail;
    VEC(MemoryDump *) dumps;
    VEC(const MemoryDumpProcess *) processes;
    struct memory_graph graph;
    VEC(struct node_details) details;
    VEC(struct node_entry) entries;
    struct map children;    /* Indexes + 1, by parent and name. */
    struct map nodes_by_id; /* Indexes. */
    struct map seen;        /* See is_first(). */
};

IMPORT_STATE(snapshot_of, struct snapshot)

enum repeatable { REPEATED_PROCESS, REPEATED_NAME, REPEATED_EDGE, REPEATED_ENTRY };

/* Of anything that a snapshot says twice, the first holds. */
static bool is_first(struct snapshot *snapshot, enum repeatable what, uint64_t scope, uint64_t key)
{
    return (*map_slot(&snapshot->seen, key_mix(key_mix(what, scope), key)))++ == 0;
}

static uint32_t add_root(struct import *import, struct snapshot *snapshot, uint32_t pid)
{
    struct database *db = import->db;
    const uint32_t index = (uint32_t)snapshot->graph.nodes.count;
    VEC_PUSH(&snapshot->graph.nodes, (struct memory_node){.parent = NO_ID});
    VEC_PUSH(&snapshot->details,
             (struct node_details){.root = index, .row = process_memory_snapshot_row_count(db)});
    *process_memory_snapshot_row_add(db) = (struct process_memory_snapshot_row){
        .snapshot_id = memory_snapshot_row_count(db) - 1, .upid = process_get(import, pid)};
    return index;
}

static string_id path_below(struct database *db, string_id parent, struct bytes name)
{
    if (!parent)
        return intern(db, name);
    return intern_printf(db, "%s/%.*s", text_of(db, parent).data, BYTES_FORMAT(name));
}

static uint32_t child_of(struct database *db, struct snapshot *snapshot, uint32_t parent,
                         struct bytes name)
{
    uint64_t *known = map_slot(&snapshot->children, hash_bytes(name, parent));
    if (!*known) {
        struct memory_node *above = &snapshot->graph.nodes.items[parent];
        above->has_children = true;
        above->names_its_rest |= bytes_equal(name, BYTES(REST_NAME));
        const struct memory_node node = {.parent = parent, .depth = above->depth + 1};
        const struct node_details details = {
            .path = path_below(db, snapshot->details.items[parent].path, name),
            .root = snapshot->details.items[parent].root,
        };
        VEC_PUSH(&snapshot->graph.nodes, node);
        VEC_PUSH(&snapshot->details, details);
        *known = snapshot->graph.nodes.count;
    }
    return (uint32_t)*known - 1;
}

/* Adds the nodes on the way. NO_ID if the path is too deep. */
static uint32_t node_at(struct database *db, struct snapshot *snapshot, uint32_t root,
                        struct bytes path)
{
    uint32_t node = root;
    while (path.data) {
        struct bytes name = bytes_split(&path, '/');
        if (name.size && snapshot->graph.nodes.items[node].depth == MEMORY_DEPTH_MAX)
            return NO_ID;
        if (name.size)
            node = child_of(db, snapshot, node, name);
    }
    return node;
}

static void set_size(struct snapshot *snapshot, uint32_t index, uint64_t size)
{
    struct memory_node *node = &snapshot->graph.nodes.items[index];
    if (!node->has_size)
        node->size = size;
    node->has_size = true;
}

static void add_entry(struct import *import, struct snapshot *snapshot, uint32_t node,
                      const MemoryDumpEntry *entry)
{
    if (!entry->has_value_uint64 && !entry->has_value_string) {
        import_count(import, STAT_memory_snapshot_parser_failure);
        return;
    }
    struct bytes name = BYTES_OF_BINARY(entry->name);
    struct node_details *details = &snapshot->details.items[node];
    if (!is_first(snapshot, REPEATED_ENTRY, node, hash_bytes(name, 0)))
        return;
    if (bytes_equal(name, BYTES("size"))) {
        set_size(snapshot, node, entry->value_uint64);
    } else if (bytes_equal(name, BYTES("effective_size"))) {
        snapshot->graph.nodes.items[node].states_effective_size = true;
        snapshot->graph.nodes.items[node].effective_size = entry->value_uint64;
    } else {
        VEC_PUSH(&snapshot->entries, (struct node_entry){entry, details->last_entry});
        details->last_entry = (uint32_t)snapshot->entries.count;
    }
}

static void add_nodes(struct import *import, struct snapshot *snapshot,
                      const MemoryDumpProcess *process, uint32_t shared_root)
{
    const uint32_t root = add_root(import, snapshot, (uint32_t)process->pid);
    for (size_t i = 0; i < process->n_allocator_dumps; i++) {
        const MemoryDumpNode *dump = process->allocator_dumps[i];
        struct bytes path = BYTES_OF_BINARY(dump->absolute_name);
        if (!is_first(snapshot, REPEATED_NAME, root, hash_bytes(path, 0)))
            continue;
        const uint64_t *known = map_find(&snapshot->nodes_by_id, dump->id);
        uint32_t tree = bytes_start_with(path, BYTES("global/")) ? shared_root : root;
        uint32_t node = known ? (uint32_t)*known : node_at(import->db, snapshot, tree, path);
        if (node == NO_ID) {
            import_count(import, STAT_memory_snapshot_parser_failure);
            continue;
        }
        if (dump->id && !known)
            *map_add(&snapshot->nodes_by_id, dump->id) = node;
        if (dump->has_size_bytes)
            set_size(snapshot, node, dump->size_bytes);
        for (size_t e = 0; e < dump->n_entries; e++)
            add_entry(import, snapshot, node, dump->entries[e]);
    }
}

/* An edge to a node of a process that took no part in the dump is normal, and means nothing. */
static void add_edges(struct snapshot *snapshot, const MemoryDumpProcess *process)
{
    for (size_t i = 0; i < process->n_memory_edges; i++) {
        const MemoryDumpEdge *edge = process->memory_edges[i];
        const uint64_t *owner = map_find(&snapshot->nodes_by_id, edge->source_id);
        const uint64_t *target = map_find(&snapshot->nodes_by_id, edge->target_id);
        if (is_first(snapshot, REPEATED_EDGE, (uint32_t)process->pid, edge->source_id) && owner &&
            target)
            VEC_PUSH(&snapshot->graph.edges,
                     (struct memory_edge){*owner, *target, (int32_t)edge->importance});
    }
}

static void put_entry(struct database *db, struct arg_list *args, const MemoryDumpEntry *entry)
{
    struct bytes name = BYTES_OF_BINARY(entry->name);
    string_id key = intern_printf(db, "%.*s.value", BYTES_FORMAT(name));
    if (!entry->has_value_uint64) {
        struct bytes text = BYTES_OF_BINARY(entry->value_string);
        args_put(args, key, key, ARG_STRING, intern(db, text.size ? text : BYTES("")));
        return;
    }
    args_put(args, key, key, ARG_INT, (int64_t)entry->value_uint64);
    key = intern_printf(db, "%.*s.unit", BYTES_FORMAT(name));
    bool is_bytes =
        entry->units == MemoryTrackerSnapshot_ProcessSnapshot_MemoryNode_MemoryNodeEntry_BYTES;
    args_put(args, key, key, ARG_STRING, intern_c(db, is_bytes ? "bytes" : "objects"));
}

static void write_node(struct database *db, struct snapshot *snapshot, uint32_t index,
                       struct arg_list *args)
{
    const struct memory_node *node = &snapshot->graph.nodes.items[index];
    struct node_details *all = snapshot->details.items, *details = &all[index];
    struct memory_node_row row = {.process_snapshot_id = all[details->root].row,
                                  .parent_node_id = NULL_CELL};
    if (node->depth > 0) {
        for (uint32_t at = details->last_entry; at; at = snapshot->entries.items[at - 1].earlier)
            put_entry(db, args, snapshot->entries.items[at - 1].entry);
        row.parent_node_id = node->depth > 1 ? all[node->parent].row : NULL_CELL;
        row.path = details->path;
        row.size = (int64_t)node->size;
        row.effective_size = (int64_t)node->effective_size;
        row.arg_set_id = args_commit(db, args);
        details->row = memory_node_row_count(db);
        *memory_node_row_add(db) = row;
        row.parent_node_id = details->row;
    }
    if (node->rest) {
        row.path = path_below(db, details->path, BYTES(REST_NAME));
        row.size = (int64_t)node->rest;
        row.effective_size = (int64_t)node->effective_rest;
        row.arg_set_id = NULL_CELL;
        *memory_node_row_add(db) = row;
    }
}

static void write_graph(struct database *db, struct snapshot *snapshot)
{
    struct arg_list args = args_new(db);
    for (uint32_t i = 0; i < snapshot->graph.nodes.count; i++)
        write_node(db, snapshot, i, &args);
    VEC_FREE(&args);
    const struct node_details *details = snapshot->details.items;
    VEC_FOR_EACH (edge, &snapshot->graph.edges)
        if (details[edge->owner].path && details[edge->target].path)
            *memory_snapshot_edge_row_add(db) = (struct memory_snapshot_edge_row){
                .source_node_id = details[edge->owner].row,
                .target_node_id = details[edge->target].row,
                .importance = (uint32_t)edge->importance,
            };
}

static void write_snapshot(struct import *import, const struct snapshot *snapshot)
{
    uint32_t track = track_get(import, &legacy_global_instants_kind, NO_DIMENSIONS);
    if (track_needs_details(import, track)) {
        struct arg_list args = args_new(import->db);
        args_add_string(&args, "source", BYTES("chrome"));
        track_set_args(import, track, &args);
    }
    const char *detail = snapshot->detail == MemoryTrackerSnapshot_DETAIL_LIGHT ? "light"
                         : snapshot->detail == MemoryTrackerSnapshot_DETAIL_BACKGROUND
                             ? "background"
                             : "detailed";
    *memory_snapshot_row_add(import->db) = (struct memory_snapshot_row){
        .timestamp = snapshot->ts, .track_id = track, .detail_level = intern_c(import->db, detail)};
}

static int compare_pids(const void *a, const void *b)
{
    return COMPARE((*(const MemoryDumpProcess *const *)a)->pid,
                   (*(const MemoryDumpProcess *const *)b)->pid);
}

static void finish_snapshot(struct import *import)
{
    struct snapshot *snapshot = snapshot_of(import);
    if (snapshot->processes.count) {
        write_snapshot(import, snapshot);
        VEC_SORT(&snapshot->processes, compare_pids);
        const uint32_t shared_root = add_root(import, snapshot, 0);
        VEC_FOR_EACH (process, &snapshot->processes)
            add_nodes(import, snapshot, *process, shared_root);
        VEC_FOR_EACH (process, &snapshot->processes)
            add_edges(snapshot, *process);
        if (!memory_graph_compute_sizes(&snapshot->graph))
            import_count(import, STAT_memory_snapshot_parser_failure);
        write_graph(import->db, snapshot);
    }
    VEC_FOR_EACH (dump, &snapshot->dumps)
        PACKET_FREE(*dump);
    snapshot->dumps.count = snapshot->processes.count = 0;
    snapshot->graph.nodes.count = snapshot->graph.edges.count = 0;
    snapshot->details.count = snapshot->entries.count = 0;
    map_free(&snapshot->children);
    map_free(&snapshot->nodes_by_id);
    map_free(&snapshot->seen);
}

void memory_snapshot_apply(struct import *import, const struct packet *packet)
{
    import_on(import, HOOK_MERGED, finish_snapshot);
    struct snapshot *snapshot = snapshot_of(import);
    if (packet->ts != snapshot->ts)
        finish_snapshot(import);
    MemoryDump *dump = PACKET_UNPACK(import, packet->payload, memory_dump);
    if (!dump)
        return;
    snapshot->ts = packet->ts;
    snapshot->detail = dump->level_of_detail;
    VEC_PUSH(&snapshot->dumps, dump);
    for (size_t i = 0; i < dump->n_process_memory_dumps; i++) {
        const MemoryDumpProcess *process = dump->process_memory_dumps[i];
        if (is_first(snapshot, REPEATED_PROCESS, 0, (uint32_t)process->pid))
            VEC_PUSH(&snapshot->processes, process);
    }
}
