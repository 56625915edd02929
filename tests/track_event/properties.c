/* Seeded traces whose rows are known from how they were made. */
#include "core/fixtures.h"
#include "generated/wire/packet.h"
#include "generated/wire/track_event.h"
#include "track_event/fixtures.h"

#include <inttypes.h>

TestSuite(track_event_properties, .init = enter_test_folder);

enum { WRITERS = 6, NAMES = 40, DEPTH_MAX = 8, MULTIPLIER = 1000 };

struct open_slice {
    int64_t ts, thread_ts;
};

struct writer {
    uint32_t id;
    unsigned first_name; /* The number that iid 1 stands for. It changes with each clearing. */
    int64_t ts, thread_time, thread_time_written;
    size_t depth;
    struct open_slice open[DEPTH_MAX];
};

struct recording {
    struct buffer trace, packet, event, part;
    uint64_t random;
    int64_t slices, name_sum, dur_sum, thread_dur_sum, arg_sum;
};

static uint64_t below(struct recording *recording, uint64_t limit)
{
    return random_next(&recording->random) % limit;
}

/* Makes the part a field of the whole, and empties it. */
static void nest(struct buffer *whole, uint32_t field, struct buffer *part)
{
    put_bytes_field(whole, field, buffer_bytes(part));
    part->count = 0;
}

static void clear_state(struct recording *recording, struct writer *writer)
{
    struct buffer *text = &recording->part;
    writer->first_name = (unsigned)below(recording, 1000);
    writer->thread_time_written = 0;
    buffer_printf(text,
                  "packet { trusted_packet_sequence_id: %u timestamp: 0 track_descriptor {"
                  " uuid: 10%u parent_uuid: %u counter { type: COUNTER_THREAD_TIME_NS"
                  " is_incremental: true unit_multiplier: %d } } }",
                  writer->id, writer->id, writer->id, MULTIPLIER);
    buffer_printf(text,
                  "packet { trusted_packet_sequence_id: %u timestamp: 0 sequence_flags: 1"
                  " track_descriptor { uuid: %u thread { pid: 1 tid: %u } }"
                  " trace_packet_defaults { track_event_defaults {"
                  " track_uuid: %u extra_counter_track_uuids: 10%u } } interned_data {",
                  writer->id, writer->id, writer->id, writer->id, writer->id);
    for (unsigned i = 0; i < NAMES; i++)
        buffer_printf(text, " event_names { iid: %u name: '%u' }", i + 1, writer->first_name + i);
    buffer_printf(text, " } }");
    buffer_append(&recording->trace, text_trace(text->items));
    text->count = 0;
}

static void begin_slice(struct recording *recording, struct writer *writer)
{
    uint64_t name = below(recording, NAMES);
    uint64_t value = below(recording, below(recording, 2) ? 3 : 1000000);
    put_varint_field(&recording->event, TrackEvent_type, TrackEvent_TYPE_SLICE_BEGIN);
    put_varint_field(&recording->event, TrackEvent_name_iid, name + 1);
    put_varint_field(&recording->event, TrackEvent_flow_ids_old, below(recording, 100000));
    put_bytes_field(&recording->part, DebugAnnotation_name, BYTES("value"));
    put_varint_field(&recording->part, DebugAnnotation_int_value, value);
    nest(&recording->event, TrackEvent_debug_annotations, &recording->part);
    writer->open[writer->depth++] = (struct open_slice){writer->ts, writer->thread_time};
    recording->slices++;
    recording->name_sum += (int64_t)(writer->first_name + name);
    recording->arg_sum += (int64_t)value;
}

static void end_slice(struct recording *recording, struct writer *writer)
{
    const struct open_slice *slice = &writer->open[--writer->depth];
    put_varint_field(&recording->event, TrackEvent_type, TrackEvent_TYPE_SLICE_END);
    recording->dur_sum += writer->ts - slice->ts;
    recording->thread_dur_sum += (writer->thread_time - slice->thread_ts) * MULTIPLIER;
}

static void write_event(struct recording *recording, struct writer *writer, bool begins)
{
    writer->ts += (int64_t)below(recording, 3);               /* Many ties, also between writers. */
    writer->thread_time += (int64_t)below(recording, 200000); /* It passes 2^32. */
    if (begins)
        begin_slice(recording, writer);
    else
        end_slice(recording, writer);
    put_varint_field(&recording->event, TrackEvent_extra_counter_values,
                     (uint64_t)(writer->thread_time - writer->thread_time_written));
    writer->thread_time_written = writer->thread_time;
    put_varint_field(&recording->packet, TracePacket_trusted_packet_sequence_id, writer->id);
    put_varint_field(&recording->packet, TracePacket_timestamp, (uint64_t)writer->ts);
    nest(&recording->packet, TracePacket_track_event, &recording->event);
    nest(&recording->trace, Trace_packet, &recording->packet);
}

static struct recording record(uint64_t seed, size_t bytes)
{
    struct recording recording = {.random = seed};
    struct writer writers[WRITERS];
    for (uint32_t i = 0; i < WRITERS; i++) {
        writers[i] = (struct writer){.id = i + 1};
        clear_state(&recording, &writers[i]);
    }
    while (recording.trace.count < bytes) {
        struct writer *writer = &writers[below(&recording, WRITERS)];
        if (below(&recording, 40) == 0)
            clear_state(&recording, writer);
        for (uint64_t burst = below(&recording, 200); burst > 0; burst--)
            write_event(&recording, writer,
                        writer->depth < DEPTH_MAX && (!writer->depth || below(&recording, 2)));
    }
    for (struct writer *writer = writers; writer < writers + WRITERS; writer++)
        while (writer->depth)
            write_event(&recording, writer, false);
    VEC_FREE(&recording.packet);
    VEC_FREE(&recording.event);
    VEC_FREE(&recording.part);
    return recording;
}

/* It is large enough for several tasks. */
Test(track_event_properties, rows_and_ids_do_not_depend_on_the_workers)
{
    struct recording recording = record(1, 9 * MIB);
    write_file("trace", buffer_bytes(&recording.trace));
    VEC_FREE(&recording.trace);
    run_ok("tracemill convert trace -o one.db -j 1 --no-sync && "
           "tracemill convert trace -o many.db -j 8 --no-sync --memory 16M");
    char expected[128];
    snprintf(expected, sizeof expected, "%" PRId64 "|%" PRId64 "|%" PRId64 "|%" PRId64 "|%" PRId64,
             recording.slices, recording.name_sum, recording.dur_sum, recording.thread_dur_sum,
             recording.arg_sum);
    expect_rows("one.db",
                "SELECT count(*), sum(0 + name), sum(dur), sum(thread_dur), sum(int_value)"
                " FROM slice JOIN args USING (arg_set_id)",
                expected);
    cr_expect_eq(database_digest("many.db"), database_digest("one.db"));
}

Test(track_event_properties, damage_never_crashes_the_import)
{
    for (uint64_t seed = 1; seed <= 20; seed++) {
        struct recording recording = record(seed, 20 * KIB);
        size_t intact = recording.trace.count / 2;
        for (int flips = 0; flips < 40; flips++)
            recording.trace.items[intact + below(&recording, intact)] =
                (char)below(&recording, 256);
        write_file("trace", buffer_bytes(&recording.trace));
        VEC_FREE(&recording.trace);
        run_ok("rm -f out.db && tracemill convert trace -o out.db -j 1 --no-sync");
        expect_rows("out.db", "SELECT count(*) > 0 FROM slice", "1");
    }
}
