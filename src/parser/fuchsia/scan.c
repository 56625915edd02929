/* Fuchsia's trace format. Any record may change the tables that later ones refer to, and is cheap
 * to read, so the scan does it all. */
#include "model/machine.h"
#include "model/threads.h"
#include "parser/format.h"
#include "parser/fuchsia/record.h"
#include "parser/text.h"
#include "parser/trace_time.h"

extern const struct trace_format proto_format;

enum record_type {
    RECORD_METADATA,
    RECORD_INITIALIZATION,
    RECORD_STRING,
    RECORD_THREAD,
    RECORD_EVENT,
    RECORD_BLOB,
    RECORD_KERNEL_OBJECT = 7,
    RECORD_SCHEDULER,
    RECORD_LAST_SMALL = 10,
    RECORD_LARGE = 15,
};

enum { PROVIDER_INFO = 1, PROVIDER_SECTION, PROVIDER_EVENT };
enum { OBJECT_PROCESS = 1, OBJECT_THREAD };
enum { LEGACY_SWITCH, CONTEXT_SWITCH, THREAD_WAKEUP };
enum { PERFETTO_BLOB = 3, IDLE_WEIGHT = INT32_MIN };

struct fuchsia_scan {
    struct import *import;
    uint32_t lane;
    struct map providers;
    struct provider *provider; /* NULL in the section of one that was never announced. */
    struct spool packets;      /* A protobuf trace, which blobs carry in pieces. */
};

static void apply(void *import, const struct event_record *event,
                  const struct event_store_view *store)
{
    if (event->tag < FUCHSIA_EVENT_TYPES)
        fuchsia_apply_event(import, event->ts, event->tag, event_store_body(store, event->ref));
    else
        fuchsia_apply_change(import, event->ts, event->tag, event_store_body(store, event->ref));
}

static void emit(const struct fuchsia_scan *scan, int64_t ts, uint32_t type, const void *body,
                 size_t size)
{
    event_store_emit_body(scan->import->store, scan->lane, ts, type, body, size);
}

static void start_provider(struct fuchsia_scan *scan, uint32_t id)
{
    scan->provider = map_object(&scan->providers, id, sizeof *scan->provider);
    map_free(&scan->provider->strings);
    map_free(&scan->provider->threads);
    *scan->provider = (struct provider){.ticks_per_second = 1000000000};
}

static void read_metadata(struct fuchsia_scan *scan, struct record *record)
{
    uint32_t type = bit_field(record->header, 16, 19), id = bit_field(record->header, 20, 51);
    if (type == PROVIDER_INFO)
        start_provider(scan, id);
    else if (type == PROVIDER_SECTION)
        scan->provider = map_find_object(&scan->providers, id);
    else if (type == PROVIDER_EVENT)
        import_count(scan->import, STAT_tracemill_fuchsia_buffer_full);
}

static void read_initialization(struct fuchsia_scan *scan, struct record *record)
{
    uint64_t rate = record_word(record);
    if (!record->has_fault)
        scan->provider->ticks_per_second = rate;
}

static void read_string(struct fuchsia_scan *scan, struct record *record)
{
    struct bytes text = record_bytes(record, bit_field(record->header, 32, 46));
    if (!record->has_fault)
        *map_slot(&scan->provider->strings, bit_field(record->header, 16, 30)) =
            intern(record->db, text);
}

static void read_thread(struct fuchsia_scan *scan, struct record *record)
{
    const struct fuchsia_thread thread = record_thread(record, 0);
    if (!record->has_fault)
        *(struct fuchsia_thread *)map_object(
            &scan->provider->threads, bit_field(record->header, 16, 23), sizeof thread) = thread;
}

static void keep_counter_values(struct import *import, const struct record_args *args,
                                struct fuchsia_event *event)
{
    for (size_t i = 0; i < args->count; i++) {
        struct arg arg = args->items[i];
        if (args->types[i] == VALUE_NULL || args->types[i] > VALUE_DOUBLE) {
            import_count(import, STAT_fuchsia_non_numeric_counters);
            continue;
        }
        if (args->types[i] != VALUE_DOUBLE)
            arg.value = real_bits(args->types[i] == VALUE_UINT64 ? (double)(uint64_t)arg.value
                                                                 : (double)arg.value);
        arg.type = ARG_REAL;
        event->args[event->arg_count++] = arg;
    }
}

static void read_event(struct fuchsia_scan *scan, struct record *record)
{
    uint32_t type = bit_field(record->header, 16, 19);
    int64_t ts = record_time(record);
    struct fuchsia_event event = {record_thread(record, bit_field(record->header, 24, 31))};
    event.category = record_string(record, bit_field(record->header, 32, 47));
    event.name = record_string(record, bit_field(record->header, 48, 63));
    struct record_args args;
    record_args(record, bit_field(record->header, 20, 23), &args);
    if (type >= FUCHSIA_EVENT_TYPES) {
        import_count(scan->import, STAT_tracemill_fuchsia_records_skipped);
        return;
    }
    if (type == FUCHSIA_COMPLETE) {
        int64_t end = record_time(record);
        if (end < ts)
            record_fail(record, STAT_fuchsia_timestamp_overflow);
        event.word = (uint64_t)(end - ts);
    } else if (type == FUCHSIA_COUNTER || type > FUCHSIA_COMPLETE) {
        event.word = record_word(record);
    }
    if (record->has_fault)
        return;
    if (type == FUCHSIA_COUNTER) {
        keep_counter_values(scan->import, &args, &event);
    } else {
        event.arg_count = args.count;
        memcpy(event.args, args.items, args.count * sizeof *args.items);
    }
    emit(scan, ts, type, &event,
         offsetof(struct fuchsia_event, args) + event.arg_count * sizeof *event.args);
}

static void read_blob(struct fuchsia_scan *scan, struct record *record)
{
    if (bit_field(record->header, 48, 55) != PERFETTO_BLOB) {
        import_count(scan->import, STAT_tracemill_fuchsia_records_skipped);
        return;
    }
    if (bit_field(record->header, 31, 31)) /* Its name follows. */
        record_bytes(record, bit_field(record->header, 16, 30));
    struct bytes piece = record_bytes(record, bit_field(record->header, 32, 46));
    if (piece.size)
        spool_append(&scan->packets, piece);
}

static void read_kernel_object(struct fuchsia_scan *scan, struct record *record)
{
    struct import *import = scan->import;
    uint32_t type = bit_field(record->header, 16, 23);
    int64_t id = (int64_t)record_word(record);
    string_id name = record_string(record, bit_field(record->header, 24, 39));
    if (type == OBJECT_PROCESS && !record->has_fault)
        name_process(import, id, name);
    if (type != OBJECT_THREAD)
        return;
    struct record_args args;
    record_args(record, bit_field(record->header, 40, 43), &args);
    int64_t pid = record_find_arg(record, &args, "process", VALUE_OBJECT_ID, 0);
    if (record->has_fault)
        return;
    fuchsia_set_process(import, (struct fuchsia_thread){pid, id});
    thread_set_name(import, thread_get_in_process(import, id, pid), name, THREAD_NAME_OTHER);
}

static void emit_change(const struct fuchsia_scan *scan, struct record *record, int64_t ts,
                        enum fuchsia_change_type type, const struct fuchsia_change *change)
{
    if (change->cpu >= CPU_COUNT_MAX)
        record_fail(record, STAT_fuchsia_invalid_event);
    if (!record->has_fault && change->priority != IDLE_WEIGHT)
        emit(scan, ts, type, change, sizeof *change);
}

static int32_t weight(struct record *record, const struct record_args *args, const char *name)
{
    return (int32_t)record_find_arg(record, args, name, VALUE_INT32, 0);
}

static void read_scheduler(struct fuchsia_scan *scan, struct record *record)
{
    uint64_t header = record->header;
    uint32_t type = bit_field(header, 60, 63);
    int64_t ts = record_time(record);
    struct record_args args;
    struct fuchsia_change in = {.cpu = bit_field(header, 20, 35)}, out = in;
    if (type == LEGACY_SWITCH) {
        in.cpu = out.cpu = bit_field(header, 16, 23);
        out.outgoing_state = bit_field(header, 24, 27);
        out.tid = record_thread(record, bit_field(header, 28, 35)).tid;
        in.tid = record_thread(record, bit_field(header, 36, 43)).tid;
        out.may_be_idle = !bit_field(header, 44, 51);
        in.priority = (int32_t)bit_field(header, 52, 59);
        in.may_be_idle = !in.priority;
    } else if (type == CONTEXT_SWITCH) {
        out.outgoing_state = bit_field(header, 36, 39);
        out.tid = (int64_t)record_word(record);
        in.tid = (int64_t)record_word(record);
        record_args(record, bit_field(header, 16, 19), &args);
        out.priority = weight(record, &args, "outgoing_weight");
        in.priority = weight(record, &args, "incoming_weight");
    } else if (type == THREAD_WAKEUP) {
        in.tid = (int64_t)record_word(record);
        record_args(record, bit_field(header, 16, 19), &args);
        in.priority = weight(record, &args, "weight");
        in.waker_tid = record_find_arg(record, &args, "waker", VALUE_OBJECT_ID, NULL_CELL);
        emit_change(scan, record, ts, FUCHSIA_WAKES, &in);
        return;
    } else {
        import_count(scan->import, STAT_tracemill_fuchsia_records_skipped);
        return;
    }
    emit_change(scan, record, ts, FUCHSIA_LEAVES_CPU, &out);
    emit_change(scan, record, ts, FUCHSIA_ENTERS_CPU, &in);
}

static void read_record(struct fuchsia_scan *scan, struct record *record, enum record_type type)
{
    static void (*const readers[RECORD_LARGE + 1])(struct fuchsia_scan *, struct record *) = {
        [RECORD_METADATA] = read_metadata,
        [RECORD_INITIALIZATION] = read_initialization,
        [RECORD_STRING] = read_string,
        [RECORD_THREAD] = read_thread,
        [RECORD_EVENT] = read_event,
        [RECORD_BLOB] = read_blob,
        [RECORD_KERNEL_OBJECT] = read_kernel_object,
        [RECORD_SCHEDULER] = read_scheduler,
    };
    if (!scan->provider && type != RECORD_METADATA)
        record_fail(record, STAT_fuchsia_invalid_event);
    else if (readers[type])
        readers[type](scan, record);
    else
        import_count(scan->import, STAT_tracemill_fuchsia_records_skipped);
    if (record->has_fault)
        import_count(scan->import, record->fault);
}

/* In bytes. 0 if the word cannot be a header. */
static size_t record_size(uint64_t header)
{
    return (size_t)bit_field(header, 4, bit_field(header, 0, 3) == RECORD_LARGE ? 35 : 15) *
           WORD_BYTES;
}

static bool is_of_known_type(uint64_t header)
{
    uint32_t type = bit_field(header, 0, 3);
    return type == RECORD_LARGE ? !bit_field(header, 36, 39) : type <= RECORD_LAST_SMALL;
}

static uint64_t first_word(struct bytes bytes)
{
    return record_word(&(struct record){.rest = bytes});
}

/* The format has no marks to find the way back by. A place is trusted if a few whole records follow
 * one another from it, or reach the end of the file. Those of unknown types count for less. */
static bool is_trusted(struct bytes place)
{
    enum { RECORDS_TO_TRUST = 4, RECORDS_EXAMINED_MAX = 64 };
    size_t known = 0, examined = 0;
    for (; place.size && known < RECORDS_TO_TRUST && examined < RECORDS_EXAMINED_MAX; examined++) {
        size_t size = record_size(first_word(place));
        if (!size || size > place.size)
            return false;
        known += is_of_known_type(first_word(place));
        place = bytes_after(place, size);
    }
    return true;
}

static struct bytes skip_damage(struct bytes rest)
{
    do
        rest = bytes_after(rest, WORD_BYTES);
    while (rest.size && !(is_of_known_type(first_word(rest)) && is_trusted(rest)));
    return rest;
}

static void read_records(struct fuchsia_scan *scan, struct bytes rest)
{
    struct import *import = scan->import;
    while (rest.size) {
        uint64_t header = first_word(rest);
        size_t size = record_size(header);
        if (size && size <= rest.size && (is_of_known_type(header) || is_trusted(rest))) {
            struct record record = {import->db, scan->provider, header,
                                    bytes_after(bytes_head(rest, size), WORD_BYTES)};
            read_record(scan, &record, bit_field(header, 0, 3));
            rest = bytes_after(rest, size);
            continue;
        }
        struct bytes next = skip_damage(rest);
        if (!next.size && (size || rest.size < WORD_BYTES))
            mark_truncated(import, import->stats, rest.data);
        else
            import_count_corrupt(import, import->stats, text_before(rest, next));
        rest = next;
    }
}

static bool scan_records(struct import *import, struct bytes trace, struct error *error)
{
    trace_time_choose(import, CLOCK_KEY_BOOTTIME);
    struct fuchsia_scan scan = {import,
                                sorter_add_lane(import->sorter, (struct lane_spec){apply, import}),
                                .packets = spool_new(NO_SPOOL_FILES, import->host->memory)};
    start_provider(&scan, 0);
    read_records(&scan, trace);
    size_t size = spool_size(&scan.packets);
    if (size && !proto_format.scan(import, (struct bytes){spool_map(&scan.packets), size}, error))
        import_count(import, STAT_tracemill_malformed_packets);
    return true;
}

static bool starts_with_magic_record(struct bytes trace)
{
    return bytes_start_with(trace, BYTES("\x10\x00\x04\x46\x78\x54\x16\x00"));
}

const struct trace_format fuchsia_format = {"fuchsia", starts_with_magic_record, scan_records};
