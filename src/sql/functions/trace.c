/* Functions that look up facts of the trace: its bounds, its metadata and its clocks. */
#include "base/time_units.h"
#include "sql/functions/function.h"
#include "sql/statement.h"

#include <time.h>

enum bound { BOUND_START, BOUND_END, BOUND_DURATION, BOUND_COUNT };

struct bounds {
    bool known;
    int64_t values[BOUND_COUNT];
};

static void trace_bound(const struct call *call)
{
    static const struct state_kind kind = {sizeof(struct bounds)};
    struct bounds *bounds = connection_state(call->connection, &kind);
    if (!bounds) {
        call_fail_with(call, SQLITE_NOMEM);
        return;
    }
    if (!bounds->known) {
        sqlite3_stmt *row =
            call_query(call, "SELECT start_ts, end_ts, end_ts - start_ts FROM main.trace_bounds");
        if (!row)
            return;
        for (int i = 0; i < BOUND_COUNT; i++)
            bounds->values[i] = sqlite3_column_int64(row, i);
        bounds->known = true;
        sqlite3_reset(row);
    }
    sqlite3_result_int64(call->context, bounds->values[*(const enum bound *)call->function->data]);
}

#define METADATA(condition) \
    "SELECT coalesce(str_value, int_value) FROM main.metadata WHERE " condition " ORDER BY id"

static void first_value(const struct call *call)
{
    sqlite3_stmt *row = call_query(call, call->function->data);
    if (row)
        sqlite3_result_value(call->context, sqlite3_column_value(row, 0));
    sqlite3_reset(row);
}

/* What a clock read at a time of the trace. */
struct reading {
    int64_t ts, value;
};

struct readings {
    bool known;
    LIST(struct reading) sorted;
};

struct clock {
    struct state_kind kind;
    const char *sql;
};

static void release_readings(void *readings)
{
    LIST_FREE(&((struct readings *)readings)->sorted);
}

/* Each machine has its own, and the first one's is meant. */
#define CLOCK(id)                                                                                \
    {                                                                                            \
        {sizeof(struct readings), release_readings},                                             \
            "SELECT ts, clock_value, min(id) FROM main.clock_snapshot WHERE clock_id = " #id     \
            " AND machine_id = (SELECT min(machine_id) FROM main.clock_snapshot WHERE clock_id " \
            "= " #id ")"                                                                         \
            " GROUP BY ts ORDER BY ts"                                                           \
    }

static const struct clock realtime = CLOCK(1), monotonic = CLOCK(3);

static int read_clock(struct connection *connection, const struct clock *clock,
                      struct readings *readings)
{
    sqlite3_stmt *row = connection_statement(connection, clock->sql);
    if (!row)
        return SQLITE_ERROR;
    bool fits = true;
    readings->sorted.count = 0;
    while (fits && statement_next(row))
        fits = LIST_PUSH(&readings->sorted, (struct reading){sqlite3_column_int64(row, 0),
                                                             sqlite3_column_int64(row, 1)});
    int code = sqlite3_reset(row);
    readings->known = fits && code == SQLITE_OK;
    return fits ? code : SQLITE_NOMEM;
}

/* A clock runs on from its last reading, but never past the next: it may have stood still. Before
 * the first reading it has that one's value. False if there is none, or if the call has failed. */
static bool clock_value(const struct call *call, int64_t *value)
{
    const struct clock *clock = call->function->data;
    struct readings *readings = connection_state(call->connection, &clock->kind);
    int code = readings ? SQLITE_OK : SQLITE_NOMEM;
    if (readings && !readings->known)
        code = read_clock(call->connection, clock, readings);
    if (code != SQLITE_OK) {
        call_fail_with(call, code);
        return false;
    }
    const struct reading *sorted = readings->sorted.items;
    int64_t ts = call_integer(call, 0);
    size_t count = readings->sorted.count, passed = 0;
    for (size_t end = count; passed < end;) {
        size_t middle = (passed + end) / 2;
        if (sorted[middle].ts <= ts)
            passed = middle + 1;
        else
            end = middle;
    }
    *value = passed ? sorted[passed - 1].value + (ts - sorted[passed - 1].ts) : INT64_MAX;
    if (passed < count && (passed == 0 || sorted[passed - 1].ts < ts))
        *value = MIN(*value, sorted[passed].value);
    return count > 0;
}

static void to_clock(const struct call *call)
{
    int64_t value = 0;
    if (clock_value(call, &value))
        sqlite3_result_int64(call->context, value);
}

static void abs_time_str(const struct call *call)
{
    int64_t ns = 0;
    if (!clock_value(call, &ns))
        return;
    int64_t fraction = (ns % NS_PER_SECOND + NS_PER_SECOND) % NS_PER_SECOND;
    time_t seconds = ns / NS_PER_SECOND - (ns % NS_PER_SECOND < 0);
    struct tm parts;
    char date[sizeof "1970-01-01T00:00:00"];
    if (!gmtime_r(&seconds, &parts) || !strftime(date, sizeof date, "%FT%T", &parts))
        return;
    sqlite3_str *text = call_new_text(call);
    sqlite3_str_appendf(text, "%s.%09lld", date, (long long)fraction);
    call_return_text(call, text);
}

static void to_timecode(const struct call *call)
{
    long long ns = call_integer(call, 0), seconds = ns / NS_PER_SECOND;
    sqlite3_str *text = call_new_text(call);
    sqlite3_str_appendf(text, "%02lld:%02lld:%02lld %03lld %03lld %03lld", seconds / 3600,
                        seconds / 60 % 60, seconds % 60, ns / 1000000 % 1000, ns / 1000 % 1000,
                        ns % 1000);
    call_return_text(call, text);
}

const struct scalar_function trace_functions[] = {
    {"trace_start", "", trace_bound, &(const enum bound){BOUND_START}},
    {"trace_end", "", trace_bound, &(const enum bound){BOUND_END}},
    {"trace_dur", "", trace_bound, &(const enum bound){BOUND_DURATION}},
    {"extract_metadata", "v", first_value, METADATA("name = ?")},
    {"extract_metadata_for_machine", "vv", first_value, METADATA("machine_id = ? AND name = ?")},
    {"extract_metadata_for_trace", "vv", first_value, METADATA("trace_id = ? AND name = ?")},
    {"extract_exact_metadata", "vvv", first_value,
     METADATA("machine_id = ? AND trace_id = ? AND name = ?")},
    {"to_monotonic", "i", to_clock, &monotonic},
    {"to_realtime", "i", to_clock, &realtime},
    {"abs_time_str", "i", abs_time_str, &realtime},
    {"to_timecode", "i", to_timecode},
    {0},
};
