#include "model/ftrace_rows.h"

#include "base/follower.h"
#include "model/bounds.h"
#include "model/machine.h"
#include "model/origin.h"
#include "storage/arg_sets.h"

enum { RECENT_SOURCES = 1024, FIELDS_AHEAD = 48, SETS_AHEAD = 24 };

_Static_assert((int)FIELDS_AHEAD <= (int)FOLLOWER_SLACK_NOTES, "the prefetch reads past a batch");

struct note {
    int64_t ts;
    struct ftrace_fields *fields;
    uint64_t name_and_cpu;
    uint32_t utid, common_flags;
};

struct recent_source {
    uint64_t name_and_cpu;
    uint32_t common_flags;
    uint32_t id_plus_one;
};

struct row_builder {
    struct follower follower;
    struct database *db;
    struct arg_sets *sets;
    int64_t origin_ts;
    struct map sources;                          /* _ftrace_source.id + 1. */
    struct recent_source recent[RECENT_SOURCES]; /* The same, found without probing. */
};

struct noted_rows {
    struct follower *follower; /* NULL until there is a row. */
    int64_t last_ts;
    bool cpu_has_row[CPU_COUNT_MAX];
};

DATABASE_STATE(builder_of, struct row_builder)
IMPORT_STATE(noted_rows_of, struct noted_rows)

static NOINLINE struct recent_source find_source(struct row_builder *builder,
                                                 const struct note *note)
{
    uint64_t *id_plus_one =
        map_slot(&builder->sources, key_mix(note->name_and_cpu, note->common_flags));
    if (!*id_plus_one) {
        *ftrace_source_row_add(builder->db) =
            (struct ftrace_source_row){.name = (int64_t)(note->name_and_cpu >> 32),
                                       .cpu = (uint32_t)note->name_and_cpu,
                                       .common_flags = note->common_flags};
        *id_plus_one = (uint64_t)ftrace_source_row_count(builder->db);
    }
    return (struct recent_source){note->name_and_cpu, note->common_flags, (uint32_t)*id_plus_one};
}

static ALWAYS_INLINE int64_t source_id(struct row_builder *builder, const struct note *note)
{
    const uint64_t key = note->name_and_cpu;
    struct recent_source *recent =
        &builder->recent[((key >> 32) * 67 + note->common_flags * 521U + key) % RECENT_SOURCES];
    if (UNLIKELY(recent->name_and_cpu != key || recent->common_flags != note->common_flags ||
                 !recent->id_plus_one))
        *recent = find_source(builder, note);
    return recent->id_plus_one - 1;
}

static ALWAYS_INLINE int64_t arg_set_id(struct arg_sets *sets, struct ftrace_fields *fields)
{
    if (LIKELY(arg_sets_remember(sets, fields->memo)))
        return arg_set_from_memo(fields->memo);
    if (!fields->spell) /* Perfetto's column cannot be NULL, so this points at the first set. */
        return 0;
    int64_t id = arg_sets_refer(sets, fields->hash, (struct arg_source){fields->spell, fields});
    fields->memo = arg_set_to_memo(id);
    return id;
}

/* Which fields are new cannot be predicted, so the others prefetch one place that is in the cache.
 */
static ALWAYS_INLINE void foresee_set(const struct arg_sets *sets,
                                      const struct ftrace_fields *fields)
{
    arg_sets_foresee(sets, fields->hash & -(uint64_t)!arg_sets_remember(sets, fields->memo));
}

static void take_notes(void *context, const void *batch, size_t count)
{
    struct row_builder *builder = context;
    struct arg_sets *sets = builder->sets;
    const struct note *note = batch, *end = note + count;
    for (; note < end; note++) {
        PREFETCH_BEYOND(note, 2 * KIB);
        PREFETCH(note[FIELDS_AHEAD].fields);
        if (note + SETS_AHEAD < end)
            foresee_set(sets, note[SETS_AHEAD].fields);
        const struct ftrace_event_row row = {.since_origin =
                                                 time_since(note->ts, builder->origin_ts),
                                             .source = source_id(builder, note),
                                             .utid = note->utid,
                                             .arg_set_id = arg_set_id(sets, note->fields)};
        ftrace_event_row_put(builder->db, row);
    }
}

static void detach(void *context)
{
    struct row_builder *builder = context;
    builder->sets = arg_sets_branch(builder->db);
}

static ALWAYS_INLINE void add_note(struct import *import, int64_t ts, struct ftrace_source source,
                                   uint32_t utid, struct ftrace_fields *fields)
{
    struct noted_rows *rows = noted_rows_of(import);
    rows->last_ts = ts;
    *(struct note *)follower_note(rows->follower, sizeof(struct note)) =
        (struct note){ts, fields, (uint64_t)source.name << 32 | ucpu_of(import, source.cpu), utid,
                      source.common_flags};
}

static COLD void add_first_of_cpu(struct import *import, int64_t ts, struct ftrace_source source,
                                  uint32_t utid, struct ftrace_fields *fields)
{
    static const struct follower_spec spec = {sizeof(struct note), take_notes, detach};
    struct database *db = import->db;
    struct row_builder *builder = builder_of(import);
    if (!builder->db) {
        follower_init(&builder->follower, &spec, builder, db->jobs.helpers);
        builder->db = db;
        builder->sets = &db->arg_sets;
        builder->origin_ts = time_since(ts, since_origin(import, ts));
    }
    noted_rows_of(import)->follower = &builder->follower;
    cpu_get(import, source.cpu);
    /* The first row comes this way, and only it and the last can move the trace's bounds. */
    bounds_cover(import, ts);
    add_note(import, ts, source, utid, fields);
    /* Events with no field show the first set, so nothing later may get ahead of it. */
    if (!db->arg_sets.next_id)
        follower_catch_up(&builder->follower);
    noted_rows_of(import)->cpu_has_row[source.cpu] = db->arg_sets.next_id > 0;
}

void ftrace_row_add(struct import *import, int64_t ts, struct ftrace_source source, uint32_t utid,
                    struct ftrace_fields *fields)
{
    if (LIKELY(noted_rows_of(import)->cpu_has_row[source.cpu]))
        add_note(import, ts, source, utid, fields);
    else
        add_first_of_cpu(import, ts, source, utid, fields);
}

void ftrace_rows_finish(struct import *import)
{
    const struct noted_rows *rows = noted_rows_of(import);
    if (!rows->follower)
        return;
    follower_catch_up(rows->follower);
    bounds_cover(import, rows->last_ts);
}
