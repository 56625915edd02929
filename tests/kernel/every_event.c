/* Feeds every handler, which also proves that each rule names only fields that its event has. */
#include "generated/wire/packet.h"
#include "kernel/fixtures.h"
#include "parser/kernel/families.h"

TestSuite(kernel_every_event, .init = enter_test_folder);

static void put_random_fields(struct buffer *out, uint32_t event, uint64_t *seed)
{
    static const uint64_t numbers[] = {0,         1, 2, 6, 0x800, INT64_MAX, (uint64_t)INT64_MIN,
                                       UINT64_MAX};
    static const char *const texts[] = {"", "control", "suspend_enter", "%s{name}"};
    const struct type_descriptor *type =
        builtin_type(descriptor_field(builtin_type(MESSAGE_FtraceEvent), event)->type);
    for (uint32_t i = 0; i < type->field_count; i++) {
        const struct field_descriptor *field = &type->fields[i];
        const uint64_t choice = random_next(seed);
        if (choice % 8 == 0)
            continue;
        if (field_kind_wire_type(field->kind) == WIRE_BYTES)
            put_bytes_field(out, field->number, bytes_of(texts[choice / 8 % COUNT_OF(texts)]));
        else
            put_varint_field(out, field->number, numbers[choice / 8 % COUNT_OF(numbers)]);
    }
}

/* Returns how many events it added. */
static size_t put_one_of_each(struct buffer *bundle, uint64_t *ts, uint64_t *seed)
{
    struct buffer event = {0}, payload = {0};
    size_t count = 0;
    for (const struct ftrace_handler *const *family = kernel_handlers; *family; family++) {
        for (const struct ftrace_handler *handler = *family; handler->event; handler++) {
            if (handler->event == FTRACE_DESCRIBED_EVENT)
                continue;
            event.count = payload.count = 0;
            put_random_fields(&payload, handler->event, seed);
            if (handler->time_field)
                put_varint_field(&payload, handler->time_field, *ts);
            put_varint_field(&event, FtraceEvent_timestamp, ++*ts);
            put_varint_field(&event, FtraceEvent_pid, random_next(seed) % 3);
            put_bytes_field(&event, handler->event, buffer_bytes(&payload));
            put_bytes_field(bundle, FtraceEventBundle_event, buffer_bytes(&event));
            count++;
        }
    }
    VEC_FREE(&event);
    VEC_FREE(&payload);
    return count;
}

Test(kernel_every_event, any_values_convert_and_keep_their_rows)
{
    struct buffer trace = {0}, packet = {0}, bundle = {0};
    buffer_append(&trace,
                  text_trace(ON_KERNEL(
                      "6.1.0", "x86_64") "packet { clock_snapshot { clocks { clock_id: 6 "
                                         "timestamp: 1 } clocks { clock_id: 5 timestamp: 1 } } }"));
    put_varint_field(&bundle, FtraceEventBundle_cpu, 0);
    uint64_t ts = 1, seed = 1;
    size_t count = 0;
    for (int round = 0; round < 100; round++)
        count += put_one_of_each(&bundle, &ts, &seed);
    put_bytes_field(&packet, TracePacket_ftrace_events, buffer_bytes(&bundle));
    put_bytes_field(&trace, Trace_packet, buffer_bytes(&packet));

    const char *db = convert_bytes(buffer_bytes(&trace));
    cr_expect_str_eq(query(db, "SELECT count(*) = %zu FROM ftrace_event", count), "1");
    expect_rows(db, "SELECT count(*) FROM slice WHERE track_id NOT IN (SELECT id FROM track)", "0");
    expect_rows(db,
                "SELECT count(*) FROM counter WHERE track_id NOT IN (SELECT id FROM counter_track)",
                "0");
    VEC_FREE(&trace);
    VEC_FREE(&packet);
    VEC_FREE(&bundle);
}

Test(kernel_every_event, no_event_has_two_handlers)
{
    struct map seen = {0};
    for (const struct ftrace_handler *const *family = kernel_handlers; *family; family++)
        for (const struct ftrace_handler *handler = *family; handler->event; handler++)
            cr_expect_eq(++*map_slot(&seen, handler->event), 1, "event %u", handler->event);
    map_free(&seen);
}
