/* The tables that databases of earlier releases lack. These stand in only where the stored one is
 * missing. They are empty if the trace had nothing for them, and
 * otherwise say what to do. */
#include "sql/tables/later_tables.h"

#include "sql/frame/frame_table.h"

static int compute(struct connection *connection, void *context, sqlite3_value **arguments,
                   struct frame **rows, char **error);

/* By their field in TracePacket. */
#define HAD_PACKETS(field) \
    "SELECT 1 FROM main.stats WHERE name = 'tracemill_packets_not_imported' AND idx = " #field

static const struct later_table {
    const char *name, *content;
    struct frame_source source;
    const char *evidence; /* Gives a row if the trace had some of the content. NULL: none had. */
} later_tables[] = {
    {"_linux_interrupt_mapping",
     "the names of interrupts",
     {{"id INTEGER, irq_id INTEGER, name TEXT, machine_id INTEGER", 4}, .compute = compute},
     HAD_PACKETS(130)}, /* interrupt_info */
    {"_feature_flag",
     "feature flags",
     {{"id INTEGER, ts INTEGER, package TEXT, name TEXT, flag_namespace TEXT, container TEXT, "
       "value TEXT, staged_value TEXT, permission TEXT, value_picked_from TEXT, "
       "storage_backend TEXT, type TEXT",
       12},
      .compute = compute},
     HAD_PACKETS(127)}, /* android_aflags */
    {"_winscope_dump",
     "Winscope's data",
     {{"id INTEGER, ts INTEGER, source INTEGER, arg_set_id INTEGER", 4}, .compute = compute},
     HAD_PACKETS(112)}, /* winscope_extensions */
    {"_captured_view",
     "Winscope's data",
     {{"id INTEGER, snapshot_id INTEGER, arg_set_id INTEGER, is_visible INTEGER", 4},
      .compute = compute},
     HAD_PACKETS(112)},
    {"_out_of_memory",
     "the details of an OutOfMemoryError",
     {{"id INTEGER, heap_graph_id INTEGER, allocation_size_bytes INTEGER, "
       "total_bytes_free INTEGER, free_bytes_until_oom INTEGER, error_msg TEXT",
       6},
      .compute = compute},
     "SELECT 1 FROM main.heap_graph WHERE dump_reason = 'OOME'"},
    {"_guest_package",
     .source = {{"package_id INTEGER, machine_id INTEGER", 2}, .compute = compute}},
    {"stack_sample_event",
     .source = {{"id INTEGER, name TEXT, period INTEGER", 3}, .compute = compute}},
    {"resolved_frame",
     .source = {{"id INTEGER, name TEXT, mapping INTEGER, rel_pc INTEGER", 4}, .compute = compute}},
    {"forked_process", .source = {{"id INTEGER, upid INTEGER, name TEXT", 3}, .compute = compute}},
    {"art_method_cpu_time",
     .source = {{"slice_id INTEGER, thread_ts INTEGER, thread_dur INTEGER, id INTEGER", 4},
                .compute = compute}},
    {"aggregate_profile",
     .source = {{"id INTEGER, scope TEXT, name TEXT, sample_type_type TEXT, sample_type_unit TEXT, "
                 "is_default INTEGER, arg_set_id INTEGER",
                 7},
                .compute = compute}},
    {"__intrinsic_aggregate_profile",
     .source = {{"id INTEGER, scope TEXT, name TEXT, sample_type_type TEXT, sample_type_unit TEXT",
                 5},
                .compute = compute}},
    {"aggregate_sample",
     .source = {{"id INTEGER, aggregate_profile_id INTEGER, callsite_id INTEGER, value REAL, "
                 "arg_set_id INTEGER",
                 5},
                .compute = compute}},
    {"__intrinsic_aggregate_sample",
     .source = {{"id INTEGER, aggregate_profile_id INTEGER, callsite_id INTEGER, value REAL", 4},
                .compute = compute}},
};

static int compute(struct connection *connection, void *context, sqlite3_value **arguments,
                   struct frame **rows, char **error)
{
    (void)arguments;
    const struct later_table *table = context;
    sqlite3_stmt *evidence =
        connection_statement(connection, table->evidence ? table->evidence : "SELECT 1 WHERE 0");
    const int code = evidence ? sqlite3_step(evidence) : SQLITE_ERROR;
    if (code == SQLITE_ROW)
        *error = sqlite3_mprintf("the release that wrote this database did not store %s; "
                                 "convert the trace again",
                                 table->content);
    else if (code != SQLITE_DONE)
        *error = sqlite3_mprintf("%s", sqlite3_errmsg(connection->db));
    sqlite3_reset(evidence);
    if (code != SQLITE_DONE)
        return code == SQLITE_ROW ? SQLITE_ERROR : code;
    *rows = frame_new(connection, table->source.shape.column_count);
    return *rows ? SQLITE_OK : SQLITE_NOMEM;
}

int later_tables_add(struct connection *connection)
{
    int code = SQLITE_OK;
    for (size_t i = 0; i < COUNT_OF(later_tables) && code == SQLITE_OK; i++)
        code = frame_table_add(connection, later_tables[i].name, &later_tables[i].source,
                               (void *)&later_tables[i]);
    return code;
}
