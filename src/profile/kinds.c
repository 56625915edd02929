#include "profile/kinds.h"

#include "query/rows.h"
#include "sql/functions/function.h"
#include "sql/functions/heap_paths.h"
#include "sql/functions/stack_reader.h"
#include "sql/statement.h"

/* Every output repeats a whole stack for each of its nodes, so a chain must not be endless. */
#define DEPTH_MAX 512

enum { WANTED, UNWANTED, VALUES };

struct gathering {
    const struct profile_choice *choice;
    int64_t scale;
    struct call_tree *tree;
    struct stack_reader reader;
    VEC(uint32_t) track_groups; /* By track: a node plus 1, or 0 if it is not picked. */
};

/* Puts the measure's SQL in, and binds what the user chose. */
static sqlite3_stmt *prepare(struct gathering *gathering, const char *format, const char *part)
{
    const struct profile_choice *choice = gathering->choice;
    char *sql = sqlite3_mprintf(format, part);
    sqlite3_stmt *statement = sql ? statement_prepare(gathering->reader.connection->db, sql) : NULL;
    sqlite3_free(sql);
    if (!call_tree_check(gathering->tree, statement ? SQLITE_OK : SQLITE_ERROR))
        return statement;
    const struct {
        const char *name;
        struct cell value;
    } parameters[] = {
        {":process", cell_text(choice->process)},
        {":thread", cell_text(choice->thread)},
        {":source", cell_text(choice->source)},
        {":from", cell_real(choice->from)},
        {":to", cell_real(choice->to)},
        {":counted", cell_text(choice->counted.name)},
        {":unit", cell_text(choice->counted.unit)},
        {":scale", cell_integer(gathering->scale)},
    };
    for (size_t i = 0; i < COUNT_OF(parameters); i++)
        cell_bind(statement, sqlite3_bind_parameter_index(statement, parameters[i].name),
                  parameters[i].value);
    return statement;
}

static void add_stack(struct gathering *gathering, uint32_t group, int64_t callsite, int64_t value)
{
    uint32_t node = stack_reader_callsite(&gathering->reader, group, callsite);
    call_tree_values(gathering->tree, node)[WANTED] += value;
}

static void add_heap_graph(struct gathering *gathering, uint32_t group, int64_t upid, int64_t ts)
{
    bool is_size = strcmp(gathering->choice->measure->unit, UNIT_BYTES) == 0;
    heap_paths_add(gathering->reader.connection, gathering->tree,
                   (struct heap_paths){upid, ts, group, .count_value = is_size ? UNWANTED : WANTED,
                                       .size_value = is_size ? WANTED : UNWANTED,
                                       .folds_repeats = true});
}

static void pick_track(struct gathering *gathering, uint32_t group, int64_t track, int64_t unused)
{
    (void)unused;
    *VEC_AT(&gathering->track_groups, track) = group + 1;
}

#define FROM_TS "(trace_start() + CAST(iif(:from > 0, :from * 1e9, -4e18) AS INTEGER))"
#define TO_TS "(trace_start() + CAST(min(:to * 1e9, 4e18) AS INTEGER))"
#define IN_RANGE(ts) ts " BETWEEN " FROM_TS " AND " TO_TS

struct placed_slice {
    uint32_t node;
    int64_t own; /* What is left of its value after the slices below it so far. */
};

static void add_slices(struct gathering *gathering)
{
    struct call_tree *tree = gathering->tree;
    bool includes_children = strcmp(gathering->choice->measure->unit, UNIT_COUNT) != 0;
    sqlite3_stmt *row =
        prepare(gathering,
                "SELECT id, ifnull(parent_id, id), track_id, ifnull(name, '[unnamed]'), %s "
                "FROM (SELECT *, min(ends, " TO_TS ") - max(ts, " FROM_TS ") AS within"
                "  FROM (SELECT s.*, iif(dur < 0, trace_end(), ts + dur) AS ends,"
                "    ifnull(s.thread_dur, m.thread_dur) AS cpu_dur"
                "    FROM main.slice s LEFT JOIN art_method_cpu_time m ON m.slice_id = s.id)) "
                "WHERE within > 0 OR " IN_RANGE("ts") " ORDER BY id",
                gathering->choice->measure->sql);
    VEC(struct placed_slice) placed = {0}; /* By id. */
    while (tree->code == SQLITE_OK && statement_next(row)) {
        size_t parent_id = (size_t)sqlite3_column_int64(row, 1);
        uint32_t group = *VEC_AT(&gathering->track_groups, sqlite3_column_int64(row, 2));
        if (!group)
            continue;
        struct placed_slice *parent = parent_id < placed.count ? &placed.items[parent_id] : NULL;
        struct placed_slice slice = {.own = MAX(sqlite3_column_int64(row, 4), 0)};
        slice.node = call_tree_child(tree, parent && parent->node ? parent->node : group - 1,
                                     call_frame_named(call_tree_text(tree, column_bytes(row, 3))));
        call_tree_values(tree, slice.node)[WANTED] += slice.own;
        if (parent && includes_children) {
            int64_t moved = MIN(parent->own, slice.own);
            parent->own -= moved;
            call_tree_values(tree, parent->node)[WANTED] -= moved;
        }
        *VEC_AT(&placed, sqlite3_column_int64(row, 0)) = slice;
    }
    call_tree_check(tree, sqlite3_finalize(row));
    VEC_FREE(&placed);
}

/* What each session sampled, for samples that do not name their event. */
#define WITH_TIMEBASE                                                     \
    "WITH timebase AS MATERIALIZED (SELECT session_id, min(name) AS name" \
    "  FROM stack_sample_counter_track WHERE is_timebase GROUP BY 1) "

/* perf's counters run on between samples, so they are no weights. Its periods are. */
#define WEIGHED_SAMPLES                                                                    \
    "SELECT s.*, NULL AS event, value FROM stack_sample_counter CROSS JOIN stack_sample s" \
    "  ON s.id = stack_sample_id WHERE source != 'linux.perf'"                             \
    "  AND track_id IN (SELECT id FROM stack_sample_counter_track WHERE is_timebase) "     \
    "UNION ALL SELECT s.*, e.name, iif(:unit = 'samples', 1, period)"                      \
    "  FROM stack_sample_event e CROSS JOIN stack_sample s USING (id)"

/* An event with no periods counts its samples. Without sessions, the commonest is first. */
static const char weighed_sources[] = WITH_TIMEBASE
    "SELECT label, CASE WHEN NOT weighed THEN 'samples'"
    "    WHEN label GLOB '*cpu-clock*' OR label GLOB '*task-clock*' OR label = 'time'"
    "      THEN '" UNIT_NANOSECONDS "'"
    "    WHEN label = '" UNIT_BYTES "' THEN label"
    "    WHEN event IS NULL THEN ifnull((SELECT timebase_unit FROM stack_sample_session"
    "      WHERE id = first_session), '" UNIT_COUNT "') ELSE '" UNIT_COUNT "' END "
    "FROM (SELECT coalesce(event, timebase.name, source) AS label, max(event) AS event,"
    "    count(value) AS weighed, count(*) AS samples, min(session_id) AS first_session"
    "  FROM (" WEIGHED_SAMPLES ") LEFT JOIN timebase USING (session_id) GROUP BY 1) "
    "ORDER BY first_session, samples DESC, label";

/* Files that are merged may have profilers with no weights, which would be left out. */
static const char are_all_weighed[] =
    "SELECT 1 WHERE EXISTS (SELECT 1 FROM stack_sample_event WHERE period > 1 OR name NOT NULL)"
    "  AND NOT EXISTS (SELECT 1 FROM stack_sample LEFT JOIN stack_sample_event e USING (id)"
    "    WHERE CASE WHEN e.id IS NULL THEN (source, ifnull(session_id, -1)) NOT IN"
    "      (SELECT source, ifnull(session_id, -1)"
    "        FROM stack_sample JOIN stack_sample_event USING (id)) END)";

static const struct profile_measure cpu_measures[] = {
    {"samples", "CPU samples", UNIT_COUNT,
     "SELECT s.*, e.name AS event, 1 AS value"
     "  FROM stack_sample s LEFT JOIN stack_sample_event e USING (id)"},
    {"weight", "weights of CPU samples", UNIT_COUNT, WEIGHED_SAMPLES, weighed_sources,
     .default_if = are_all_weighed},
    {0},
};

static const struct profile_measure heap_measures[] = {
    {"bytes", "bytes not freed", UNIT_BYTES, "size"},
    {"objects", "allocations not freed", UNIT_COUNT, "count"},
    {"allocated-bytes", "bytes allocated", UNIT_BYTES, "max(size, 0)"},
    {"allocated-objects", "allocations", UNIT_COUNT, "max(count, 0)"},
    {0},
};

static const struct profile_measure heap_graph_measures[] = {
    {"bytes", "bytes of reachable objects", UNIT_BYTES},
    {"objects", "reachable objects", UNIT_COUNT},
    {0},
};

static const struct profile_measure sum_measures[] = {
    {"value", NULL, UNIT_COUNT, "round(total(value) * :scale)",
     .sources = "SELECT sample_type_type, sample_type_unit FROM aggregate_profile GROUP BY 1, 2 "
                "ORDER BY min(iif(is_default, id, NULL)) NULLS LAST, min(id)",
     .fractions = "SELECT 1 FROM aggregate_sample WHERE value != round(value) "
                  "AND (SELECT total(abs(value)) FROM aggregate_sample) < 1e12"},
    {0},
};

static const struct profile_measure slice_measures[] = {
    {"time", "wall time of slices", UNIT_NANOSECONDS, "within"},
    {"cpu-time", "CPU time of slices", UNIT_NANOSECONDS,
     "iif(within < ends - ts, 1.0 * cpu_dur * within / (ends - ts), cpu_dur)"},
    {"count", "number of slices", UNIT_COUNT, "1"},
    {0},
};

const struct profile_kind profile_kinds[] = {
    {"cpu", "CPU samples", "stack_sample", .has_threads = true, .has_sources = true,
     .rows = WITH_TIMEBASE
     "SELECT coalesce(event, timebase.name, source), upid, utid, NULL, callsite_id, value "
     "FROM (SELECT session_id, source, event, task_context_id, callsite_id,"
     "  total(value) AS value FROM (%s) WHERE " IN_RANGE(
         "ts") " GROUP BY 1, 2, 3, 4, 5) "
               "LEFT JOIN timebase USING (session_id) "
               "LEFT JOIN stack_sample_task_context c ON c.id = task_context_id",
     .add = add_stack, .measures = cpu_measures},
    {"heap", "heapprofd allocations", "heap_profile_allocation", .has_sources = true,
     .rows = "SELECT heap_name, upid, NULL, NULL, ifnull(callsite_id, -1), sum(%s) "
             "FROM heap_profile_allocation WHERE " IN_RANGE("ts") " GROUP BY 1, 2, 5",
     .add = add_stack, .measures = heap_measures},
    {"heap-graph", "heap graphs", "heap_graph_object",
     .rows = "SELECT NULL, upid, NULL, NULL, upid, max(graph_sample_ts) FROM heap_graph_object "
             "WHERE " IN_RANGE("graph_sample_ts") " GROUP BY upid",
     .add = add_heap_graph, .measures = heap_graph_measures},
    {"sums", "sums", "aggregate_sample", .has_sources = true, .is_timeless = true,
     .rows = "SELECT :counted, NULL, NULL, NULL, ifnull(callsite_id, -1), %s FROM aggregate_sample "
             "WHERE aggregate_profile_id IN (SELECT id FROM aggregate_profile"
             "  WHERE (sample_type_type, sample_type_unit) = (:counted, :unit)) GROUP BY 5",
     .add = add_stack, .measures = sum_measures},
    {"slices", "slices", "slice", .has_threads = true,
     .rows = "SELECT NULL, p.upid, t.utid, k.name, id, 0 FROM track k "
             "LEFT JOIN process_track p USING (id) LEFT JOIN thread_track t USING (id)",
     .add = pick_track, .finish = add_slices, .measures = slice_measures},
    {0},
};

const struct profile_measure *profile_measure_named(const struct profile_kind *kind,
                                                    const char *name)
{
    const struct profile_measure *measure = kind->measures;
    while (name && measure->name && strcmp(measure->name, name) != 0)
        measure++;
    return measure->name ? measure : NULL;
}

static bool gives_row(struct sql_session *session, const char *sql)
{
    sqlite3_stmt *row = sql ? statement_prepare(sql_database(session), sql) : NULL;
    const bool has_row = statement_next(row);
    sqlite3_finalize(row);
    return has_row;
}

const struct profile_measure *profile_default_measure(const struct profile_kind *kind,
                                                      struct sql_session *session)
{
    for (const struct profile_measure *measure = kind->measures; measure->name; measure++)
        if (gives_row(session, measure->default_if))
            return measure;
    return kind->measures;
}

struct profile_sources profile_sources_in(struct sql_session *session,
                                          const struct profile_measure *measure)
{
    struct profile_sources sources = {0};
    sqlite3_stmt *row = statement_prepare(sql_database(session), measure->sources);
    while (statement_next(row))
        if (column_text(row, 0) && column_text(row, 1))
            VEC_PUSH(&sources, (struct profile_source){column_copy(row, 0), column_copy(row, 1)});
    sqlite3_finalize(row);
    return sources;
}

int64_t profile_scale_in(struct sql_session *session, const struct profile_measure *measure)
{
    return gives_row(session, measure->fractions) ? FRACTION_SCALE : 1;
}

bool profile_kind_is_in(const struct profile_kind *kind, struct sql_session *session)
{
    char sql[100];
    sqlite3_snprintf(sizeof sql, sql, "SELECT 1 FROM main.%s", kind->table);
    sqlite3_stmt *row = statement_prepare(sql_database(session), sql);
    /* A table that cannot be read counts, so that reading it gives the error. */
    bool is_empty = sqlite3_step(row) == SQLITE_DONE;
    sqlite3_finalize(row);
    return !is_empty;
}

#define THREAD_NAME "ifnull(t.name, iif(tid = pid, inherited, NULL))"

/* Groups have names only, so that they are the same from one trace to the next. What different
 * profilers counted is never added up below the root. */
static const char picked_rows[] =
    "WITH r(source, upid, utid, lane, item, value) AS (%s), "
    "main_thread AS MATERIALIZED (SELECT upid, min(t.name) AS name"
    "  FROM thread t JOIN process USING (upid) WHERE tid = pid GROUP BY 1), "
    "forked AS MATERIALIZED (SELECT upid, min(name) AS name FROM forked_process GROUP BY 1), "
    "owner AS MATERIALIZED (SELECT upid, pid, f.name AS inherited,"
    "    coalesce(p.name, t.name, f.name, '[pid ' || pid || ']') AS name"
    "  FROM process p LEFT JOIN main_thread t USING (upid) LEFT JOIN forked f USING (upid)), "
    "picked AS MATERIALIZED (SELECT source, ifnull(p.name, '[no process]'),"
    "    coalesce(" THREAD_NAME ", '[tid ' || tid || ']', lane), item, value"
    "  FROM r LEFT JOIN thread t USING (utid) LEFT JOIN owner p ON p.upid = ifnull(r.upid, t.upid)"
    "  WHERE (:source IS NULL OR source GLOB :source)"
    "    AND (:counted IS NULL OR source = :counted)"
    "    AND (:process IS NULL OR p.name GLOB :process OR CAST(pid AS TEXT) = :process)"
    "    AND (:thread IS NULL OR " THREAD_NAME " GLOB :thread OR CAST(tid AS TEXT) = :thread)) "
    "SELECT *, (SELECT count(DISTINCT source) > 1 FROM picked),"
    "  (SELECT group_concat(source, ', ') FROM (SELECT DISTINCT source FROM picked ORDER BY 1)) "
    "FROM picked";

enum { SOURCE, PROCESS, THREAD, ITEM, VALUE, HAS_SEVERAL_SOURCES, SOURCES };

static uint32_t group_of(struct gathering *gathering, sqlite3_stmt *row)
{
    struct call_tree *tree = gathering->tree;
    enum profile_grouping grouping =
        gathering->choice->kind->is_timeless ? GROUP_BY_NOTHING : gathering->choice->grouping;
    const bool shown[] = {[SOURCE] = sqlite3_column_int(row, HAS_SEVERAL_SOURCES),
                          [PROCESS] = grouping >= GROUP_BY_PROCESS,
                          [THREAD] = grouping >= GROUP_BY_THREAD};
    tree->nodes.items[CALL_ROOT].frame.name = call_tree_text(tree, column_bytes(row, SOURCES));
    uint32_t node = CALL_ROOT;
    for (int level = SOURCE; level <= THREAD; level++)
        if (shown[level] && column_text(row, level))
            node = call_tree_child(
                tree, node, call_frame_named(call_tree_text(tree, column_bytes(row, level))));
    return node;
}

bool profile_gather(struct sql_session *session, const struct profile_choice *choice, int64_t scale,
                    struct call_tree *tree, struct error *error)
{
    if (call_tree_init(tree, VALUES) != SQLITE_OK)
        return fail(error, "%s", sqlite3_errstr(tree->code));
    tree->depth_max = DEPTH_MAX;
    struct gathering gathering = {
        choice, scale, tree, {sql_connection(session), tree, .readable = true}};
    char *rows = sqlite3_mprintf(choice->kind->rows, choice->measure->sql);
    sqlite3_stmt *row = prepare(&gathering, picked_rows, rows);
    sqlite3_free(rows);
    double size = 0;
    while (tree->code == SQLITE_OK && statement_next(row)) {
        size += choice->measure->sources ? fabs(sqlite3_column_double(row, VALUE)) : 0;
        if (call_tree_check(tree, size < PROFILE_SUM_MAX ? SQLITE_OK : SQLITE_TOOBIG))
            choice->kind->add(&gathering, group_of(&gathering, row),
                              sqlite3_column_int64(row, ITEM), sqlite3_column_int64(row, VALUE));
    }
    call_tree_check(tree, sqlite3_finalize(row));
    if (choice->kind->finish && tree->code == SQLITE_OK)
        choice->kind->finish(&gathering);
    stack_reader_free(&gathering.reader);
    VEC_FREE(&gathering.track_groups);
    return tree->code == SQLITE_OK ||
           fail(error, "cannot read its %s: %s", choice->kind->title,
                tree->code == SQLITE_NOTFOUND ? "a call stack is incomplete"
                : tree->code == SQLITE_TOOBIG ? PROFILE_TOO_LARGE
                                              : failure_text(sql_database(session), tree->code));
}
