/* The built-in metrics, on rows put straight into stand-ins for the public tables, or where they
 * rest on modules, on traces. */
#include "lab/definition.h"
#include "lab/phrases.h"
#include "support/text_trace.h"

static const char tables[] =
    "CREATE TABLE process (id, pid, name, upid AS (id), machine_id AS (0));"
    "CREATE TABLE thread (id, upid, is_idle);"
    "CREATE TABLE sched (utid, dur);"
    "CREATE TABLE slice (ts, dur, name, track_id DEFAULT 1, arg_set_id, id INTEGER PRIMARY KEY);"
    "CREATE TABLE track (id, machine_id);"
    "CREATE TABLE counter (track_id, ts, value REAL, id INTEGER PRIMARY KEY);"
    "CREATE TABLE counter_track (id, name, type, unit, source_arg_set_id, machine_id);"
    "CREATE TABLE heap_profile_allocation (upid, size);"
    "CREATE TABLE args (arg_set_id, key, value_type, int_value, string_value, real_value);"
    "CREATE TABLE trace_bounds AS SELECT 0 AS start_ts, 100 AS end_ts;"
    "INSERT INTO process VALUES (0, 0, NULL), (1, 10, 'system_server'), (2, 20, 'app'),"
    "                           (3, 30, 'app'), (4, 40, NULL);";

struct listing {
    const char *glob;
    struct buffer text;
};

static void list_row(void *context, const struct cell *row)
{
    struct listing *listing = context;
    struct cell value = row[METRIC_VALUE];
    if (sqlite3_strglob(listing->glob, row[METRIC_NAME].text.data) == 0)
        buffer_printf(&listing->text, "%s%s=%g", listing->text.count ? ", " : "",
                      row[METRIC_SUBJECT].text.data,
                      value.type == SQLITE_FLOAT ? value.real : (double)value.integer);
}

static void expect_metric(const char *rows, const char *glob, const char *expected)
{
    sqlite3 *db = NULL;
    sqlite3_open(":memory:", &db);
    cr_assert(sqlite3_exec(db, tables, NULL, NULL, NULL) == SQLITE_OK &&
                  sqlite3_exec(db, rows, NULL, NULL, NULL) == SQLITE_OK,
              "%s", sqlite3_errmsg(db));
    struct listing listing = {glob};
    struct error error;
    struct sql_session *session = sql_open(db, NULL, &error);
    cr_assert(session, "%s", error.message);
    const char *family = pool_printf("'%.*s", (int)strcspn(glob, "*"), glob);
    definitions builtin = builtin_definitions();
    VEC_FOR_EACH (definition, &builtin)
        cr_assert(!strstr(definition->sql, family) ||
                      definition_run(definition, session, list_row, &listing, &error),
                  "%s", error.message);
    cr_expect_str_eq(buffer_bytes(&listing.text).data, expected);
    sql_close(session);
}

Test(lab_builtin, cpu_time_leaves_out_idle_and_unfinished_slices)
{
    expect_metric(
        "INSERT INTO thread VALUES (0, 0, 1), (1, 2, 0), (2, 3, 0), (3, 4, 0), (4, NULL, 0);"
        "INSERT INTO sched VALUES (0, 99), (1, 10), (1, -1), (2, 5), (3, 7), (4, 8)",
        "process.cpu_time", "app=15, pid 40=7");
}

#define SLICES "INSERT INTO slice (ts, dur, name) VALUES "

Test(lab_builtin, allocated_bytes_leave_out_frees)
{
    expect_metric("INSERT INTO heap_profile_allocation VALUES (2, 100), (2, -60), (3, 20), (4, 5)",
                  "memory.allocated", "app=120, pid 40=5");
}

struct mark {
    int ts, tid;
    const char *text;
};

/* Process 10 is the system server, and 20 an app with the render thread 21. */
static const char *trace_metrics(int sdk, const struct mark *marks, const char *more,
                                 const char *glob)
{
    struct buffer text = {0};
    buffer_printf(&text,
                  "packet { system_info { android_sdk_version: %d } }"
                  "packet { process_tree { processes { pid: 10 cmdline: 'system_server' }"
                  "  processes { pid: 20 cmdline: 'a.b' } threads { tid: 21 tgid: 20 } } } %s",
                  sdk, more);
    for (; marks->text; marks++)
        buffer_printf(&text,
                      "packet { ftrace_events { cpu: 0 event { timestamp: %d pid: %d "
                      "print { buf: '%s' } } } }",
                      marks->ts, marks->tid, marks->text);
    return run_ok(
        "tracemill metrics %s --metric '%s' --format csv | tail -n+2 | cut -d, -f3-5 | xargs",
        convert_text(text.items), glob);
}

#define MARKS(...) ((const struct mark[]){__VA_ARGS__, {0}})
#define INSTANT(ts, name)    \
    {                        \
        ts, 10, "I|10|" name \
    }
#define ASYNC(ts, end, name)       \
    {ts, 10, "S|10|" name "|1"},   \
    {                              \
        end, 10, "F|10|" name "|1" \
    }
#define SLICE(ts, end, tid, name) \
    {ts, tid, "B|20|" name},      \
    {                             \
        end, tid, "E|20"          \
    }
#define FRAME(ts, end, id) \
    SLICE(ts, (ts) + 2, 20, "Choreographer#doFrame" id), SLICE((ts) + 2, end, 21, "DrawFrame" id)

Test(lab_builtin, startup_follows_the_sdk_version_and_runs_on_to_the_display,
     .init = enter_test_folder)
{
    const struct mark *launch = MARKS(
        ASYNC(100, 130, "launchingActivity#7"),
        INSTANT(105, "MetricsLogger:launchObserverNotifyIntentStarted"),
        ASYNC(110, 125, "launching: a.b"), INSTANT(130, "launchingActivity#7:completed-cold:a.b"),
        INSTANT(131, "MetricsLogger:launchObserverNotifyActivityLaunchFinished"),
        FRAME(115, 122, ""), SLICE(140, 141, 20, "reportFullyDrawn() for a.b"),
        FRAME(150, 160, ""));
    cr_expect_str_eq(trace_metrics(34, launch, "", "startup.*"),
                     "startup.duration,a.b,30 startup.time_to_full_display,a.b,60 "
                     "startup.time_to_initial_display,a.b,22\n");
    cr_expect_str_eq(trace_metrics(30, launch, "", "startup.duration"),
                     "startup.duration,a.b,20\n");
    cr_expect_str_eq(trace_metrics(28, launch, "", "startup.duration"),
                     "startup.duration,a.b,15\n");
}

Test(lab_builtin, frames_before_android_12_have_durations_and_no_jank, .init = enter_test_folder)
{
    cr_expect_str_eq(
        trace_metrics(30, MARKS(FRAME(100, 110, ""), FRAME(200, 310, "")), "", "frames.*"),
        "frames.count,a.b,2 frames.duration_p50,a.b,60 frames.duration_p95,a.b,105 "
        "frames.duration_p99,a.b,109\n");
}

static const char *timeline_slice(const char *kind, int token, int ts, int end, const char *more)
{
    static int cookie;
    cookie++;
    const char *start =
        pool_printf("packet { timestamp: %d frame_timeline_event { %s_surface_frame_start { "
                    "cookie: %d token: %d"
                    "  display_frame_token: 9%d pid: 20 layer_name: 'main' %s } } }",
                    ts, kind, cookie, token, token, more);
    return end < ts ? start
                    : pool_printf("%s packet { timestamp: %d frame_timeline_event { frame_end { "
                                  "cookie: %d } } }",
                                  start, end, cookie);
}

Test(lab_builtin, the_frame_timeline_tells_the_app_s_jank_from_the_rest, .init = enter_test_folder)
{
    /* On time, past the app's deadline, behind a stuffed buffer, and mispredicted and unfinished.
     */
    static const int jank_types[] = {1, 64, 128, 4}, durations[] = {10, 110, 20, -1};
    struct buffer timeline = {0};
    for (int i = 0, ts = 1000; i < 4; i++, ts += 1000) {
        buffer_printf(&timeline, "%s", timeline_slice("expected", i + 1, ts, ts + 16, ""));
        buffer_printf(&timeline, "%s",
                      timeline_slice("actual", i + 1, ts, ts + durations[i],
                                     pool_printf("jank_type: %d", jank_types[i])));
    }
    const struct mark *marks = MARKS(FRAME(1000, 1005, " 1"), FRAME(2000, 2005, " 2"),
                                     FRAME(3000, 3005, " 3"), FRAME(4000, 4005, " 4"));
    const char *metrics = trace_metrics(33, marks, timeline.items, "frames.*");
    expect_contains(metrics,
                    "frames.app_janky,a.b,1 frames.count,a.b,4 frames.duration_p50,a.b,20 ");
    expect_contains(metrics, "frames.janky,a.b,3 frames.missed,a.b,2 frames.overrun_p50,a.b,4 "
                             "frames.overrun_p90,a.b,76 ");
}

Test(lab_builtin, rss_peak_is_taken_after_all_updates_at_a_timestamp, .init = enter_test_folder)
{
    static const char *const samples[] = {"rss_anon_kb: 900", "rss_anon_kb: 10 rss_file_kb: 50",
                                          "rss_anon_kb: 60 rss_file_kb: 5", "rss_shmem_kb: 3",
                                          "rss_anon_kb: 1"};
    struct buffer text = {0};
    for (size_t i = 0; i < COUNT_OF(samples); i++)
        buffer_printf(&text, "packet { timestamp: %zu process_stats { processes { pid: 20 %s } } }",
                      i + 1, samples[i]);
    cr_expect_str_eq(trace_metrics(34, MARKS(INSTANT(9, "end")), text.items, "memory.*"),
                     "memory.rss_peak,a.b,69632\n");
}

Test(lab_builtin, counters_are_weighted_by_time_and_rails_give_their_growth)
{
    const char *rows =
        "INSERT INTO counter_track (id, name, type) VALUES (1, 'rail', 'power_rails'),"
        "(2, 'late', 'other');"
        "INSERT INTO counter (track_id, ts, value) VALUES (1, 0, 10), (1, 75, 50),"
        "(1, 100, 40), (2, 100, 3)";
    expect_metric(rows, "counter.mean", "late=3, rail=20");
    expect_metric(rows, "counter.max", "late=3, rail=50");
    expect_metric(rows, "power.energy", "rail=30");
}

Test(lab_builtin, largest_paint_takes_the_url_of_its_navigation, .init = enter_test_folder)
{
    static const struct {
        const char *kind, *fields;
        int dur;
    } paints[] = {{"First", "navigation_id: 7 url: 'a.test'", 5},
                  {"Largest", "navigation_id: 7", 6},
                  {"Largest", "navigation_id: 8", 8}};
    struct buffer text = {0};
    buffer_printf(&text, "packet { track_descriptor { uuid: 9 process { pid: 20 } } }");
    for (size_t i = 0; i < COUNT_OF(paints); i++)
        buffer_printf(&text,
                      "packet { track_descriptor { uuid: %zu parent_uuid: 9 } }"
                      "packet { timestamp: 10 trusted_packet_sequence_id: 1 track_event { type: 1 "
                      "track_uuid: %zu"
                      "  name: 'PageLoadMetrics.NavigationTo%sContentfulPaint' %s } }"
                      "packet { timestamp: %d trusted_packet_sequence_id: 1 track_event { type: 2 "
                      "track_uuid: %zu } }",
                      i + 1, i + 1, paints[i].kind,
                      pool_printf("page_load { %s }", paints[i].fields), 10 + paints[i].dur, i + 1);
    cr_expect_str_eq(trace_metrics(34, MARKS(INSTANT(9, "end")), text.items, "page.*"),
                     "page.fcp,a.test,5 page.lcp,a.test,6\n");
}

Test(lab_builtin, trailing_numbers_in_slice_names_are_folded)
{
    const char *rows = SLICES "(0, 5, 'doFrame 17'), (6, 2, 'doFrame 180'), (9, -1, 'doFrame 2'),"
                              "(0, 1, 'h264 in'), (0, -1, 'open'), (0, 3, NULL)";
    expect_metric(rows, "slice.total", "doFrame #=7, h264 in=1");
    expect_metric(rows, "slice.count", "doFrame #=3, h264 in=1, open=1");
}
