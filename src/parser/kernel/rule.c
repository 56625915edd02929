#include "parser/kernel/rule.h"

#include "model/counters.h"
#include "model/machine.h"
#include "model/track_sets.h"

#include <assert.h>
#include <inttypes.h>

struct rule_state {
    struct map fields; /* const struct field_descriptor *, by the name's address and the event. */
    struct buffer formatted;
};

IMPORT_STATE(rule_state, struct rule_state)

const char *name_of_value(const struct value_name *names, int64_t value)
{
    while (names->value != value && names->value != OTHERWISE)
        names++;
    return names->name;
}

/* The name ends at a NUL or a '}'. */
static const struct field_descriptor *find_field(struct import *import,
                                                 const struct ftrace_event *event, const char *name)
{
    struct map *const fields = &rule_state(import)->fields;
    const uint64_t key = key_mix((uintptr_t)name, ftrace_number(event));
    const struct field_descriptor *field = map_find_object(fields, key);
    if (UNLIKELY(!field)) {
        field = descriptor_field_named(event->payload->kind->type,
                                       (struct bytes){name, strcspn(name, "}")});
        assert(field);
        *map_add(fields, key) = (uintptr_t)field;
    }
    return field;
}

int64_t field_named(struct import *import, const struct ftrace_event *event, const char *name)
{
    const struct field_descriptor *field = find_field(import, event, name);
    return field->kind == FIELD_STRING
               ? ftrace_string(import, event, field->number)
               : field_integer(field->kind, ftrace_u64(event, field->number));
}

static void append_field(struct import *import, const struct ftrace_event *event, const char *name,
                         struct buffer *out)
{
    const bool hexadecimal = *name == '#';
    const struct field_descriptor *field = find_field(import, event, name + hexadecimal);
    const uint64_t cell = ftrace_u64(event, field->number);
    if (field->kind == FIELD_STRING)
        buffer_append(out, ftrace_text(event, field->number));
    else if (field->kind == FIELD_UINT64)
        buffer_printf(out, hexadecimal ? "%#" PRIx64 : "%" PRIu64, cell);
    else
        buffer_printf(out, "%" PRId64, field_integer(field->kind, cell));
}

static string_id format_fields(struct import *import, const struct ftrace_event *event,
                               const char *format)
{
    struct buffer *const out = &rule_state(import)->formatted;
    out->count = 0;
    for (const char *brace; (brace = strchr(format, '{')); format = strchr(brace, '}') + 1) {
        buffer_append(out, (struct bytes){format, (size_t)(brace - format)});
        append_field(import, event, brace + 1, out);
    }
    buffer_append(out, bytes_of(format));
    return intern(import->db, buffer_bytes(out));
}

static int64_t evaluate(struct import *import, const struct ftrace_event *event,
                        const struct operand *operand)
{
    switch (operand->source) {
    case FROM_FIELD:
        return field_named(import, event, operand->text);
    case FROM_TEXT:
        return static_text(import, operand->text);
    case FROM_FORMAT:
        return format_fields(import, event, operand->text);
    case FROM_LOOKUP:
        return static_text(
            import, name_of_value(operand->names, field_named(import, event, operand->text)));
    case FROM_GPU:
        return gpu_get(import, (uint32_t)field_named(import, event, operand->text));
    case FROM_CALL:
        return operand->call(import, event);
    case FROM_CPU:
        return event->cpu;
    case FROM_UTID:
        return ftrace_thread(import, event);
    case FROM_SYMBOL:
        return ftrace_symbol_or_address(import, event);
    default:
        return 0;
    }
}

/* Unlike evaluate(), it keeps large unsigned fields positive. */
static double evaluate_real(struct import *import, const struct ftrace_event *event,
                            const struct operand *operand)
{
    const int64_t value = evaluate(import, event, operand);
    if (value < 0 && operand->source == FROM_FIELD &&
        find_field(import, event, operand->text)->kind == FIELD_UINT64)
        return (double)(uint64_t)value;
    return (double)value;
}

static bool condition_holds(struct import *import, const struct ftrace_event *event,
                            const struct rule *rule)
{
    if (!rule->when.signs)
        return true;
    const double value = evaluate_real(import, event, &rule->when.of);
    return rule->when.signs & (value < 0 ? IF_NEGATIVE : value > 0 ? IF_POSITIVE : IF_ZERO);
}

static uint32_t find_track(struct import *import, const struct ftrace_event *event,
                           const struct rule *rule)
{
    if (rule->track == THREAD_TRACK)
        return thread_track(import, ftrace_thread(import, event));
    struct dimension_values values = {{0}};
    for (size_t i = 0; i < COUNT_OF(rule->on); i++)
        if (rule->on[i].source)
            values.of[i] = (uint32_t)evaluate(import, event, &rule->on[i]);

    uint32_t track;
    if (rule->cookie.source) {
        struct track_set *set = track_set_get(import, rule->track, &values);
        const int64_t cookie = evaluate(import, event, &rule->cookie);
        track = rule->action == BEGIN ? track_set_begin(import, set, cookie)
                                      : track_set_end(import, set, cookie);
    } else {
        track = track_get(import, rule->track, &values);
    }
    if (rule->track_name.source && track_needs_details(import, track)) {
        const int64_t name = evaluate(import, event, &rule->track_name);
        track_row_at(import->db, track)->name = name;
    }
    return track;
}

static void put_args(struct import *import, const struct ftrace_event *event,
                     const struct rule_arg *arg)
{
    for (; arg->key; arg++) {
        const int64_t value = evaluate(import, event, &arg->value);
        scratch_put(import, arg->key, arg->type, arg->type == ARG_BOOL ? value != 0 : value);
    }
}

static struct slice *apply_to_slice(struct import *import, const struct ftrace_event *event,
                                    const struct rule *rule, uint32_t track)
{
    const string_id category = static_text(import, rule->category);
    const string_id name = (string_id)evaluate(import, event, &rule->name);
    if (rule->action == REPLACE)
        slice_end(import, event->ts, track, NULL_STRING, NULL_STRING);
    switch (rule->action) {
    case END:
        return slice_end(import, event->ts, track, category, name);
    case ANNOTATE:
        return slice_find_open(import, track, category, name);
    case INSTANT:
        return slice_instant(import, event->ts, track, category, name);
    default:
        return slice_begin(import, event->ts, track, category, name);
    }
}

struct slice *rule_apply(struct import *import, const struct ftrace_event *event,
                         const struct rule *rule)
{
    if (!condition_holds(import, event, rule))
        return NULL;
    const uint32_t track = find_track(import, event, rule);
    if (rule->action == SAMPLE) {
        const int64_t id =
            counter_add(import, event->ts, track, evaluate_real(import, event, &rule->value));
        if (rule->args) {
            put_args(import, event, rule->args);
            counter_set_args(import, id, args_commit(import->db, scratch_args(import)));
        }
        return NULL;
    }
    struct slice *const slice = apply_to_slice(import, event, rule, track);
    if (slice && rule->args) {
        put_args(import, event, rule->args);
        scratch_add_to(import, slice);
    }
    return slice;
}

void rules_apply(struct import *import, const struct ftrace_event *event)
{
    for (const struct rule *rule = ftrace_datum(event); rule->action; rule++)
        rule_apply(import, event, rule);
}
