#include "batch/worker/damage.h"

#include "base/units.h"
#include "sql/statement.h"

enum verdict { HARMLESS, DAMAGE, DAMAGE_UNLESS_WRAPPED };

/* A counter of severity data_loss is damage and any other is not, with these exceptions. */
static const struct {
    const char *name;
    enum verdict verdict;
} exceptions[] = {
    /* A warning about the configuration. */
    {"config_write_into_file_discard", HARMLESS},
    /* Its slice began before the recording did. */
    {"misplaced_end_event", HARMLESS},
    /* The event is there, and only a name is not. */
    {"jit_unknown_frame", HARMLESS},
    {"simpleperf_missing_file_mapping", HARMLESS},
    /* What a ring buffer does to its oldest data. A hole after the start of a sequence also raises
     * traced_buf_sequence_packet_loss, which is always damage. */
    {"traced_buf_data_loss_overwrite", HARMLESS},
    {"traced_buf_data_loss_orphan_continuation", DAMAGE_UNLESS_WRAPPED},
    {"traced_buf_incremental_sequences_dropped", DAMAGE_UNLESS_WRAPPED},
    {"traced_buf_patches_failed", DAMAGE_UNLESS_WRAPPED},
    {"traced_buf_trace_writer_packet_loss", DAMAGE_UNLESS_WRAPPED},
    /* The recorder lost events. */
    {"traced_buf_chunks_discarded", DAMAGE},
    {"ftrace_cpu_commit_overrun_delta", DAMAGE},
    {"ftrace_cpu_dropped_events_delta", DAMAGE},
    {"ftrace_cpu_overrun_delta", DAMAGE},
    {"heap_graph_missing_packet", DAMAGE},
    {"heapprofd_missing_packet", DAMAGE},
    {"heapprofd_non_finalized_profile", DAMAGE},
    /* Corrupt data. */
    {"compact_sched_has_parse_errors", DAMAGE},
    {"ftrace_bundle_tokenizer_errors", DAMAGE},
    {"fuchsia_record_read_error", DAMAGE},
    {"heap_graph_malformed_packet", DAMAGE},
    {"heapprofd_buffer_corrupted", DAMAGE},
    {"heapprofd_malformed_packet", DAMAGE},
};

static enum verdict judge(const char *name, bool is_data_loss)
{
    for (size_t i = 0; i < COUNT_OF(exceptions); i++)
        if (strcmp(name, exceptions[i].name) == 0)
            return exceptions[i].verdict;
    return is_data_loss ? DAMAGE : HARMLESS;
}

enum { NAME, IS_DATA_LOSS, TOTAL, TOTAL_UNWRAPPED, MEANING };

static void mention(sqlite3_stmt *row, struct error *what)
{
    const char *name = column_text(row, NAME);
    enum verdict verdict = judge(name, sqlite3_column_int(row, IS_DATA_LOSS));
    int64_t count = sqlite3_column_int64(row, verdict == DAMAGE ? TOTAL : TOTAL_UNWRAPPED);
    if (verdict == HARMLESS || count == 0)
        return;
    struct bytes meaning = column_bytes(row, MEANING);
    meaning = bytes_split(&meaning, '.');
    fail(what, "%s%s%.*s%s(%s = %s)", what->message, what->message[0] ? "; " : "",
         BYTES_FORMAT(meaning), meaning.size ? " " : "", name, format_count(count).text);
}

bool damage_find(sqlite3 *db, struct error *what)
{
    /* Our own counters come first: a truncated file explains much of the rest. */
    static const char sql[] =
        "WITH raised AS MATERIALIZED ("
        "  SELECT name, idx, severity, value, description FROM stats WHERE value > 0) "
        "SELECT name, severity = 'data_loss', total(value), total(value) FILTER (WHERE idx IS NULL"
        "  OR idx NOT IN (SELECT idx FROM raised WHERE name = 'traced_buf_chunks_overwritten')),"
        "  ifnull(description, '') "
        "FROM raised GROUP BY name ORDER BY name NOT GLOB 'tracemill_*', name";
    sqlite3_stmt *row = statement_prepare(db, sql);
    what->message[0] = '\0';
    while (statement_next(row))
        mention(row, what);
    if (!row || sqlite3_finalize(row) != SQLITE_OK)
        fail(what, "cannot read its stats: %s", sqlite3_errmsg(db));
    return what->message[0];
}
