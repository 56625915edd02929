/* CompactSched: a bundle's switches and wakings as columns of varints, with times as steps. */
#include "generated/wire/ftrace.h"
#include "model/packed.h"
#include "model/sched.h"
#include "parser/ftrace/bundle.h"
#include "wire/rewrite.h"
#include "wire/varint.h"

/* Values in the event store. The merge interns the name when it first meets one. */
struct packed_switch {
    struct sched_switch change;
    uint32_t name;
};

struct packed_waking {
    struct compact_waking waking;
    uint32_t name;
};

/* Both kinds of event have these, and one more: the state, or the target CPU. */
enum { COLUMN_STEP, COLUMN_PID, COLUMN_PRIORITY, COLUMN_NAME, COLUMN_OTHER, COLUMNS };
enum { FIELD_COUNT = FtraceEventBundle_CompactSched_waking_common_flags + 1 };

static const uint8_t column_fields[][COLUMNS] = {
    [LANE_SWITCHES] = {FtraceEventBundle_CompactSched_switch_timestamp,
                       FtraceEventBundle_CompactSched_switch_next_pid,
                       FtraceEventBundle_CompactSched_switch_next_prio,
                       FtraceEventBundle_CompactSched_switch_next_comm_index,
                       FtraceEventBundle_CompactSched_switch_prev_state},
    [LANE_WAKINGS] = {FtraceEventBundle_CompactSched_waking_timestamp,
                      FtraceEventBundle_CompactSched_waking_pid,
                      FtraceEventBundle_CompactSched_waking_prio,
                      FtraceEventBundle_CompactSched_waking_comm_index,
                      FtraceEventBundle_CompactSched_waking_target_cpu},
};

struct compact_event {
    int64_t ts;
    uint64_t hash, other;
    uint32_t pid, priority, name;
    uint16_t flags;
};

struct columns {
    struct cursor of[COLUMNS];
    struct cursor flags; /* Of wakings. Older recorders leave it out. */
    uint64_t time, last_task_hash;
    bool malformed;
};

/* False at the end, or if the event cannot be read or placed in time. */
static ALWAYS_INLINE bool read_event(struct bundle_reader *reader, struct columns *columns,
                                     struct compact_event *event)
{
    struct cursor *of = columns->of;
    uint64_t step = 0, pid = 0, priority = 0, name = 0;
    if (UNLIKELY(of[COLUMN_STEP].at == of[COLUMN_STEP].end)) {
        for (unsigned i = 0; i < COLUMNS; i++)
            columns->malformed |= of[i].at != of[i].end;
        return false;
    }
    if (UNLIKELY(!cursor_any_varint(&of[COLUMN_STEP], &step) ||
                 !cursor_any_varint(&of[COLUMN_PID], &pid) ||
                 !cursor_any_varint(&of[COLUMN_OTHER], &event->other) ||
                 !cursor_varint(&of[COLUMN_PRIORITY], &priority) ||
                 !cursor_varint(&of[COLUMN_NAME], &name) || name >= reader->names.count)) {
        columns->malformed = true;
        return false;
    }
    event->pid = (uint32_t)pid;
    event->priority = (uint32_t)priority;
    event->name = reader->names.items[name];
    columns->time += step;
    event->ts = (int64_t)columns->time;
    return reader_convert_time(reader, reader->bundle->clock, &event->ts);
}

/* A switch is hashed with the task before it,
 * so that its value usually has the right `prev`. */
static ALWAYS_INLINE void hash_event(enum ftrace_lane lane, struct columns *columns,
                                     struct compact_event *event)
{
    uint64_t task = key_mix((uint64_t)event->pid << 32 | event->name, event->priority), flags = 0;
    if (lane == LANE_WAKINGS)
        cursor_varint(&columns->flags, &flags);
    event->flags = (uint16_t)flags;
    uint64_t context = lane == LANE_SWITCHES ? columns->last_task_hash : ~(uint64_t)event->flags;
    event->hash = key_mix(key_mix(context, event->other), task);
    columns->last_task_hash = task;
}

static uint32_t add_switch(struct event_store *store, const struct compact_event *event)
{
    uint32_t ref = 0;
    struct packed_switch *packed = event_store_add_value(store, event->hash, sizeof *packed, &ref);
    packed->change.next = (struct sched_task){event->pid, (int32_t)event->priority};
    packed->change.prev_state = (int64_t)event->other;
    packed->name = event->name;
    return ref;
}

static uint32_t add_waking(struct event_store *store, const struct compact_event *event)
{
    uint32_t ref = 0;
    struct packed_waking *packed = event_store_add_value(store, event->hash, sizeof *packed, &ref);
    packed->waking.woken = (struct sched_task){event->pid, (uint16_t)event->priority};
    packed->waking.target_cpu = (uint16_t)event->other;
    packed->waking.common_flags = event->flags;
    packed->name = event->name;
    return ref;
}

/* If the columns are malformed or differ in length, the events before that point are kept. */
static ALWAYS_INLINE void read_events(struct bundle_reader *reader, enum ftrace_lane lane,
                                      const struct bytes *fields)
{
    struct event_store *store = reader->decoder->store;
    struct columns columns = {
        .flags = cursor_over(fields[FtraceEventBundle_CompactSched_waking_common_flags]),
        .last_task_hash = reader->last_task_hash};
    for (unsigned i = 0; i < COLUMNS; i++)
        columns.of[i] = cursor_over(fields[column_fields[lane][i]]);
    struct compact_event batch[BATCH_EVENTS], *end = NULL;
    do {
        for (end = batch; end < batch + BATCH_EVENTS && read_event(reader, &columns, end); end++) {
            hash_event(lane, &columns, end);
            map_foresee(&store->known_values, end->hash);
        }
        for (const struct compact_event *event = batch; event < end; event++) {
            uint32_t ref = event_store_find_value(store, event->hash);
            if (UNLIKELY(!ref))
                ref = lane == LANE_SWITCHES ? add_switch(store, event) : add_waking(store, event);
            event_store_emit(store, reader->cpu->lanes[lane], event->ts, 0, ref);
        }
    } while (end == batch + BATCH_EVENTS);
    if (lane == LANE_SWITCHES)
        reader->last_task_hash = columns.last_task_hash;
    if (columns.malformed)
        stats_raise(reader->decoder->stats, STAT_compact_sched_has_parse_errors);
}

/* For columns that are not each one packed run. */
static COLD void join_columns(struct bundle_reader *reader, struct bytes columns[FIELD_COUNT])
{
    size_t starts[FIELD_COUNT + 1] = {0};
    reader->joined.count = 0;
    for (uint32_t number = 0; number < FIELD_COUNT; number++) {
        if (number != FtraceEventBundle_CompactSched_intern_table)
            proto_join(reader->bundle->compact, number, &reader->joined);
        starts[number + 1] = reader->joined.count;
    }
    for (size_t i = 0; i < FIELD_COUNT; i++)
        columns[i] =
            bytes_after(bytes_head(buffer_bytes(&reader->joined), starts[i + 1]), starts[i]);
}

void compact_sched_read(struct bundle_reader *reader)
{
    struct bytes fields[FIELD_COUNT] = {0};
    struct cursor cursor = cursor_over(reader->bundle->compact);
    bool has_pieces = false;
    reader->names.count = 0;
    for (struct field field; cursor_next(&cursor, &field);) {
        if (field.number == FtraceEventBundle_CompactSched_intern_table) {
            VEC_PUSH(&reader->names, pack_text(reader->decoder->store, field.bytes));
        } else if (field.number < FIELD_COUNT) {
            has_pieces |= field.type != WIRE_BYTES || fields[field.number].data;
            fields[field.number] = field.bytes;
        }
    }
    if (UNLIKELY(has_pieces))
        join_columns(reader, fields);
    count_unread(reader->decoder->import, reader->decoder->stats, cursor);
    read_events(reader, LANE_SWITCHES, fields);
    read_events(reader, LANE_WAKINGS, fields);
}

FLATTEN void compact_switch_apply(void *context, const struct event_record *record,
                                  const struct event_store_view *store)
{
    const struct ftrace_cpu *cpu = context;
    if (precedes_tracing(cpu, record->ts))
        return;
    struct packed_switch *packed = event_store_value(store, record->ref);
    if (UNLIKELY(!packed->change.next.name))
        packed->change.next.name = packed_text_id(cpu->import->db, store, packed->name);
    sched_compact_switch(cpu->import, record->ts, cpu->number, &packed->change,
                         record->ts < cpu->complete_ts);
}

FLATTEN void compact_waking_apply(void *context, const struct event_record *record,
                                  const struct event_store_view *store)
{
    const struct ftrace_cpu *cpu = context;
    if (precedes_tracing(cpu, record->ts))
        return;
    struct packed_waking *packed = event_store_value(store, record->ref);
    if (UNLIKELY(!packed->waking.woken.name))
        packed->waking.woken.name = packed_text_id(cpu->import->db, store, packed->name);
    sched_compact_waking(cpu->import, record->ts, cpu->number, &packed->waking,
                         record->ts < cpu->complete_ts);
}
