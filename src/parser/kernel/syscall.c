#include "parser/kernel/syscall.h"

#include "model/machine.h"
#include "parser/kernel/families.h"
#include "wire/fields.h"

#include "parser/kernel/syscall_names.def"

enum { SYSCALL_LIMIT = 550 };

static const struct architecture {
    const char *machine; /* As uname gives it. */
    const char *lists[3];
} architectures[] = {
    {"aarch64", {arm64_calls, time64_calls, common_calls}},
    {"armv7l", {arm32_calls, time64_calls, common_calls}},
    {"armv8l", {arm32_calls, time64_calls, common_calls}},
    {"i686", {x86_calls, time64_calls, common_calls}},
    {"x86_64", {x86_64_calls, x32_calls, common_calls}},
};

struct syscall_state {
    struct bytes known_names[SYSCALL_LIMIT];
    string_id names[SYSCALL_LIMIT]; /* Each once it is needed. */
    string_id write, sigreturn;     /* NULL_STRING until `known_names` is filled. */
    VEC(string_id) arg_keys;
    VEC(bool) is_writing; /* By utid. */
};

IMPORT_STATE(syscall_state, struct syscall_state)

static void read_list(struct syscall_state *state, const char *list)
{
    int64_t number = 0;
    for (struct bytes rest = bytes_of(list); rest.data;) {
        const struct bytes word = bytes_split(&rest, ' ');
        int64_t restart;
        if (bytes_to_int(word, 10, &restart))
            number = restart;
        else
            state->known_names[number++] = word;
    }
}

static void learn_names(struct import *import, struct syscall_state *state)
{
    const struct bytes machine = text_of(import->db, machine_of(import)->arch);
    for (size_t i = 0; i < COUNT_OF(architectures); i++)
        if (bytes_equal(machine, bytes_of(architectures[i].machine)))
            for (size_t list = 0; list < COUNT_OF(architectures[i].lists); list++)
                read_list(state, architectures[i].lists[list]);
    state->write = intern_c(import->db, "sys_write");
    state->sigreturn = intern_c(import->db, "sys_rt_sigreturn");
}

/* NULL_STRING for what is no call's number, such as the -1 that rt_sigreturn exits with. */
static string_id syscall_name(struct import *import, struct syscall_state *state, uint32_t number)
{
    if (number >= SYSCALL_LIMIT)
        return NULL_STRING;
    if (UNLIKELY(!state->names[number])) {
        if (!state->write)
            learn_names(import, state);
        const struct bytes known = state->known_names[number];
        state->names[number] = known.data
                                   ? intern_printf(import->db, "sys_%.*s", BYTES_FORMAT(known))
                                   : intern_printf(import->db, "sys_%u", number);
    }
    return state->names[number];
}

static void put_call_args(struct import *import, struct syscall_state *state, struct bytes message)
{
    struct arg_list *const args = scratch_args(import);
    const string_id flat_key = static_text(import, "args");
    FOR_EACH_NUMBER (value, message, SysEnterFtraceEvent_args) {
        const size_t index = args->count;
        if (UNLIKELY(index == state->arg_keys.count))
            VEC_PUSH(&state->arg_keys, intern_printf(import->db, "args[%zu]", index));
        args_put(args, state->arg_keys.items[index], flat_key, ARG_UINT, (int64_t)value);
    }
}

static void on_enter(struct import *import, const struct ftrace_event *event)
{
    struct syscall_state *const state = syscall_state(import);
    const string_id name = syscall_name(import, state, ftrace_u32(event, SysEnterFtraceEvent_id));
    if (!name)
        return;
    const uint32_t utid = ftrace_thread(import, event);
    if (name == state->write)
        *VEC_AT(&state->is_writing, utid) = true;
    const uint32_t track = thread_track(import, utid);
    put_call_args(import, state, ftrace_message(event));
    scratch_add_to(import, name == state->sigreturn /* It never returns. */
                               ? slice_instant(import, event->ts, track, NULL_STRING, name)
                               : slice_begin(import, event->ts, track, NULL_STRING, name));
}

/* False if the thread was not in a write. */
static bool stop_writing(struct syscall_state *state, uint32_t utid)
{
    if (utid >= state->is_writing.count || !state->is_writing.items[utid])
        return false;
    state->is_writing.items[utid] = false;
    return true;
}

static void on_exit_call(struct import *import, const struct ftrace_event *event)
{
    struct syscall_state *const state = syscall_state(import);
    const string_id name = syscall_name(import, state, ftrace_u32(event, SysExitFtraceEvent_id));
    if (!name || (name == state->write && !stop_writing(state, ftrace_thread(import, event))))
        return;
    if (ftrace_has(event, SysExitFtraceEvent_ret))
        scratch_put(import, "ret", ARG_INT, ftrace_i64(event, SysExitFtraceEvent_ret));
    const uint32_t track = thread_track(import, ftrace_thread(import, event));
    scratch_add_to(import, slice_end(import, event->ts, track, NULL_STRING, name));
}

static NOINLINE void cut_write_short(struct import *import, int64_t ts, uint32_t utid)
{
    import_count(import, STAT_truncated_sys_write_duration);
    slice_end(import, ts, thread_track(import, utid), NULL_STRING, syscall_state(import)->write);
}

void syscall_end_write(struct import *import, int64_t ts, uint32_t utid)
{
    if (UNLIKELY(stop_writing(syscall_state(import), utid)))
        cut_write_short(import, ts, utid);
}

const struct ftrace_handler syscall_handlers[] = {
    {FtraceEvent_sys_enter, on_enter},
    {FtraceEvent_sys_exit, on_exit_call},
    {0},
};
