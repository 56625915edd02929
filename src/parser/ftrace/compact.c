/* CompactSched: a bundle's switches and wakings as columns of varints, with times as steps. */
#include "generated/wire/ftrace.h"
#include "parser/ftrace/bundle.h"
#include "parser/ftrace/sched.h"
#include "parser/packed.h"

enum { SWITCH_SALT = 0x73776974, WAKING_SALT = 0x77616b65 };

/* Shard values. The merge interns the name when it first meets one. */
struct packed_switch {
    struct compact_switch change;
    uint32_t name;
};

struct packed_waking {
    struct compact_waking waking;
    uint32_t name;
};

/* Both kinds of event have these, and one more: the state, or the target CPU. */
enum { COLUMN_STEP, COLUMN_PID, COLUMN_PRIORITY, COLUMN_NAME, COLUMN_OTHER, COLUMNS };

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
    uint32_t pid, priority, name;
    uint64_t other;
};

static ALWAYS_INLINE uint64_t hash_event(struct compact_event event, uint64_t salt)
{
    return key_mix(((uint64_t)event.pid << 32 | event.name) + salt * 0x9e3779b97f4a7c15U,
                   key_mix(event.other, event.priority));
}

static ALWAYS_INLINE uint32_t pack_switch(struct shard *shard, struct compact_event event)
{
    uint64_t hash = hash_event(event, SWITCH_SALT);
    uint32_t ref = shard_find_value(shard, hash);
    if (UNLIKELY(!ref)) {
        struct packed_switch *packed = shard_add_value(shard, hash, sizeof *packed, &ref);
        packed->change.next = (struct sched_task){event.pid, (int32_t)event.priority};
        packed->change.prev_state = (int64_t)event.other;
        packed->name = event.name;
    }
    return ref;
}

static ALWAYS_INLINE uint32_t pack_waking(struct shard *shard, struct compact_event event,
                                          struct cursor *flags_column)
{
    uint64_t flags = 0; /* Older recorders leave the column out. */
    cursor_varint(flags_column, &flags);
    event.other = flags << 16 | (uint16_t)event.other;
    uint64_t hash = hash_event(event, WAKING_SALT);
    uint32_t ref = shard_find_value(shard, hash);
    if (UNLIKELY(!ref)) {
        struct packed_waking *packed = shard_add_value(shard, hash, sizeof *packed, &ref);
        packed->waking.woken = (struct sched_task){event.pid, (uint16_t)event.priority};
        packed->waking.target_cpu = (uint16_t)event.other;
        packed->waking.common_flags = (uint16_t)flags;
        packed->name = event.name;
    }
    return ref;
}

/* Reads one event's cells, or none if a column has no more. */
static ALWAYS_INLINE bool next_cells(struct cursor *columns, uint64_t *cells)
{
#pragma GCC unroll COLUMNS
    for (unsigned i = 0; i < COLUMNS; i++)
        if (UNLIKELY(!cursor_varint(&columns[i], &cells[i])))
            return false;
    return true;
}

/* False if the columns are malformed or differ in length. The events before that are kept. */
static ALWAYS_INLINE bool read_events(struct bundle_reader *reader, enum ftrace_lane lane,
                                      const struct bytes *fields)
{
    struct shard *shard = reader->decoder->shard;
    struct cursor flags = cursor_over(fields[FtraceEventBundle_CompactSched_waking_common_flags]);
    struct cursor columns[COLUMNS];
#pragma GCC unroll COLUMNS
    for (unsigned i = 0; i < COLUMNS; i++)
        columns[i] = cursor_over(fields[column_fields[lane][i]]);
    for (uint64_t time = 0; columns[COLUMN_STEP].at != columns[COLUMN_STEP].end;) {
        uint64_t cells[COLUMNS];
        if (!next_cells(columns, cells) || cells[COLUMN_NAME] >= reader->names.count)
            return false;
        time += cells[COLUMN_STEP];
        int64_t ts = (int64_t)time;
        if (!reader_convert_time(reader, reader->bundle->clock, &ts))
            return true;
        struct compact_event event = {(uint32_t)cells[COLUMN_PID], (uint32_t)cells[COLUMN_PRIORITY],
                                      reader->names.items[cells[COLUMN_NAME]], cells[COLUMN_OTHER]};
        uint32_t ref =
            lane == LANE_SWITCHES ? pack_switch(shard, event) : pack_waking(shard, event, &flags);
        shard_emit(shard, reader->cpu->lanes[lane], ts, 0, ref);
    }
    bool all_read = true;
#pragma GCC unroll COLUMNS
    for (unsigned i = 0; i < COLUMNS; i++)
        all_read &= columns[i].at == columns[i].end;
    return all_read;
}

void compact_sched_read(struct bundle_reader *reader)
{
    struct bytes fields[FtraceEventBundle_CompactSched_waking_common_flags + 1] = {0};
    struct cursor cursor = cursor_over(reader->bundle->compact);
    reader->names.count = 0;
    for (struct field field; cursor_next(&cursor, &field);) {
        if (field.number == FtraceEventBundle_CompactSched_intern_table)
            VEC_PUSH(&reader->names, pack_text(reader->decoder->shard, field.bytes));
        else if (field.number < COUNT_OF(fields))
            fields[field.number] = field.bytes;
    }
    struct stats *stats = reader->decoder->stats;
    count_unread(reader->decoder->import, stats, cursor);
    if (!read_events(reader, LANE_SWITCHES, fields))
        stats_raise(stats, STAT_compact_sched_has_parse_errors);
    if (!read_events(reader, LANE_WAKINGS, fields))
        stats_raise(stats, STAT_compact_sched_has_parse_errors);
}

void compact_switch_apply(void *context, const struct event_record *record,
                          const struct shard_view *shard)
{
    const struct ftrace_cpu *cpu = context;
    if (precedes_tracing(cpu, record->ts))
        return;
    struct packed_switch *packed = shard_value(shard, record->ref);
    if (UNLIKELY(!packed->change.next.name))
        packed->change.next.name = packed_text_id(cpu->import->db, shard, packed->name);
    sched_compact_switch(cpu->import, record->ts, cpu->number, &packed->change,
                         record->ts < cpu->complete_ts);
}

void compact_waking_apply(void *context, const struct event_record *record,
                          const struct shard_view *shard)
{
    const struct ftrace_cpu *cpu = context;
    if (precedes_tracing(cpu, record->ts))
        return;
    struct packed_waking *packed = shard_value(shard, record->ref);
    if (UNLIKELY(!packed->waking.woken.name))
        packed->waking.woken.name = packed_text_id(cpu->import->db, shard, packed->name);
    sched_compact_waking(cpu->import, record->ts, cpu->number, &packed->waking,
                         record->ts < cpu->complete_ts);
}
