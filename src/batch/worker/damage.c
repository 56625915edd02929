#include "batch/worker/damage.h"

#include "base/units.h"
#include "generated/tables/core.h"
#include "query/rows.h"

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

struct raised {
    const char *name;
    struct bytes severity, description;
    int64_t value;
    uint64_t buffer;
};

struct raised_list {
    struct raised *items;
    size_t count, capacity;
};

/* Our own counters come first: a truncated file explains much of the rest. */
static int by_urgency(const void *a, const void *b)
{
    const char *left = ((const struct raised *)a)->name, *right = ((const struct raised *)b)->name;
    const int order = bytes_start_with(bytes_of(right), BYTES("tracemill_")) -
                      bytes_start_with(bytes_of(left), BYTES("tracemill_"));
    return order ? order : strcmp(left, right);
}

static void mention(const char *name, struct bytes description, int64_t count, struct error *what)
{
    const struct bytes meaning = bytes_split(&description, '.');
    fail(what, "%s%s%.*s%s(%s = %s)", what->message, what->message[0] ? "; " : "",
         BYTES_FORMAT(meaning), meaning.size ? " " : "", name, format_count(count).text);
}

static uint64_t buffer_of(int64_t index, int64_t machine, int64_t trace)
{
    return key_mix(key_mix((uint64_t)index, (uint64_t)machine), (uint64_t)trace);
}

static bool judge_all(struct raised_list *raised, struct error *what)
{
    struct map wrapped = {0};
    VEC_FOR_EACH (counter, raised)
        if (!strcmp(counter->name, "traced_buf_chunks_overwritten"))
            map_slot(&wrapped, counter->buffer);
    VEC_SORT(raised, by_urgency);
    what->message[0] = '\0';
    int64_t count = 0;
    VEC_FOR_EACH (counter, raised) {
        const enum verdict verdict =
            judge(counter->name, bytes_equal(counter->severity, BYTES("data_loss")));
        if (verdict == DAMAGE ||
            (verdict == DAMAGE_UNLESS_WRAPPED && !map_find(&wrapped, counter->buffer)))
            count += MIN(counter->value, INT64_MAX - count);
        if (count && (counter == VEC_LAST(raised) || by_urgency(counter, counter + 1))) {
            mention(counter->name, counter->description, count, what);
            count = 0;
        }
    }
    return what->message[0];
}

bool damage_find(const struct database *db, struct error *what)
{
    struct raised_list raised = {0};
    for (int64_t id = 0; id < stats_row_count(db); id++) {
        const struct stats_row *row = stats_row_at(db, id);
        if (row->value > 0)
            VEC_PUSH(&raised,
                     (struct raised){text_of(db, row->name).data, text_of(db, row->severity),
                                     text_of(db, row->description), row->value,
                                     buffer_of(row->idx, row->machine_id, row->trace_id)});
    }
    return judge_all(&raised, what);
}

bool damage_find_stored(sqlite3 *db, struct error *what)
{
    enum { NAME, SEVERITY, DESCRIPTION, VALUE, INDEX, MACHINE, TRACE };
    struct raised_list raised = {0};
    sqlite3_stmt *row = statement_prepare(
        db, "SELECT name, severity, description, value, idx, machine_id, trace_id "
            "FROM stats WHERE value > 0 AND name NOT NULL");
    while (statement_next(row))
        VEC_PUSH(&raised,
                 (struct raised){
                     column_copy(row, NAME), bytes_of(column_copy(row, SEVERITY)),
                     bytes_of(column_copy(row, DESCRIPTION)), sqlite3_column_int64(row, VALUE),
                     buffer_of(sqlite3_column_int64(row, INDEX), sqlite3_column_int64(row, MACHINE),
                               sqlite3_column_int64(row, TRACE))});
    sqlite3_finalize(row);
    return judge_all(&raised, what);
}
