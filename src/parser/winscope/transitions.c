/* The animations between windows. The window manager and the shell each report what they do to one,
 * in packets of their own, so a row is complete only at the end of the trace. */
#include "parser/winscope/winscope.h"

typedef struct window_manager_shell_transitions_row transition_row;

struct transition {
    transition_row *row;
    struct arg_list args;
};

struct transitions {
    struct map by_id;
    VEC(struct transition *) in_order;
};

IMPORT_STATE(transitions_of, struct transitions)

/* Zero stands for a step that was not taken, and NULL_CELL is negative. */
static bool happened(int64_t ts)
{
    return ts > 0;
}

/* The window manager may abort at any time, but that does not stop what is already playing. */
static const char *status_of(const transition_row *row)
{
    if (happened(row->merge_time_ns))
        return "merged";
    if (happened(row->dispatch_time_ns))
        return happened(row->finish_time_ns) ? "played" : NULL;
    return happened(row->shell_abort_time_ns) || happened(row->wm_abort_time_ns) ? "aborted" : NULL;
}

static void finish_transitions(struct import *import)
{
    VEC_FOR_EACH (each, &transitions_of(import)->in_order) {
        transition_row *row = (*each)->row;
        row->arg_set_id = args_commit(import->db, &(*each)->args);
        row->status = intern_c(import->db, status_of(row));
        if (row->status == intern_c(import->db, "played"))
            row->duration_ns = row->finish_time_ns - row->dispatch_time_ns;
    }
}

static struct transition *transition_numbered(struct import *import, int32_t id)
{
    struct transitions *all = transitions_of(import);
    struct transition *transition = map_object(&all->by_id, (uint32_t)id, sizeof *transition);
    if (!transition->row) {
        transition->row = window_manager_shell_transitions_row_add(import->db);
        transition->row->ts = 0;
        transition->row->transition_id = id;
        transition->args = args_new(import->db);
        VEC_PUSH(&all->in_order, transition);
        import_on(import, HOOK_MERGED, finish_transitions);
    }
    return transition;
}

static void take_if(bool is_given, int64_t *cell, int64_t value)
{
    if (is_given)
        *cell = value;
}

void transition_apply(struct import *import, const struct packet *packet)
{
    Winscope__Transition *news = PACKET_UNPACK(import, packet->payload, winscope__transition);
    if (!news)
        return;
    struct transition *transition = transition_numbered(import, news->id);
    args_move(
        &transition->args,
        winscope_walk(import, packet, MESSAGE_ShellTransition, packet->payload, ALL_FIELDS)->args);
    transition_row *row = transition->row;
#define TAKE(column, field) take_if(news->has_##field, &row->column, news->field)
    TAKE(transition_type, type);
    TAKE(create_time_ns, create_time_ns);
    TAKE(send_time_ns, send_time_ns);
    TAKE(dispatch_time_ns, dispatch_time_ns);
    TAKE(merge_time_ns, merge_time_ns);
    TAKE(finish_time_ns, finish_time_ns);
    TAKE(shell_abort_time_ns, shell_abort_time_ns);
    TAKE(wm_abort_time_ns, wm_abort_time_ns);
    TAKE(start_transaction_id, start_transaction_id);
    TAKE(finish_transaction_id, finish_transaction_id);
    TAKE(handler, handler);
    TAKE(flags, flags);
    TAKE(ts, send_time_ns);
    if (!row->ts)
        TAKE(ts, dispatch_time_ns);
#undef TAKE
    PACKET_FREE(news);
}

void transition_handlers_apply(struct import *import, const struct packet *packet)
{
    Winscope__Handlers *handlers = PACKET_UNPACK(import, packet->payload, winscope__handlers);
    if (!handlers)
        return;
    for (size_t i = 0; i < handlers->n_mapping; i++) {
        struct window_manager_shell_transition_handlers_row *row =
            window_manager_shell_transition_handlers_row_add(import->db);
        row->handler_id = handlers->mapping[i]->id;
        row->handler_name =
            intern(import->db, text_or_empty(FIELD_TEXT(handlers->mapping[i], name)));
    }
    PACKET_FREE(handlers);
}
