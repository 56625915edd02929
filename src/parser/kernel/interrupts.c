/* Work that the kernel does for devices, as slices: interrupts and softirqs on tracks of their CPU,
 * and workqueue items on the worker thread's. */
#include "base/linux.h"
#include "generated/wire/ftrace.h"
#include "model/slices.h"
#include "model/tracks.h"
#include "parser/kernel/families.h"

static const struct track_kind irq_kind = {
    "cpu_irq", TRACK_OF_SLICES, {{"cpu"}}, .name = "Irq Cpu {0}"};
static const struct track_kind softirq_kind = {
    "cpu_softirq", TRACK_OF_SLICES, {{"cpu"}}, .name = "SoftIrq Cpu {0}"};

enum word { IRQ, WORKQUEUE, LOCAL_TIMER, RET, HANDLED, UNHANDLED, VECTOR, CPU, WORDS };

static const char *const word_texts[WORDS] = {
    "irq", "workqueue", "IRQ (LocalTimer)", "ret", "handled", "unhandled", "vec", "cpu",
};

struct interrupts {
    string_id words[WORDS];
};

IMPORT_STATE(interrupts_of, struct interrupts)

static string_id word(struct import *import, enum word which)
{
    string_id *id = &interrupts_of(import)->words[which];
    if (UNLIKELY(!*id))
        *id = intern_c(import->db, word_texts[which]);
    return *id;
}

static void add_arg(struct import *import, enum word key, enum arg_type type, int64_t value)
{
    slice_note_arg(import, word(import, key), type, value);
}

static uint32_t cpu_track(struct import *import, const struct ftrace_event *event)
{
    return track_get(import, ftrace_datum(event), DIMENSIONS(event->cpu));
}

static void begin_on_cpu(struct import *import, const struct ftrace_event *event, string_id name)
{
    uint32_t track = cpu_track(import, event);
    slice_note(import,
               (struct slice_event){SLICE_BEGIN, event->ts, track, word(import, IRQ), name});
}

static void end_on_cpu(struct import *import, const struct ftrace_event *event)
{
    uint32_t track = cpu_track(import, event);
    slice_note(import, (struct slice_event){SLICE_END, event->ts, track, word(import, IRQ)});
}

static void enter_irq(struct import *import, const struct ftrace_event *event)
{
    string_id *name = &event->payload->memo;
    if (!*name) {
        struct bytes device = ftrace_text(event, IrqHandlerEntryFtraceEvent_name);
        *name = intern_printf(import->db, "IRQ (%.*s)", BYTES_FORMAT(device));
    }
    begin_on_cpu(import, event, *name);
}

static void exit_irq(struct import *import, const struct ftrace_event *event)
{
    bool handled = ftrace_i32(event, IrqHandlerExitFtraceEvent_ret) == 1;
    string_id outcome = word(import, handled ? HANDLED : UNHANDLED);
    end_on_cpu(import, event);
    add_arg(import, RET, ARG_STRING, outcome);
}

static void enter_timer(struct import *import, const struct ftrace_event *event)
{
    begin_on_cpu(import, event, word(import, LOCAL_TIMER));
}

static void exit_timer(struct import *import, const struct ftrace_event *event)
{
    end_on_cpu(import, event);
}

static FLATTEN void enter_softirq(struct import *import, const struct ftrace_event *event)
{
    uint32_t vector = ftrace_u32(event, SoftirqEntryFtraceEvent_vec);
    if (vector >= LINUX_SOFTIRQ_COUNT) {
        import_count(import, STAT_tracemill_unknown_softirq);
        return;
    }
    string_id *name = &event->payload->memo;
    if (!*name)
        *name = intern_c(import->db, linux_softirq_names[vector]);
    begin_on_cpu(import, event, *name);
}

static FLATTEN void exit_softirq(struct import *import, const struct ftrace_event *event)
{
    end_on_cpu(import, event);
    add_arg(import, VECTOR, ARG_INT, ftrace_u32(event, SoftirqExitFtraceEvent_vec));
}

static void start_work(struct import *import, const struct ftrace_event *event)
{
    string_id function = ftrace_symbol_or_address(import, event);
    uint32_t track = thread_track(import, ftrace_thread(import, event));
    slice_note(import, (struct slice_event){SLICE_BEGIN, event->ts, track, word(import, WORKQUEUE),
                                            function});
    if (!event->is_text) /* As in Perfetto. */
        add_arg(import, CPU, ARG_INT, event->cpu);
}

static void end_work(struct import *import, const struct ftrace_event *event)
{
    uint32_t track = thread_track(import, ftrace_thread(import, event));
    slice_note(import, (struct slice_event){SLICE_END, event->ts, track, word(import, WORKQUEUE)});
}

const struct ftrace_handler interrupt_handlers[] = {
    {FtraceEvent_irq_handler_entry, enter_irq, &irq_kind},
    {FtraceEvent_irq_handler_exit, exit_irq, &irq_kind},
    {FtraceEvent_local_timer_entry, enter_timer, &irq_kind},
    {FtraceEvent_local_timer_exit, exit_timer, &irq_kind},
    {FtraceEvent_softirq_entry, enter_softirq, &softirq_kind},
    {FtraceEvent_softirq_exit, exit_softirq, &softirq_kind},
    {FtraceEvent_workqueue_execute_start, start_work},
    {FtraceEvent_workqueue_execute_end, end_work},
    {0},
};
