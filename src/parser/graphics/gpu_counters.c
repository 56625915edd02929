/* GPU counters. The scan turns their descriptions into tracks and groups, since those need no
 * timestamp, and the samples follow in time order.
 *
 * A counter's id holds within its scope: one interned description, or else the whole trace. */
#include "generated/tables/graphics.h"
#include "model/counters.h"
#include "model/machine.h"
#include "parser/graphics/gpu.pb-c.h"
#include "parser/graphics/graphics.h"
#include "storage/arg_sets.h"

enum { WHOLE_TRACE = 0 };

struct gpu_counter {
    uint32_t track;
    bool looks_forward; /* Otherwise a value describes the time since the previous sample. */
    uint64_t list;      /* The number of the description that it came from. */
};

struct gpu_counters {
    struct map scopes;    /* The interned descriptions that have been read. */
    struct map counters;  /* struct gpu_counter, by scope and id. */
    struct map last_rows; /* 1 + the id of the latest sample, by track. */
    uint64_t list_count;
};

IMPORT_STATE(gpu_counters, struct gpu_counters)

static const struct track_kind counter_kind = {
    "gpu_counter", TRACK_OF_COUNTERS, {{"ugpu"}, {"gpu"}, {"name", DIMENSION_TEXT}}};

/* In the order of GpuCounterDescriptor.MeasureUnit. */
static const char *const unit_symbols[] = {
    "",   "bit", "Kb", "Mb",     "Gb",    "Tb",        "Pb",       "B",          "KB", "MB", "GB",
    "TB", "PB",  "Hz", "KHz",    "MHz",   "GHz",       "THz",      "PHz",        "ns", "us", "ms",
    "s",  "min", "h",  "Vertex", "Pixel", "Triangle",  "mW",       "W",          "kW", "J",  "V",
    "A",  "C",   "F",  "K",      "%",     "Primitive", "Fragment", "Instruction"};

/* Such as "Triangle:Pixel/s". */
static string_id unit_of(struct database *db, const Gpu__CounterSpec *spec)
{
    if (spec->n_numerator_units + spec->n_denominator_units == 0)
        return NULL_STRING;
    struct buffer unit = {0};
    for (size_t i = 0; i < spec->n_numerator_units; i++)
        buffer_printf(&unit, "%s%s", unit.count ? ":" : "",
                      NAME_OR(unit_symbols, spec->numerator_units[i], "Unknown"));
    size_t numerator_size = unit.count;
    for (size_t i = 0; i < spec->n_denominator_units; i++)
        if (spec->denominator_units[i] != GpuCounterDescriptor_NONE)
            buffer_printf(&unit, "%s%s", unit.count > numerator_size ? ":" : "/",
                          NAME_OR(unit_symbols, spec->denominator_units[i], "Unknown"));
    string_id id = intern(db, buffer_bytes(&unit));
    VEC_FREE(&unit);
    return id;
}

static uint32_t counter_track(struct import *import, uint32_t gpu, const Gpu__CounterSpec *spec)
{
    struct database *db = import->db;
    string_id name = FIELD_STRING(db, spec, name);
    uint32_t track =
        track_get_named(import, &counter_kind, DIMENSIONS(gpu_get(import, gpu), gpu, name), name);
    if (track_needs_details(import, track)) {
        track_row_at(db, track)->unit = unit_of(db, spec);
        struct arg_list args = args_new(db);
        args_add_string(&args, "description", FIELD_TEXT(spec, description));
        track_set_args(import, track, &args);
        VEC_FREE(&args);
    }
    return track;
}

/* A group as it is shown. */
struct group_label {
    string_id name, description;
};

static struct group_label label_of(struct database *db, const Gpu__CounterGroup *group)
{
    string_id name = FIELD_STRING(db, group, name);
    return (struct group_label){name, FIELD_STRING(db, group, description)};
}

/* `label` may be NULL. */
static void add_to_group(struct database *db, uint32_t track, int32_t group_id,
                         const struct group_label *label)
{
    struct gpu_counter_group_row *row = gpu_counter_group_row_add(db);
    row->group_id = group_id;
    row->track_id = track;
    if (label) {
        row->name = label->name;
        row->description = label->description;
    }
}

static void add_counter(struct import *import, uint64_t scope, uint32_t gpu,
                        const Gpu__CounterSpec *spec, const struct map *labels)
{
    struct gpu_counters *state = gpu_counters(import);
    uint64_t key = key_mix(scope, spec->counter_id);
    bool complete = spec->has_counter_id && spec->has_name;
    if (!complete || map_find(&state->counters, key)) {
        /* Perfetto gives an interned counter whose id is taken a track with no values. */
        if (complete && scope != WHOLE_TRACE)
            counter_track(import, gpu, spec);
        import_count(import, scope == WHOLE_TRACE ? STAT_gpu_counters_invalid_spec
                                                  : STAT_tracemill_gpu_counters_unusable);
        return;
    }
    struct gpu_counter *counter = map_object(&state->counters, key, sizeof *counter);
    *counter = (struct gpu_counter){
        counter_track(import, gpu, spec),
        spec->value_direction ==
            GpuCounterDescriptor_GpuCounterSpec_VALUE_DIRECTION_FORWARDS_LOOKING,
        state->list_count};
    for (size_t i = 0; i < spec->n_groups; i++)
        add_to_group(import->db, counter->track, spec->groups[i],
                     map_find_object(labels, (uint32_t)spec->groups[i]));
    if (spec->n_groups == 0)
        add_to_group(import->db, counter->track, GpuCounterDescriptor_UNCLASSIFIED, NULL);
}

/* A group can also list its counters, which must be of the same description. */
static void add_members(struct import *import, uint64_t scope, const Gpu__CounterGroup *group)
{
    const struct gpu_counters *state = gpu_counters(import);
    struct group_label label = label_of(import->db, group);
    for (size_t i = 0; i < group->n_counter_ids; i++) {
        const struct gpu_counter *counter =
            map_find_object(&state->counters, key_mix(scope, group->counter_ids[i]));
        if (counter && counter->list == state->list_count)
            add_to_group(import->db, counter->track, group->group_id, &label);
    }
}

static void add_counter_list(struct import *import, uint64_t scope, uint32_t gpu,
                             struct bytes message)
{
    Gpu__CounterList *list = PACKET_UNPACK(import, message, gpu__counter_list);
    if (!list)
        return;
    gpu_counters(import)->list_count++;
    struct map labels = {0};
    for (size_t i = 0; i < list->n_groups; i++) {
        const Gpu__CounterGroup *group = list->groups[i];
        if (group->has_group_id && !map_find(&labels, (uint32_t)group->group_id)) {
            struct group_label *label =
                map_object(&labels, (uint32_t)group->group_id, sizeof *label);
            *label = label_of(import->db, group);
        }
    }
    for (size_t i = 0; i < list->n_specs; i++)
        add_counter(import, scope, gpu, list->specs[i], &labels);
    for (size_t i = 0; i < list->n_groups; i++)
        if (list->groups[i]->has_group_id)
            add_members(import, scope, list->groups[i]);
    map_free(&labels);
    PACKET_FREE(list);
}

/* Returns its scope. */
static uint64_t add_interned_list(struct import *import, const struct packet *packet, uint64_t iid)
{
    struct map *scopes = &gpu_counters(import)->scopes;
    uint64_t scope = key_mix(packet->state->generation->serial, iid);
    if (map_find(scopes, scope))
        return scope;
    struct bytes entry =
        interned_or_counted(import, packet->state, InternedData_gpu_counter_descriptors, iid);
    struct field list = proto_find(entry, InternedGpuCounterDescriptor_counter_descriptor);
    if (list.number) {
        map_add(scopes, scope);
        add_counter_list(import, scope,
                         (uint32_t)proto_find(entry, InternedGpuCounterDescriptor_gpu_id).value,
                         list.bytes);
    } else {
        import_count(import, STAT_gpu_counters_invalid_spec);
    }
    return scope;
}

static void add_sample(struct import *import, int64_t ts, uint64_t scope, struct bytes message)
{
    struct gpu_counters *state = gpu_counters(import);
    struct field_set sample;
    fields_read(&sample, message);
    const struct field id = fields_get(&sample, GpuCounterEvent_GpuCounter_counter_id);
    const struct field whole = fields_get(&sample, GpuCounterEvent_GpuCounter_int_value);
    const struct field real = fields_get(&sample, GpuCounterEvent_GpuCounter_double_value);
    const struct gpu_counter *counter =
        map_find_object(&state->counters, key_mix(scope, (uint32_t)id.value));
    bool complete = id.number && (whole.number || real.number);
    if (!complete || !counter) {
        import_count(import, complete && scope != WHOLE_TRACE
                                 ? STAT_gpu_counters_invalid_spec
                                 : STAT_tracemill_gpu_counters_unusable);
        return;
    }
    double value = whole.number ? (double)(int64_t)whole.value : field_double(real);
    uint64_t *last_row = map_slot(&state->last_rows, counter->track);
    if (!counter->looks_forward && *last_row)
        counter_set_value(import, (int64_t)*last_row - 1, value);
    *last_row = counter_add(import, ts, counter->track, counter->looks_forward ? value : 0) + 1;
}

/* The packet's `extra` is its scope. */
static void apply_samples(struct import *import, const struct packet *packet)
{
    if (packet->extra != WHOLE_TRACE && !map_find(&gpu_counters(import)->scopes, packet->extra))
        return;
    PROTO_FOR_EACH (field, packet->payload)
        if (field.number == GpuCounterEvent_counters)
            add_sample(import, packet->ts, packet->extra, field.bytes);
}

void gpu_counters_scan(struct import *import, const struct packet *packet)
{
    struct field_set event;
    if (!fields_read(&event, packet->payload)) {
        packet_count_malformed(import);
        return;
    }
    struct packet samples = *packet;
    samples.extra = WHOLE_TRACE;
    if (fields_have(&event, GpuCounterEvent_counter_descriptor_iid))
        samples.extra = add_interned_list(
            import, packet, fields_number(&event, GpuCounterEvent_counter_descriptor_iid));
    else if (fields_have(&event, GpuCounterEvent_counter_descriptor))
        add_counter_list(import, WHOLE_TRACE,
                         (uint32_t)fields_number(&event, GpuCounterEvent_gpu_id),
                         fields_bytes(&event, GpuCounterEvent_counter_descriptor));
    if (!fields_have(&event, GpuCounterEvent_counters))
        return;
    if (packet->has_ts)
        packet_schedule(import, &samples, apply_samples);
    else
        import_count(import, STAT_gpu_counters_missing_timestamp);
}
