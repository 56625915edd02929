#include "model/ftrace_rows.h"

#include "model/bounds.h"
#include "model/machine.h"
#include "model/origin.h"

enum { RECENT_SOURCES = 2048 };

struct ftrace_rows {
    int64_t last_ts;
    struct map sources;                      /* _ftrace_source.id + 1, by source_key(). */
    struct map_entry recent[RECENT_SOURCES]; /* Their ids, found without probing. */
};

IMPORT_STATE(rows_of, struct ftrace_rows)

static void cover_last_row(struct import *import)
{
    bounds_cover(import, rows_of(import)->last_ts);
}

/* Never 0. */
static uint64_t source_key(struct ftrace_source source)
{
    return ~((uint64_t)source.name << 32 | (uint32_t)source.common_flags << 16 | source.cpu);
}

static NOINLINE uint64_t source_id(struct import *import, int64_t ts, struct ftrace_source source)
{
    uint64_t *id_plus_one = map_slot(&rows_of(import)->sources, source_key(source));
    if (!*id_plus_one) {
        *ftrace_source_row_add(import->db) =
            (struct ftrace_source_row){.name = source.name,
                                       .cpu = ucpu_of(import, source.cpu),
                                       .common_flags = source.common_flags};
        *id_plus_one = (uint64_t)ftrace_source_row_count(import->db);
        cpu_get(import, source.cpu);
        /* The first row comes this way, and only it and the last can move the trace's bounds. */
        bounds_cover(import, ts);
        import_on(import, HOOK_MERGED, cover_last_row);
    }
    return *id_plus_one - 1;
}

void ftrace_row_add(struct import *import, int64_t ts, struct ftrace_source source, uint32_t utid,
                    int64_t arg_set_id)
{
    struct ftrace_rows *rows = rows_of(import);
    uint32_t place = source.name * 67 + source.common_flags * 521U + source.cpu;
    struct map_entry *recent = &rows->recent[place % RECENT_SOURCES];
    if (UNLIKELY(recent->key != source_key(source)))
        *recent = (struct map_entry){source_key(source), source_id(import, ts, source)};
    rows->last_ts = ts;
    const struct ftrace_event_row row = {.since_origin = since_origin(import, ts),
                                         .source = (int64_t)recent->value,
                                         .utid = utid,
                                         .arg_set_id = arg_set_id};
    ftrace_event_row_put(import->db, row);
}
