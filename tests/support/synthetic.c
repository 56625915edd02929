#include "support/synthetic.h"

#include "base/map.h"
#include "generated/wire/ftrace.h"
#include "generated/wire/packet.h"
#include "generated/wire/track_event.h"
#include "support/text_encoder.h"

#include <inttypes.h>
#include <stdarg.h>

enum {
    CPUS = 8,
    THREADS_PER_CPU = 24,
    SEQUENCES = 12,
    NAMES = 200,
    STEPS = 150, /* In each window, on each CPU or sequence. */
    STEP_NS = 60000,
    WINDOW_NS = 10000000,
    FIRST_PID = 1000,
};

#define START_NS UINT64_C(100000000000)

/* Messages under construction, from the packet inwards. */
struct writer {
    struct buffer out, open[8];
    uint32_t fields[8];
    size_t depth;
    uint64_t window, random;
    enum synthetic_shape shape;
};

static uint64_t pick(struct writer *writer, uint64_t count)
{
    writer->random = key_mix(writer->random, 1);
    return (writer->random >> 16) % count;
}

static struct buffer *current(struct writer *writer)
{
    return writer->depth ? &writer->open[writer->depth - 1] : &writer->out;
}

static void begin(struct writer *writer, uint32_t field)
{
    writer->fields[writer->depth] = field;
    writer->open[writer->depth++].count = 0;
}

static void end(struct writer *writer)
{
    writer->depth--;
    put_bytes_field(current(writer), writer->fields[writer->depth],
                    buffer_bytes(&writer->open[writer->depth]));
}

static void number(struct writer *writer, uint32_t field, uint64_t value)
{
    put_varint_field(current(writer), field, value);
}

PRINTF_LIKE(3, 4) static void text(struct writer *writer, uint32_t field, const char *format, ...)
{
    char content[128];
    va_list values;
    va_start(values, format);
    vsnprintf(content, sizeof content, format, values);
    va_end(values);
    put_bytes_field(current(writer), field, bytes_of(content));
}

static uint64_t step_time(struct writer *writer, uint64_t step)
{
    return START_NS + writer->window * WINDOW_NS + step * STEP_NS + pick(writer, STEP_NS / 4);
}

static void begin_event(struct writer *writer, uint64_t ts, uint64_t tid, uint32_t kind)
{
    begin(writer, FtraceEventBundle_event);
    number(writer, FtraceEvent_timestamp, ts);
    number(writer, FtraceEvent_pid, tid);
    begin(writer, kind);
}

static void end_event(struct writer *writer)
{
    end(writer);
    end(writer);
}

static void write_switch(struct writer *writer, uint64_t ts, uint64_t from, uint64_t to)
{
    if (to) {
        begin_event(writer, ts, from, FtraceEvent_sched_waking);
        text(writer, SchedWakingFtraceEvent_comm, "thread-%" PRIu64, to);
        number(writer, SchedWakingFtraceEvent_pid, to);
        number(writer, SchedWakingFtraceEvent_prio, 120);
        end_event(writer);
    }
    begin_event(writer, ts + 1000, from, FtraceEvent_sched_switch);
    text(writer, SchedSwitchFtraceEvent_prev_comm, "thread-%" PRIu64, from);
    number(writer, SchedSwitchFtraceEvent_prev_pid, from);
    number(writer, SchedSwitchFtraceEvent_prev_prio, 120);
    number(writer, SchedSwitchFtraceEvent_prev_state, from != 0);
    text(writer, SchedSwitchFtraceEvent_next_comm, "thread-%" PRIu64, to);
    number(writer, SchedSwitchFtraceEvent_next_pid, to);
    number(writer, SchedSwitchFtraceEvent_next_prio, 120);
    end_event(writer);
}

static void write_activity(struct writer *writer, uint64_t ts, uint64_t tid, uint64_t cpu,
                           uint64_t serial)
{
    uint64_t pid = FIRST_PID + cpu * THREADS_PER_CPU, choice = pick(writer, 4);
    if (choice == 0 && writer->shape != SYNTHETIC_STRINGS) {
        begin_event(writer, ts, tid, FtraceEvent_softirq_entry);
        number(writer, SoftirqEntryFtraceEvent_vec, 1);
        end_event(writer);
        begin_event(writer, ts + 2000, tid, FtraceEvent_softirq_exit);
        number(writer, SoftirqExitFtraceEvent_vec, 1);
        end_event(writer);
        return;
    }
    begin_event(writer, ts, tid, FtraceEvent_print);
    text(writer, PrintFtraceEvent_buf, "B|%" PRIu64 "|work %" PRIu64 "\n", pid,
         writer->shape == SYNTHETIC_STRINGS ? serial : pick(writer, NAMES));
    end_event(writer);
    if (choice == 1) {
        begin_event(writer, ts + 1000, tid, FtraceEvent_print);
        text(writer, PrintFtraceEvent_buf, "C|%" PRIu64 "|queue|%" PRIu64 "\n", pid,
             pick(writer, 50));
        end_event(writer);
    }
    begin_event(writer, ts + 2000 + pick(writer, STEP_NS / 2), tid, FtraceEvent_print);
    text(writer, PrintFtraceEvent_buf, "E|%" PRIu64 "\n", pid);
    end_event(writer);
}

static void write_bundle(struct writer *writer, uint64_t cpu)
{
    begin(writer, Trace_packet);
    begin(writer, TracePacket_ftrace_events);
    number(writer, FtraceEventBundle_cpu, cpu);
    uint64_t running = 0, thread = 0;
    for (uint64_t step = 0; step < STEPS; step++) {
        thread = (thread + 1 + pick(writer, THREADS_PER_CPU - 1)) % THREADS_PER_CPU;
        uint64_t ts = step_time(writer, step), next = FIRST_PID + cpu * THREADS_PER_CPU + thread;
        write_switch(writer, ts, running, next);
        running = next;
        write_activity(writer, ts + 2000, running, cpu,
                       (writer->window * CPUS + cpu) * STEPS + step);
    }
    write_switch(writer, step_time(writer, STEPS), running, 0);
    end(writer);
    number(writer, TracePacket_trusted_packet_sequence_id, 1);
    end(writer);
}

static void begin_packet(struct writer *writer, uint64_t sequence, uint64_t flags)
{
    begin(writer, Trace_packet);
    number(writer, TracePacket_trusted_packet_sequence_id, sequence);
    number(writer, TracePacket_sequence_flags, flags);
}

/* Each window starts its sequences afresh, with a thread's track and the names that it uses. */
static void write_sequence_start(struct writer *writer, uint64_t sequence)
{
    begin_packet(writer, sequence, TracePacket_SEQ_INCREMENTAL_STATE_CLEARED);
    begin(writer, TracePacket_track_descriptor);
    number(writer, TrackDescriptor_uuid, sequence);
    begin(writer, TrackDescriptor_thread);
    number(writer, ThreadDescriptor_pid, FIRST_PID);
    number(writer, ThreadDescriptor_tid, FIRST_PID + sequence);
    end(writer);
    end(writer);
    begin(writer, TracePacket_interned_data);
    for (uint64_t iid = 1; iid <= 10; iid++) {
        begin(writer, InternedData_event_names);
        number(writer, EventName_iid, iid);
        text(writer, EventName_name, "Task::Run%" PRIu64, pick(writer, NAMES));
        end(writer);
    }
    end(writer);
    end(writer);
}

static void write_track_event(struct writer *writer, uint64_t sequence, uint64_t ts, bool begins)
{
    begin_packet(writer, sequence, TracePacket_SEQ_NEEDS_INCREMENTAL_STATE);
    number(writer, TracePacket_timestamp, ts);
    begin(writer, TracePacket_track_event);
    number(writer, TrackEvent_type,
           begins ? TrackEvent_TYPE_SLICE_BEGIN : TrackEvent_TYPE_SLICE_END);
    number(writer, TrackEvent_track_uuid, sequence);
    if (begins)
        number(writer, TrackEvent_name_iid, 1 + pick(writer, 10));
    if (pick(writer, 4) == 0) {
        begin(writer, TrackEvent_debug_annotations);
        text(writer, DebugAnnotation_name, begins ? "id" : "result");
        number(writer, DebugAnnotation_int_value, pick(writer, 1000));
        end(writer);
    }
    end(writer);
    end(writer);
}

static void write_sequence(struct writer *writer, uint64_t sequence)
{
    write_sequence_start(writer, sequence);
    for (uint64_t step = 0; step < STEPS; step++) {
        uint64_t ts = step_time(writer, step);
        for (uint64_t i = 0; i < 4; i++)
            write_track_event(writer, sequence, ts + i * STEP_NS / 8, i < 2);
    }
}

static void write_json_thread(struct writer *writer, uint64_t thread)
{
    for (uint64_t step = 0; step < STEPS; step++) {
        uint64_t us = step_time(writer, step) / 1000, name = pick(writer, NAMES),
                 line = pick(writer, 50);
        buffer_printf(
            &writer->out,
            "{\"pid\":%d,\"tid\":%" PRIu64 ",\"ts\":%" PRIu64 ".125,\"ph\":\"X\",\"dur\":30,"
            "\"cat\":\"toplevel\",\"name\":\"Task::Run%" PRIu64 "\",\"tts\":%" PRIu64
            ",\"tdur\":20,"
            "\"args\":{\"src_file\":\"base/task/runner%" PRIu64 ".cc\",\"line\":%" PRIu64 "}},\n",
            FIRST_PID, FIRST_PID + thread, us, name, us / 2, name, line);
    }
}

static struct bytes write_window(struct writer *writer, uint64_t window)
{
    static void (*const write_stream[])(struct writer *,
                                        uint64_t) = {[SYNTHETIC_LINUX] = write_bundle,
                                                     [SYNTHETIC_STRINGS] = write_bundle,
                                                     [SYNTHETIC_CHROME] = write_sequence,
                                                     [SYNTHETIC_JSON] = write_json_thread};
    bool is_chrome = writer->shape == SYNTHETIC_CHROME;
    writer->out.count = 0;
    writer->window = writer->random = window;
    for (uint64_t stream = 0; stream < (is_chrome ? SEQUENCES : CPUS); stream++)
        write_stream[writer->shape](writer, stream + is_chrome);
    return buffer_bytes(&writer->out);
}

bool synthetic_write(struct synthetic trace, FILE *out)
{
    struct writer writer = {.shape = trace.shape};
    uint64_t count = trace.bytes / MAX(write_window(&writer, 0).size, 1) + 1;
    if (trace.shape == SYNTHETIC_JSON)
        fputs("{\"traceEvents\":[\n", out);
    for (uint64_t i = 0; i < count; i++) {
        struct bytes window = write_window(&writer, trace.reversed ? count - 1 - i : i);
        fwrite(window.data, 1, window.size, out);
    }
    if (trace.shape == SYNTHETIC_JSON)
        fprintf(
            out,
            "{\"pid\":%d,\"ph\":\"M\",\"name\":\"process_name\",\"args\":{\"name\":\"app\"}}]}\n",
            FIRST_PID);
    return fflush(out) == 0 && !ferror(out);
}
