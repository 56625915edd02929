/* Suspend and resume of the system: its phases, and each driver's part in them. */
#include "model/track_sets.h"
#include "parser/kernel/families.h"

static const struct track_kind phase_kind = {"suspend_resume", TRACK_OF_SLICES,
                                             .name = "Suspend/Resume Latency"};
static const struct track_kind minimal_kind = {"suspend_resume_minimal", TRACK_OF_SLICES,
                                               .name = "Suspend/Resume Minimal"};

/* Linux's PM_EVENT_*. */
enum { PM_SUSPEND = 0x02, PM_RESUME = 0x10 };

static const struct value_name pm_events[] = {
    {0x01, "freeze"},  {PM_SUSPEND, "suspend"}, {0x04, "hibernate"},
    {0x08, "quiesce"}, {PM_RESUME, "resume"},   {0x20, "thaw"},
    {0x40, "restore"}, {0x80, "recover"},       {OTHERWISE, "(unknown PM event)"},
};

/* If freezing fails, the kernel thaws without logging the end of suspend_enter. */
struct suspend_state {
    string_id open_enter; /* The name of its slice. */
    bool has_frozen;
};

IMPORT_STATE(suspend_state, struct suspend_state)

/* A slice's name is its cookie. */
static void begin_phase(struct import *import, const struct ftrace_event *event, string_id name,
                        const char *type, const string_id device_driver_stage[3])
{
    struct track_set *const set = track_set_get(import, &phase_kind, NO_DIMENSIONS);
    const uint32_t track = track_set_begin(import, set, name);
    scratch_put(import, "utid", ARG_UINT, ftrace_thread(import, event));
    scratch_put(import, "event_type", ARG_STRING, static_text(import, type));
    scratch_put(import, "cpu", ARG_UINT, event->cpu);
    scratch_put(import, "device_name", ARG_STRING, device_driver_stage[0]);
    scratch_put(import, "driver_name", ARG_STRING, device_driver_stage[1]);
    scratch_put(import, "callback_phase", ARG_STRING, device_driver_stage[2]);
    scratch_add_to(import, slice_begin(import, event->ts, track, NULL_STRING, name));
}

static void end_phase(struct import *import, int64_t ts, string_id name)
{
    struct track_set *const set = track_set_get(import, &phase_kind, NO_DIMENSIONS);
    slice_end(import, ts, track_set_end(import, set, name), NULL_STRING, NULL_STRING);
}

static void on_system_phase(struct import *import, const struct ftrace_event *event)
{
    struct suspend_state *const state = suspend_state(import);
    const struct bytes action = ftrace_text(event, SuspendResumeFtraceEvent_action);
    const bool is_enter = bytes_equal(action, BYTES("suspend_enter"));
    /* For this action the value is the CPU, which may differ between begin and end. */
    const int32_t value = bytes_equal(action, BYTES("timekeeping_freeze"))
                              ? 0
                              : ftrace_i32(event, SuspendResumeFtraceEvent_val);
    const string_id name = intern_printf(import->db, "%.*s(%d)", BYTES_FORMAT(action), value);

    if (ftrace_u32(event, SuspendResumeFtraceEvent_start)) {
        if (is_enter)
            *state = (struct suspend_state){.open_enter = name};
        else if (state->open_enter && bytes_equal(action, BYTES("freeze_processes")))
            state->has_frozen = true;
        begin_phase(import, event, name, "Main Kernel Suspend Event",
                    (const string_id[3]){NULL_STRING});
        return;
    }
    end_phase(import, event->ts, name);
    const bool aborted = state->has_frozen && bytes_equal(action, BYTES("thaw_processes"));
    if (aborted)
        end_phase(import, event->ts, state->open_enter);
    if (aborted || is_enter)
        *state = (struct suspend_state){0};
}

static string_id callback_stage(struct import *import, const struct ftrace_event *event)
{
    static const char *const stages[] = {"early", "late", "noirq"};
    const int32_t pm_event = ftrace_i32(event, DevicePmCallbackStartFtraceEvent_event);
    const char *const verb = name_of_value(pm_events, pm_event);
    const struct bytes operations = ftrace_text(event, DevicePmCallbackStartFtraceEvent_pm_ops);
    if (operations.size == 0 && (pm_event == PM_SUSPEND || pm_event == PM_RESUME))
        return static_text(import, pm_event == PM_SUSPEND ? "suspend:prepare" : "resume:complete");
    for (size_t i = 0; i < COUNT_OF(stages); i++)
        if (bytes_start_with(operations, bytes_of(stages[i])))
            return intern_printf(import->db, "%s:%s", verb, stages[i]);
    return static_text(import, verb);
}

static string_id callback_name(struct import *import, struct bytes device, struct bytes driver)
{
    return intern_printf(import->db, "%.*s %.*s", BYTES_FORMAT(device), BYTES_FORMAT(driver));
}

static void on_callback_start(struct import *import, const struct ftrace_event *event)
{
    const struct bytes device = ftrace_text(event, DevicePmCallbackStartFtraceEvent_device);
    const struct bytes driver = ftrace_text(event, DevicePmCallbackStartFtraceEvent_driver);
    string_id details[3];
    details[0] = intern(import->db, device.data ? device : BYTES(""));
    details[1] = intern(import->db, driver.data ? driver : BYTES(""));
    details[2] = callback_stage(import, event);
    begin_phase(import, event, callback_name(import, device, driver), "Device PM Suspend Event",
                details);
}

static void on_callback_end(struct import *import, const struct ftrace_event *event)
{
    end_phase(import, event->ts,
              callback_name(import, ftrace_text(event, DevicePmCallbackEndFtraceEvent_device),
                            ftrace_text(event, DevicePmCallbackEndFtraceEvent_driver)));
}

const struct ftrace_handler suspend_handlers[] = {
    {FtraceEvent_suspend_resume, on_system_phase},
    {FtraceEvent_device_pm_callback_start, on_callback_start},
    {FtraceEvent_device_pm_callback_end, on_callback_end},
    RULES(suspend_resume_minimal,
          {BEGIN, &minimal_kind, .name = TEXT("Suspended"), .when = {IF_NONZERO, FIELD(start)}},
          {END, &minimal_kind, .when = {IF_ZERO, FIELD(start)}}),
    {0},
};
