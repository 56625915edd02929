/* Only the history is read, and the table of texts that it refers to:
 *
 *   9,hsp,INDEX,UID,"TEXT"
 *   9,h,0:RESET:TIME:MS          sets the clock
 *   9,h,MS,+r,-S,Bl=90,+Ejb=7    so much later, two states change, and a job begins
 */
#include "parser/logcat/battery_history.h"

#include "base/time_units.h"
#include "model/counters.h"
#include "model/slices.h"
#include "model/track_sets.h"
#include "parser/text.h"

/* Before this version, the end of a wake lock does not say which it is. */
enum { PAIRED_WAKE_LOCKS_VERSION = 36 };

struct history {
    struct import *import;
    uint32_t lane;
    int64_t version, now_ms;
    struct map texts; /* A struct tag, by index. */
};

struct tag {
    int64_t uid;
    struct bytes text;
};

struct item {
    struct bytes sign, code, value;
};

/* A value that is no number is one of `values`, and stands for its place among them. */
static const struct code {
    const char *code, *name, *values;
} codes[] = {
#define CODE(...) {__VA_ARGS__},
#include "parser/logcat/battery_codes.def"
#undef CODE
};

static const struct track_kind status_kind = {"battery_status", TRACK_OF_COUNTERS,
                                              .name = "BatteryStatus"},
                               plug_kind = {"battery_plugged_status", TRACK_OF_COUNTERS,
                                            .name = "PlugType"},
                               wake_lock_kind = {"dumpstate_wakelocks", .name = "WakeLocks"},
                               event_kind = {"battery_stats",
                                             TRACK_OF_SLICES,
                                             {{"bstats_item_name", DIMENSION_TEXT}},
                                             "battery_stats.{0}"};

static const struct code *find_code(struct bytes code)
{
    for (size_t i = 0; i < COUNT_OF(codes); i++)
        if (bytes_equal(code, bytes_of(codes[i].code)))
            return &codes[i];
    return NULL;
}

static bool read_value(struct bytes text, const char *values, int64_t *value)
{
    if (bytes_to_int(text, 10, value))
        return true;
    *value = 0;
    for (struct bytes rest = bytes_of(values); rest.data; ++*value)
        if (bytes_equal(bytes_split(&rest, ' '), text))
            return text.size > 0;
    return false;
}

/* An index of -1 means that the table was full. */
static struct tag tag_at(const struct history *history, int64_t index)
{
    const struct tag *tag = map_find_object(&history->texts, (uint64_t)index);
    return tag ? *tag : (struct tag){-1, BYTES("")};
}

static bool add_event(struct history *history, int64_t ts, const struct code *event,
                      struct item item)
{
    struct import *import = history->import;
    int64_t index = 0;
    if (!bytes_to_int(item.value, 10, &index))
        return false;
    const struct tag tag = tag_at(history, index);
    slice_instant(import, ts,
                  track_get(import, &event_kind, DIMENSIONS(intern_c(import->db, event->name))),
                  NULL_STRING,
                  intern_printf(import->db, "%.*s%s=%lld:\"%.*s\"", BYTES_FORMAT(item.sign),
                                event->name, (long long)tag.uid, BYTES_FORMAT(tag.text)));
    return true;
}

static bool add_wake_lock(struct history *history, int64_t ts, struct item item)
{
    struct import *import = history->import;
    int64_t index = 0;
    if (!item.sign.size || history->version < PAIRED_WAKE_LOCKS_VERSION ||
        !bytes_to_int(item.value, 10, &index))
        return false;
    struct track_set *set = track_set_get(import, &wake_lock_kind, NO_DIMENSIONS);
    if (item.sign.data[0] == '+')
        slice_begin(import, ts, track_set_begin(import, set, index), NULL_STRING,
                    intern(import->db, tag_at(history, index).text));
    else
        slice_end(import, ts, track_set_end(import, set, index), NULL_STRING, NULL_STRING);
    return true;
}

static bool add_state(struct history *history, int64_t ts, const struct code *state,
                      struct item item)
{
    struct import *import = history->import;
    int64_t value = bytes_equal(item.sign, BYTES("+"));
    if (item.sign.size ? item.value.size > 0 : !read_value(item.value, state->values, &value))
        return false;
    const string_id name = intern_printf(import->db, "battery_stats.%s", state->name);
    counter_add(import, ts, track_get(import, &battery_stats_kind, DIMENSIONS(name)),
                (double)value);
    if (strcmp(state->name, "screen") == 0) /* There, off is 1 and on is 2. */
        counter_add(import, ts, track_get(import, &screen_state_kind, NO_DIMENSIONS),
                    (double)value + 1);
    return true;
}

static bool add_reading(struct history *history, int64_t ts, struct item item)
{
    /* The values are the constants of Android's BatteryManager. */
    static const struct {
        const char *code, *counter;
        double scale;
        const struct track_kind *kind;
        const char *values;
    } readings[] = {
        {"Bl", "capacity_pct", 1},
        {"Bcc", "charge_uah", 1000},
        {"Bv", "voltage_uv", 1000},
        {"Bs", NULL, 1, &status_kind, " ? c d n f"},
        {"Bp", NULL, 1, &plug_kind, "n a u  w"},
    };
    struct import *import = history->import;
    int64_t value = 0;
    for (size_t i = 0; i < COUNT_OF(readings); i++) {
        if (!bytes_equal(item.code, bytes_of(readings[i].code)) ||
            !read_value(item.value, readings[i].values, &value))
            continue;
        const uint32_t track =
            readings[i].kind ? track_get(import, readings[i].kind, NO_DIMENSIONS)
                             : battery_track(import, BYTES(""), bytes_of(readings[i].counter));
        counter_add(import, ts, track, (double)value * readings[i].scale);
        return true;
    }
    return false;
}

static bool add_item(struct history *history, int64_t ts, struct item item)
{
    if (bytes_equal(item.code, BYTES("w")))
        return add_wake_lock(history, ts, item);
    const struct code *known = find_code(item.code);
    if (!known)
        return add_reading(history, ts, item);
    return (known->code[0] == 'E' ? add_event : add_state)(history, ts, known, item);
}

static void apply_items(void *context, const struct event_record *record,
                        const struct event_store_view *store)
{
    struct history *history = context;
    for (struct bytes rest = *(const struct bytes *)event_store_body(store, record->ref);
         rest.size;) {
        struct item item = {.value = bytes_split(&rest, ',')};
        item.sign = bytes_head(item.value, 1);
        item.sign.size = take_char(&item.value, '+') || take_char(&item.value, '-');
        item.code = bytes_split(&item.value, '=');
        if (!add_item(history, record->ts, item))
            import_count(history->import, STAT_tracemill_battery_history_skipped);
    }
}

static bool read_step(struct history *history, struct bytes line)
{
    struct bytes time = bytes_split(&line, ',');
    const struct bytes last = take_last(&time, ':');
    if (last.data) /* The others mark a start or a shutdown. */
        return !bytes_end_with(time, BYTES(":TIME")) || bytes_to_int(last, 10, &history->now_ms);
    int64_t step = 0, ns = 0;
    if (!bytes_to_int(time, 10, &step) ||
        __builtin_add_overflow(history->now_ms, step, &history->now_ms) ||
        __builtin_mul_overflow(history->now_ms, NS_PER_MS, &ns))
        return false;
    struct event_store *store = history->import->store;
    event_store_emit_body(store, history->lane, ns, 0, &line, sizeof line);
    return true;
}

static bool read_tag(struct history *history, struct bytes line)
{
    int64_t index = 0, uid = 0;
    if (!bytes_to_int(bytes_split(&line, ','), 10, &index) ||
        !bytes_to_int(bytes_split(&line, ','), 10, &uid) || !take_char(&line, '"') ||
        !take_suffix(&line, BYTES("\"")))
        return false;
    *(struct tag *)map_object(&history->texts, (uint64_t)index, sizeof(struct tag)) =
        (struct tag){uid, line};
    return true;
}

void battery_history_read(struct import *import, struct bytes text)
{
    struct history *history = pool_alloc(sizeof *history);
    *history = (struct history){
        import, sorter_add_lane(import->sorter, (struct lane_spec){apply_items, history})};
    while (text.size) {
        struct bytes line = take_line(&text);
        const bool is_read = take_prefix(&line, BATTERY_HISTORY_START)
                                 ? take_whole(&line, &history->version)
                             : take_prefix(&line, BYTES("9,hsp,"))
                                 ? read_tag(history, line)
                                 : !take_prefix(&line, BYTES("9,h,")) || read_step(history, line);
        if (!is_read)
            import_count(import, STAT_tracemill_battery_history_skipped);
    }
}
