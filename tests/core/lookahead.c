/* The short cuts of the scan must give what reading each packet in full gives. */
#include "core/fixtures.h"
#include "tokenizer/plain_packet.h"

TestSuite(core_lookahead, .init = enter_test_folder);

static bool agrees_with_full_reader(struct bytes data, struct bytes rest,
                                    const struct plain_packet *plain)
{
    struct frame frame;
    const struct envelope *full = &frame.envelope;
    return frame_take(&data, &frame) == FRAME_PACKET && data.data == rest.data && full->has_ts &&
           (uint64_t)full->ts == plain->ts && full->clock == plain->clock &&
           full->flags == plain->flags && full->sequence == plain->sequence &&
           full->payload_count == 1 && full->payloads[0].field == TracePacket_track_event &&
           full->payloads[0].bytes.data == plain->event.data &&
           full->payloads[0].bytes.size == plain->event.size && !full->interned.data &&
           !full->defaults.data && !full->dropped && !full->is_first && !full->machine;
}

Test(core_lookahead, the_plain_reader_agrees_with_the_full_one_or_gives_up)
{
    const struct bytes sound =
        text_trace("packet { timestamp: 123456 timestamp_clock_id: 64 sequence_flags: 2 "
                   "track_event { name: 'e' } trusted_uid: 1000 trusted_packet_sequence_id: 300 "
                   "trusted_pid: 7 } packet { timestamp: 1 track_event { name: 'the slack' } }");
    size_t taken = 0;
    for (uint64_t state = 1, round = 0; round < 200000; round++) {
        size_t size = sound.size - (round % 4 ? 0 : random_next(&state) % sound.size);
        char *copy = memcpy(malloc(size), sound.data, size); /* Exact, for the sanitizer. */
        for (uint64_t changes = round % 3; changes > 0; changes--)
            copy[random_next(&state) % size] = (char)random_next(&state);
        struct bytes data = {copy, size}, rest = data;
        struct plain_packet plain;
        bool is_plain = plain_packet_take(&rest, &plain);
        if (is_plain ? !agrees_with_full_reader(data, rest, &plain) : rest.data != data.data)
            cr_assert_fail("round %d", (int)round);
        taken += is_plain;
        free(copy);
    }
    cr_expect(taken > 50000 && taken < 190000, "%zu", taken);
}

/* Damage makes helpers guess wrong, and makes sequences lose their state inside a stretch. */
static void expect_same_with_and_without_helpers(enum synthetic_shape shape)
{
    write_synthetic("t", (struct synthetic){shape, 5 * MIB});
    struct bytes trace = pool_copy(read_file("t"));
    uint64_t state = shape;
    for (size_t chunk = 1; chunk < 5; chunk++) {
        char *edge = (char *)trace.data + chunk * MIB - random_next(&state) % 40;
        for (size_t i = 0; i < 60; i++)
            edge[i] = (char)(i % 5 ? random_next(&state) : PACKET_TAG);
    }
    write_file("t", trace);
    run_ok("tracemill convert t -o alone.db -j 1 && tracemill convert t -o helped.db -j 4");
    cr_expect_gt(query_number("alone.db", "SELECT count(*) FROM slice"), 10000);
    cr_expect_gt(query_number("alone.db", "SELECT sum(value) FROM stats WHERE severity != 'info'"),
                 0);
    cr_expect_eq(database_digest("helped.db"), database_digest("alone.db"));
}

Test(core_lookahead, damaged_track_events_give_the_same_rows_with_helpers)
{
    expect_same_with_and_without_helpers(SYNTHETIC_CHROME);
}

Test(core_lookahead, damaged_bundles_give_the_same_rows_with_helpers)
{
    expect_same_with_and_without_helpers(SYNTHETIC_LINUX);
}
