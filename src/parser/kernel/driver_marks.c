/* Events with which drivers imitate atrace. They hold the same things as its text, in fields. */
#include "generated/wire/ftrace.h"
#include "parser/kernel/atrace.h"
#include "parser/kernel/families.h"

/* The numbers of an event's fields. 0: it has no such field. */
struct mark_fields {
    uint8_t tgid, name, value;
    uint8_t phase;    /* A letter of atrace. */
    uint8_t is_begin; /* What older drivers have in its place. */
    /* Some drivers put their slices in a process that the thread is not part of. */
    bool only_counters_know_tgid;
};

#define MARK_FIELDS(type, name_field) .tgid = type##_pid, .name = type##_##name_field
#define USUAL_FIELDS(event, name_field) \
    MARK_FIELDS(event, name_field), .value = event##_value, .phase = event##_type

static const struct mark_fields dpu = {USUAL_FIELDS(DpuTracingMarkWriteFtraceEvent, name),
                                       .only_counters_know_tgid = true};
static const struct mark_fields g2d = {USUAL_FIELDS(G2dTracingMarkWriteFtraceEvent, name)};
static const struct mark_fields lwis = {USUAL_FIELDS(LwisTracingMarkWriteFtraceEvent, func_name)};
static const struct mark_fields mali = {USUAL_FIELDS(MaliTracingMarkWriteFtraceEvent, name)};
static const struct mark_fields panel = {USUAL_FIELDS(PanelWriteGenericFtraceEvent, name)};
static const struct mark_fields mdss = {MARK_FIELDS(TracingMarkWriteFtraceEvent, trace_name),
                                        .is_begin = TracingMarkWriteFtraceEvent_trace_begin};
static const struct mark_fields samsung = {
    MARK_FIELDS(SamsungTracingMarkWriteFtraceEvent, trace_name),
    .value = SamsungTracingMarkWriteFtraceEvent_value,
    .phase = SamsungTracingMarkWriteFtraceEvent_trace_type};
static const struct mark_fields sde = {MARK_FIELDS(SdeTracingMarkWriteFtraceEvent, trace_name),
                                       .value = SdeTracingMarkWriteFtraceEvent_value,
                                       .phase = SdeTracingMarkWriteFtraceEvent_trace_type,
                                       .is_begin = SdeTracingMarkWriteFtraceEvent_trace_begin};
static const struct mark_fields zero = {MARK_FIELDS(ZeroFtraceEvent, name),
                                        .value = ZeroFtraceEvent_value};

static void import_mark(struct import *import, const struct ftrace_event *event, char phase)
{
    const struct mark_fields *fields = ftrace_datum(event);
    struct atrace_text mark = {.phase = phase, .name = ftrace_text(event, fields->name)};
    if (phase == 'C' || !fields->only_counters_know_tgid)
        mark.tgid = ftrace_u32(event, fields->tgid);
    if (fields->value)
        mark.value =
            field_integer(descriptor_field(event->payload->kind->type, fields->value)->kind,
                          ftrace_u64(event, fields->value));
    atrace_import(import, event->ts, event->pid, &mark);
}

static char phase_of(const struct ftrace_event *event)
{
    const struct mark_fields *fields = ftrace_datum(event);
    char letter = (char)(fields->phase ? ftrace_u32(event, fields->phase) : 0);
    if (letter)
        return strchr("BECI", letter) ? letter : (char)ATRACE_MALFORMED;
    if (!fields->is_begin ||
        !(ftrace_has(event, fields->is_begin) || ftrace_has(event, fields->phase)))
        return ATRACE_MALFORMED;
    return ftrace_u32(event, fields->is_begin) ? 'B' : 'E';
}

static void apply_mark(struct import *import, const struct ftrace_event *event)
{
    import_mark(import, event, phase_of(event));
}

/* Its lowest flag is the phase. */
static void apply_zero(struct import *import, const struct ftrace_event *event)
{
    static const char phases[] = {'B', 'E', 'C', ATRACE_MALFORMED};
    uint32_t flags = ftrace_u32(event, ZeroFtraceEvent_flag) | 1U << (COUNT_OF(phases) - 1);
    import_mark(import, event, phases[__builtin_ctz(flags)]);
}

const struct ftrace_handler driver_mark_handlers[] = {
    {FtraceEvent_dpu_tracing_mark_write, apply_mark, &dpu},
    {FtraceEvent_g2d_tracing_mark_write, apply_mark, &g2d},
    {FtraceEvent_lwis_tracing_mark_write, apply_mark, &lwis},
    {FtraceEvent_mali_tracing_mark_write, apply_mark, &mali},
    {FtraceEvent_panel_write_generic, apply_mark, &panel},
    {FtraceEvent_samsung_tracing_mark_write, apply_mark, &samsung},
    {FtraceEvent_sde_tracing_mark_write, apply_mark, &sde},
    {FtraceEvent_tracing_mark_write, apply_mark, &mdss},
    {FtraceEvent_zero, apply_zero, &zero},
    {0},
};
