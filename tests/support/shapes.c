#include "support/shapes.h"

#include "generated/wire/packet.h"
#include "support/heaps.h"
#include "support/text_encoder.h"

enum { MONOTONIC = 3, BOOTTIME = 6, OWN_CLOCK = 64, BUNDLE_EVENTS = 500 };

struct shape_writer {
    FILE *out;
    struct buffer text, encoded;
    int bundled;
};

#define SAY(writer, ...) buffer_printf(&(writer)->text, __VA_ARGS__)

/* Writes what has been said, which must be whole packets. */
static void flush(struct shape_writer *writer)
{
    struct error error;
    if (!text_encode(&writer->encoded, MESSAGE_Trace, buffer_bytes(&writer->text), &error))
        fatal("%s", error.message);
    if (writer->encoded.count)
        fwrite(writer->encoded.items, 1, writer->encoded.count, writer->out);
    writer->text.count = writer->encoded.count = 0;
}

#define PACKET(writer, format, ...) \
    (SAY(writer, "packet { " format " }", __VA_ARGS__), flush(writer))

static void end_bundle(struct shape_writer *writer)
{
    if (writer->bundled)
        SAY(writer, "} }");
    writer->bundled = 0;
    flush(writer);
}

static void make_room_for_event(struct shape_writer *writer)
{
    if (writer->bundled == BUNDLE_EVENTS)
        end_bundle(writer);
    if (!writer->bundled++)
        SAY(writer, "packet { ftrace_events { cpu: 0 ");
}

#define FTRACE(writer, ts, pid, format, ...) \
    (make_room_for_event(writer),            \
     SAY(writer, "event { timestamp: %d pid: %d " format " }", ts, pid, __VA_ARGS__))

#define SNAPSHOT \
    "clock_snapshot { clocks { clock_id: %d timestamp: 9 } clocks { clock_id: %d timestamp: 9 } }"
#define ON_SEQUENCE "timestamp: %d trusted_packet_sequence_id: %d "

/* Each of 0 to n - 1 once, in no order, unless n is a multiple of this prime. */
static int scattered(int i, int n)
{
    return (int)((int64_t)i * 611953 % n);
}

/* Every tenth event has a clock of its own, and what links those to trace time comes last. */
static void write_late_clock(struct shape_writer *writer, int n)
{
    const int sequences = n / 10 + 1;
    PACKET(writer, SNAPSHOT, 1, BOOTTIME);
    for (int i = 1; i <= sequences; i++)
        PACKET(writer, "trusted_packet_sequence_id: %d sequence_flags: 1 " SNAPSHOT, i, MONOTONIC,
               OWN_CLOCK);
    for (int i = 0; i < n; i++)
        PACKET(writer, ON_SEQUENCE "timestamp_clock_id: %d track_event { type: TYPE_INSTANT }",
               10 + i, 1 + i % sequences, OWN_CLOCK);
    PACKET(writer, SNAPSHOT, MONOTONIC, 1);
}

/* Asynchronous slices that are all open at once, and end in no order. */
static void write_late_ends(struct shape_writer *writer, int n)
{
    for (int i = 0; i < n; i++)
        FTRACE(writer, 1 + i, 5, "print { buf: 'S|5|job|%d' }", i);
    for (int i = 0; i < n; i++)
        FTRACE(writer, 1 + n + i, 5, "print { buf: 'F|5|job|%d' }", scattered(i, n));
}

static void write_process_tree(struct shape_writer *writer, int n)
{
    SAY(writer, "packet { process_tree {");
    for (int i = 0; i < n; i++)
        SAY(writer, "processes { pid: %d ppid: 1 cmdline: 'p%d' }", 10 + i, i);
    SAY(writer, "} }");
}

static void write_memory_dump(struct shape_writer *writer, int n)
{
    SAY(writer, "packet { timestamp: 1 memory_tracker_snapshot { process_memory_dumps { pid: 5 ");
    for (int i = 0; i < n; i++)
        SAY(writer, "allocator_dumps { id: %d absolute_name: 'heap/%d/%d' size_bytes: 8 }", i + 1,
            i / 100, i);
    SAY(writer, "} } }");
}

/* A track for each operation. */
static void write_tracks(struct shape_writer *writer, int n)
{
    for (int i = 1; i <= n; i++) {
        PACKET(writer, "track_descriptor { uuid: %d name: 'request' }", i);
        PACKET(writer, ON_SEQUENCE "track_event { type: TYPE_SLICE_BEGIN track_uuid: %d }", 2 * i,
               1, i);
        PACKET(writer, ON_SEQUENCE "track_event { type: TYPE_SLICE_END track_uuid: %d }", 2 * i + 1,
               1, i);
    }
}

/* A thread, with its sequence and track, for each event. */
static void write_sequences(struct shape_writer *writer, int n)
{
    for (int i = 1; i <= n; i++) {
        PACKET(writer,
               ON_SEQUENCE
               "sequence_flags: 1 track_descriptor { uuid: %d thread { pid: 1 tid: %d } }",
               i, i, i, i);
        PACKET(writer, ON_SEQUENCE "track_event { type: TYPE_INSTANT track_uuid: %d }", i, i, i);
    }
}

/* A coarse clock gives a thousand instants the same time. */
static void write_tied_instants(struct shape_writer *writer, int n)
{
    for (int i = 0; i < n; i++)
        PACKET(writer, ON_SEQUENCE "track_event { type: TYPE_INSTANT }", 1 + i / 1000, 1);
}

/* Never released. Half are of one kind, and the others all differ. */
static void write_wakelocks(struct shape_writer *writer, int n)
{
    for (int i = 0; i < n; i++)
        PACKET(writer,
               ON_SEQUENCE
               "sequence_flags: %d interned_data { [app_wakelock_info] { iid: %d tag: 'sync' "
               "owner_pid: %d } } [app_wakelock_bundle] { intern_id: %d encoded_ts: 1 }",
               1 + i, 1, i == 0, i + 1, i % 2 * i, i + 1);
}

/* The same ids go to ever new processes and threads, none of whose ends is recorded. */
static void write_reused_tids(struct shape_writer *writer, int n)
{
    for (int i = 0; i < n / 2; i++) {
        FTRACE(writer, 1 + i, 1, "task_newtask { pid: %d }", 100 + i % 1000);
        FTRACE(writer, 1 + i, 100 + i % 1000, "task_newtask { pid: %d clone_flags: 65536 }",
               2000 + i % 1000);
    }
}

/* One thread id writes for ever new processes. */
static void write_moving_tid(struct shape_writer *writer, int n)
{
    for (int i = 0; i < n; i++)
        PACKET(writer, "timestamp: %d process_tree { threads { tid: 7 tgid: %d } }", 1 + i,
               100 + i);
}

static void write_heap_list(struct shape_writer *writer, int n)
{
    heap_write_list(n, writer->out);
}

static void write_heap_array(struct shape_writer *writer, int n)
{
    heap_write_array(n, writer->out);
}

static void write_heap_classes(struct shape_writer *writer, int n)
{
    heap_write_classes(n, writer->out);
}

const struct shape shapes[] = {
    {"late-clock", write_late_clock},
    {"late-ends", write_late_ends},
    {"process-tree", write_process_tree},
    {"memory-dump", write_memory_dump},
    {"tracks", write_tracks},
    {"sequences", write_sequences},
    {"tied-instants", write_tied_instants},
    {"wakelocks", write_wakelocks},
    {"reused-tids", write_reused_tids},
    {"moving-tid", write_moving_tid},
    {"heap-list", write_heap_list},
    {"heap-array", write_heap_array},
    {"heap-classes", write_heap_classes},
    {0},
};

bool shape_write(const char *name, int n, FILE *out)
{
    const struct shape *shape = shapes;
    while (shape->name && strcmp(shape->name, name) != 0)
        shape++;
    if (!shape->name)
        return false;
    struct shape_writer writer = {out};
    shape->write(&writer, n);
    end_bundle(&writer);
    VEC_FREE(&writer.text);
    VEC_FREE(&writer.encoded);
    return !ferror(out);
}
