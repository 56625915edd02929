/* Small files to merge. */
#pragma once

#include "formats/fixtures.h"

/* In seconds. The phone's is of 2023-07-19 13:29:00 UTC. */
#define SNAPSHOT(boot, monotonic, wall)                                               \
    "packet { clock_snapshot { clocks { clock_id: 6 timestamp: " #boot "000000000 } " \
    "clocks { clock_id: 3 timestamp: " #monotonic "000000000 } "                      \
    "clocks { clock_id: 1 timestamp: " #wall "000000000 } } } "
#define PHONE SNAPSHOT(1000, 400, 1689773340)

#define INSTANT(seconds, name, more)                                                \
    "packet { trusted_packet_sequence_id: 1 timestamp: " #seconds "000000000 " more \
    " track_event { type: TYPE_INSTANT name: '" name "' } } "

#define KERNEL_TEXT \
    BYTES("# tracer: nop\n a-7 (7) [000] ...1 402.0: tracing_mark_write: B|7|text\n")
#define JSON_TEXT BYTES("[{\"ph\":\"i\",\"name\":\"json\",\"pid\":7,\"tid\":7,\"ts\":5e6}]")
#define LOG_TEXT BYTES("07-19 15:29:03.000     7     7 I tag: log\n")

#define TIMELINE                                                               \
    "SELECT ts / 1000000000, name FROM (SELECT ts, name FROM slice UNION ALL " \
    "SELECT ts, msg FROM android_logs) ORDER BY 1, 2"

/* The names of the files that have the counter. */
#define FILES_WITH(counter)                                                                    \
    "SELECT f.name FROM stats s JOIN trace_file f ON f.id = trace_id WHERE s.name = '" counter \
    "' AND value > 0 ORDER BY 1"

static inline void write_trace(const char *path, const char *text)
{
    write_file(path, text_trace(text));
}

/* Writes "m.db", and returns what the user is told. */
static inline const char *merge(const char *files)
{
    const struct run result = run("tracemill convert --no-sync %s -o m.db", files);
    cr_assert_eq(result.status, 0, "%s", result.err);
    return result.err;
}

static inline const char *refusal(const char *files)
{
    const struct run result = run("tracemill convert --no-sync %s -o m.db", files);
    cr_expect_eq(result.status, 1, "%s", files);
    return result.err;
}
