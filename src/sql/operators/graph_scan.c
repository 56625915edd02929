/* Carries values along the edges of a graph, with a query of the user's for each step.
 *
 * Every row of the result is sent along each edge that leaves its node. What has arrived is the
 * query's `$table`, under the ids of the nodes that it came to, and the query's rows join the
 * result. A plain scan steps until nothing arrives. An aggregating scan holds back what comes to a
 * node until all has come, and so steps once for each height in the graph. */
#include "sql/operators/graph.h"
#include "sql/operators/operator.h"
#include "sql/token.h"

enum { EDGES, STARTS };
enum { NAMES, STEP };

#define ARRIVALS "$table"

/* A row of the result on its way to a node. */
struct parcel {
    uint32_t row, node;
    uint32_t next; /* In its batch. */
};

/* The parcels of one step. */
struct batch {
    uint32_t first, last;
    bool has_any;
};

struct scan {
    struct job *job;
    struct graph graph;
    struct bytes names[OPERATOR_COLUMNS_MAX];
    int columns;
    sqlite3_stmt *step;
    LIST(struct parcel) parcels;
    size_t sent_rows;

    /* Only an aggregating scan has heights. A node that leads nowhere has 1, and one that nothing
     * can come to has 0. Batches are by height, and those from `delivered` up are past. */
    uint32_t *heights;
    struct batch *batches;
    uint32_t delivered;
};

static struct bytes text_of(sqlite3_value *value)
{
    return bytes_of((const char *)sqlite3_value_text(value));
}

static bool read_names(struct scan *scan, struct bytes list)
{
    scan->names[scan->columns++] = BYTES("id");
    FOR_EACH_TOKEN (token, list) {
        if (!token_is_name(token))
            continue;
        if (scan->columns == OPERATOR_COLUMNS_MAX)
            return job_fail(scan->job, "a scan has at most %d columns", OPERATOR_COLUMNS_MAX);
        scan->names[scan->columns++] = token_name(token);
    }
    return true;
}

static void write_arrivals(const struct scan *scan, sqlite3_str *sql)
{
    for (int i = 0; i < scan->columns; i++)
        sqlite3_str_appendf(sql, "%s c%d AS \"%.*s\"", i ? "," : "(SELECT", i,
                            BYTES_FORMAT(scan->names[i]));
    sqlite3_str_appendall(sql, " FROM __graph_scan(" ARRIVALS "))");
}

static bool prepare_step(struct scan *scan, struct bytes query)
{
    sqlite3_str *sql = sqlite3_str_new(NULL);
    sqlite3_str_appendall(sql, "SELECT * FROM ");
    size_t copied = 0;
    FOR_EACH_TOKEN (token, query) {
        if (token.kind != TOKEN_VARIABLE)
            continue;
        if (!bytes_equal(token.text, BYTES(ARRIVALS)))
            job_fail(scan->job, "the step is a query of its own, and cannot see %.*s",
                     BYTES_FORMAT(token.text));
        sqlite3_str_append(sql, query.data + copied, (int)(token.start - copied));
        write_arrivals(scan, sql);
        copied = token.end;
    }
    sqlite3_str_appendf(sql, "%.*s", BYTES_FORMAT(bytes_after(query, copied)));
    char *text = sqlite3_str_finish(sql);
    scan->step = job_prepare(scan->job, text);
    sqlite3_free(text);
    return scan->job->code == SQLITE_OK;
}

/* Columns count by position. Perfetto checks their names only in an aggregating scan. */
static bool check_step(const struct scan *scan, bool checks_names)
{
    if (sqlite3_column_count(scan->step) != scan->columns)
        return job_fail(scan->job, "the step gives %d columns, but id and the list make %d",
                        sqlite3_column_count(scan->step), scan->columns);
    for (int i = 0; checks_names && i < scan->columns; i++)
        if (!names_equal(bytes_of(sqlite3_column_name(scan->step, i)), scan->names[i]))
            return job_fail(scan->job, "column %d of the step must be %.*s, but is %s", i + 1,
                            BYTES_FORMAT(scan->names[i]), sqlite3_column_name(scan->step, i));
    return true;
}

static void measure_height(struct scan *scan, uint32_t node)
{
    const struct graph *graph = &scan->graph;
    uint32_t below = 0;
    FOR_EACH_EDGE (edge, &graph->outgoing, node) {
        uint32_t height = scan->heights[graph->ends[GRAPH_DEST][*edge]];
        if (height == 0)
            job_fail(scan->job, "the graph has a cycle through node %lld",
                     (long long)graph_id(graph, node).integer);
        below = MAX(below, height);
    }
    scan->heights[node] = below + 1;
    scan->delivered = MAX(scan->delivered, below + 2);
}

static bool measure_heights(struct scan *scan, size_t start_count)
{
    struct walk walk;
    if (!JOB_ARRAY(scan->job, scan->heights, scan->graph.node_count) ||
        !walk_create(scan->job, &scan->graph, &walk))
        return false;
    for (size_t row = 0; row < start_count; row++) {
        walk_from(&walk, scan->graph.starts[row]);
        for (struct visit visit; walk_next(&walk, &visit);)
            if (visit.is_leaving)
                measure_height(scan, visit.node);
    }
    return scan->job->code == SQLITE_OK;
}

static bool send(struct scan *scan, uint32_t row, uint32_t node)
{
    uint32_t height = scan->heights ? scan->heights[node] : 0;
    if (scan->heights && (height == 0 || height >= scan->delivered))
        return job_fail(scan->job, "the step must give the ids that it finds in " ARRIVALS);
    struct batch *batch = &scan->batches[height];
    uint32_t number = (uint32_t)scan->parcels.count;
    if (!job_has_memory(scan->job, LIST_PUSH(&scan->parcels, (struct parcel){row, node, NO_INDEX})))
        return false;
    if (batch->has_any)
        scan->parcels.items[batch->last].next = number;
    *batch = (struct batch){batch->has_any ? batch->first : number, number, true};
    return true;
}

static bool send_new_rows(struct scan *scan)
{
    struct job *job = scan->job;
    for (; scan->sent_rows < frame_rows(job->result); scan->sent_rows++) {
        int64_t id = 0;
        if (!job_has_memory(job, scan->sent_rows < NO_INDEX) || !job_goes_on(job) ||
            !read_integer(job, frame_cell(job->result, scan->sent_rows, 0), "the step's id", &id))
            return false;
        uint32_t node = numbering_find(&scan->graph.ids, id);
        if (node == NO_INDEX)
            continue;
        FOR_EACH_EDGE (edge, &scan->graph.outgoing, node)
            if (!send(scan, (uint32_t)scan->sent_rows, scan->graph.ends[GRAPH_DEST][*edge]))
                return false;
    }
    return true;
}

static bool unpack(struct scan *scan, const struct batch *batch, struct frame *arrivals)
{
    for (uint32_t at = batch->first; at != NO_INDEX; at = scan->parcels.items[at].next) {
        const struct parcel *parcel = &scan->parcels.items[at];
        struct cell row[OPERATOR_COLUMNS_MAX];
        row[0] = graph_id(&scan->graph, parcel->node);
        for (int i = 1; i < scan->columns; i++)
            row[i] = frame_cell(scan->job->result, parcel->row, i);
        if (!job_check(scan->job, frame_append(arrivals, row)) || !job_goes_on(scan->job))
            return false;
    }
    return true;
}

/* Runs the step on a batch, and empties it. */
static bool deliver(struct scan *scan, struct batch *batch)
{
    struct job *job = scan->job;
    struct frame *arrivals = frame_new(job->connection, scan->columns);
    if (job_has_memory(job, arrivals) && unpack(scan, batch, arrivals)) {
        sqlite3_bind_pointer(scan->step, sqlite3_bind_parameter_index(scan->step, ARRIVALS),
                             arrivals, FRAME_POINTER, NULL);
        int code = frame_append_rows(job->result, scan->step);
        if (code != SQLITE_OK)
            job_fail_in_sqlite(job, code);
        sqlite3_reset(scan->step);
    }
    frame_release(arrivals);
    batch->has_any = false;
    return job->code == SQLITE_OK;
}

static bool step_until_nothing_arrives(struct scan *scan)
{
    while (scan->batches->has_any) {
        if (!deliver(scan, scan->batches))
            return false;
        scan->parcels.count = 0;
        if (!send_new_rows(scan))
            return false;
    }
    return true;
}

static bool step_by_height(struct scan *scan)
{
    while (scan->delivered > 1) {
        struct batch *batch = &scan->batches[--scan->delivered];
        if (batch->has_any && (!deliver(scan, batch) || !send_new_rows(scan)))
            return false;
    }
    return true;
}

static bool emit_starts(struct scan *scan, const struct frame *starts)
{
    if (frame_columns(starts) != scan->columns)
        return job_fail(scan->job, "the starts do not have the columns of the list");
    for (size_t i = 0; i < frame_rows(starts); i++) {
        struct cell row[OPERATOR_COLUMNS_MAX];
        for (int column = 0; column < scan->columns; column++)
            row[column] = frame_cell(starts, i, column);
        if (!job_emit(scan->job, row))
            return false;
    }
    return send_new_rows(scan);
}

static bool run_scan(struct job *job, const struct operands *operands, bool aggregates)
{
    const struct frame *starts = operands->tables[STARTS];
    if (frame_rows(starts) == 0)
        return job_start_result(job, 1);
    struct scan scan = {job};
    bool ok = read_names(&scan, text_of(operands->values[NAMES])) &&
              prepare_step(&scan, text_of(operands->values[STEP])) &&
              check_step(&scan, aggregates) && job_start_result(job, scan.columns) &&
              graph_read(job, &scan.graph, operands->tables[EDGES], starts) &&
              (!aggregates || measure_heights(&scan, frame_rows(starts))) &&
              JOB_ARRAY(job, scan.batches, scan.delivered + 1) && emit_starts(&scan, starts) &&
              (aggregates ? step_by_height(&scan) : step_until_nothing_arrives(&scan));
    sqlite3_finalize(scan.step);
    LIST_FREE(&scan.parcels);
    graph_free(job, &scan.graph);
    return ok;
}

bool graph_scan(struct job *job, const struct operands *operands)
{
    return run_scan(job, operands, false);
}

bool graph_aggregating_scan(struct job *job, const struct operands *operands)
{
    return run_scan(job, operands, true);
}
