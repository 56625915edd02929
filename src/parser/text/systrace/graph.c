/* Durations are printed in nanoseconds, but times in microseconds or not at all. So the calls of a
 * thread are gathered until the outermost returns. Each then starts as near to its time as it can
 * while it keeps its duration, follows the call before it, and lies inside its caller. */
#include "parser/text/systrace/graph.h"

#include "model/slices.h"
#include "parser/text/systrace/events.h"
#include "parser/text/systrace/graph_lines.h"

enum { LINES_EXAMINED_BYTES = 4096 };

struct call {
    struct bytes function;
    int64_t ts, dur; /* The first may be NULL_CELL, and the second UNFINISHED. */
    int64_t callees_dur, callees_end;
    size_t indent;
    size_t caller; /* Its place + 1, or 0. */
    uint32_t cpu;
};

/* A thread, a CPU's idle task, or whatever runs on a CPU that names no thread. */
struct graph_thread {
    struct systrace_line identity;
    VEC(struct call) calls; /* In the order in which they began. */
    size_t innermost;       /* The place + 1 of the open call, or 0. */
    int64_t busy_until;
};

struct graph_reader {
    struct systrace_reader lines;
    struct map threads, running; /* By thread_key(), and by CPU. */
    VEC(struct graph_thread *) in_order;
};

static void count(const struct graph_reader *reader, enum stat_name name)
{
    stats_raise(reader->lines.decoder->stats, name);
}

static uint64_t thread_key(const struct systrace_line *line)
{
    return key_mix((uint64_t)line->tid, line->tid > 0 ? 0 : line->cpu);
}

static struct graph_thread *thread_named_in(struct graph_reader *reader,
                                            const struct systrace_line *line)
{
    struct graph_thread *thread = map_find_object(&reader->threads, thread_key(line));
    if (!thread) {
        thread = map_object(&reader->threads, thread_key(line), sizeof *thread);
        VEC_PUSH(&reader->in_order, thread);
    }
    thread->identity = *line;
    return thread;
}

static struct graph_thread *thread_of(struct graph_reader *reader, const struct systrace_line *line)
{
    struct graph_thread *thread =
        line->tid == NULL_CELL ? map_find_object(&reader->running, line->cpu) : NULL;
    return thread ? thread : thread_named_in(reader, line);
}

static void set_running(struct graph_reader *reader, const struct systrace_line *line)
{
    const struct graph_thread *thread = thread_named_in(reader, line);
    *map_slot(&reader->running, line->cpu) = (uintptr_t)thread;
}

/* Only its first switch tells which thread a CPU began with. */
static void find_first_threads(struct graph_reader *reader, struct bytes text)
{
    while (text.size) {
        struct bytes each = take_line(&text);
        struct systrace_line line;
        struct graph_step step;
        if (text_contains(each, BYTES("=>")) && graph_parse_line(each, &line, &step) &&
            step.type == GRAPH_SWITCH && !map_find(&reader->running, line.cpu))
            set_running(reader, &line);
    }
}

static struct call *call_at(const struct graph_thread *thread, size_t place_plus_one)
{
    return place_plus_one ? &thread->calls.items[place_plus_one - 1] : NULL;
}

static void emit_calls(struct graph_reader *reader, struct graph_thread *thread)
{
    struct systrace_line line = thread->identity;
    VEC_FOR_EACH (call, &thread->calls) {
        struct call *caller = call_at(thread, call->caller);
        int64_t *earliest = caller ? &caller->callees_end : &thread->busy_until;
        const int64_t dur = MAX(call->dur, 0);
        if (caller && caller->dur != UNFINISHED) {
            call->ts = MIN(call->ts, time_add(caller->ts, caller->dur - caller->callees_dur));
            caller->callees_dur -= MIN(dur, caller->callees_dur);
        }
        line.ts = call->callees_end = call->ts = MAX(call->ts, *earliest);
        *earliest = time_add(call->ts, dur);
        line.cpu = call->cpu;
        systrace_emit_call(&reader->lines, &line, call->function, call->dur);
    }
    thread->calls.count = 0;
}

/* Without a duration it lasts until `ts`, and without that as long as its callees. */
static void end_call(struct graph_reader *reader, struct graph_thread *thread, int64_t dur,
                     int64_t ts)
{
    struct call *call = call_at(thread, thread->innermost), *caller = call_at(thread, call->caller);
    if (dur == NULL_CELL && ts != NULL_CELL && call->ts != NULL_CELL)
        dur = time_since(ts, call->ts);
    call->dur = MAX(dur, call->callees_dur);
    thread->innermost = call->caller;
    if (caller)
        caller->callees_dur = time_add(caller->callees_dur, call->dur);
    else
        emit_calls(reader, thread);
}

/* Ends the calls whose return was lost, at the last sign of them. */
static void end_calls_from(struct graph_reader *reader, struct graph_thread *thread, size_t indent)
{
    while (thread->innermost && call_at(thread, thread->innermost)->indent >= indent) {
        const struct call *last = VEC_LAST(&thread->calls);
        count(reader, STAT_tracemill_function_calls_unpaired);
        end_call(reader, thread, NULL_CELL,
                 last->ts == NULL_CELL ? NULL_CELL : time_add(last->ts, MAX(last->dur, 0)));
    }
}

static void add_step(struct graph_reader *reader, const struct systrace_line *line,
                     const struct graph_step *step)
{
    struct graph_thread *thread = thread_of(reader, line);
    end_calls_from(reader, thread, step->indent + (step->type == GRAPH_EXIT));
    if (step->type != GRAPH_EXIT) {
        VEC_PUSH(&thread->calls,
                 (struct call){step->text, line->ts, UNFINISHED, .indent = step->indent,
                               thread->innermost, line->cpu});
        thread->innermost = thread->calls.count;
        if (line->ts == NULL_CELL)
            count(reader, STAT_tracemill_function_calls_untimed);
    }
    if (step->type == GRAPH_ENTRY)
        return;
    if (thread->innermost && call_at(thread, thread->innermost)->indent == step->indent)
        end_call(reader, thread, step->dur, line->ts);
    else
        count(reader, STAT_tracemill_function_calls_unpaired);
}

/* It holds "event: details", or only the text of a marker. */
static enum skip_cause emit_comment(struct graph_reader *reader, struct systrace_line line,
                                    struct bytes comment)
{
    const struct systrace_line *identity = &thread_of(reader, &line)->identity;
    if (line.ts == NULL_CELL || identity->tid == NULL_CELL) {
        count(reader, STAT_tracemill_systrace_bad_details);
        return line.ts == NULL_CELL ? SKIPPED_TIME : SKIPPED_VALUE;
    }
    line.tid = identity->tid;
    line.details = comment;
    line.event = take_word(&line.details);
    if (!take_suffix(&line.event, BYTES(":")) || text_contains(line.event, BYTES("|")) ||
        bytes_equal(line.event, BYTES("trace_event_clock_sync"))) {
        line.event = BYTES("print");
        line.details = comment;
    }
    line.details = skip_spaces(line.details);
    return systrace_emit(&reader->lines, &line);
}

static bool is_call(const struct graph_step *step)
{
    return step->type == GRAPH_ENTRY || step->type == GRAPH_LEAF || step->type == GRAPH_EXIT;
}

/* trace-cmd's layout, which is that of any event. */
static enum skip_cause read_event(struct graph_reader *reader, const struct systrace_line *line)
{
    struct graph_step step;
    if (!bytes_start_with(line->event, BYTES("funcgraph_")) &&
        !bytes_equal(line->event, BYTES("fgraph_retaddr_entry")))
        return systrace_emit(&reader->lines, line);
    if (!graph_parse_step(line->details, &step) || !is_call(&step)) {
        count(reader, STAT_tracemill_systrace_bad_details);
        return SKIPPED_VALUE;
    }
    add_step(reader, line, &step);
    return NOT_SKIPPED;
}

static void read_line(struct graph_reader *reader, struct bytes text)
{
    struct tally *tally = &reader->lines.tally;
    struct systrace_line line;
    struct graph_step step;
    bool is_heading = bytes_start_with(text, BYTES("#"));
    if (!is_heading && systrace_parse_line(text, &line)) {
        tally_event(tally, read_event(reader, &line), text);
    } else if (is_heading || !graph_parse_line(text, &line, &step)) {
        systrace_read_other(&reader->lines, text);
    } else if (is_call(&step)) {
        add_step(reader, &line, &step);
        tally_event(tally, NOT_SKIPPED, text);
    } else if (step.type == GRAPH_COMMENT) {
        tally_event(tally, emit_comment(reader, line, step.text), text);
    } else if (step.type == GRAPH_SWITCH && graph_parse_task(step.text, &line)) {
        set_running(reader, &line);
    }
}

void graph_decode(struct decoder *decoder, const void *argument)
{
    const struct systrace_range *range = argument;
    struct graph_reader reader = {{decoder, range->plan}};
    find_first_threads(&reader, range->text);
    for (struct bytes rest = range->text; rest.size;) {
        struct bytes text = take_line(&rest);
        take_suffix(&text, range->line_end);
        read_line(&reader, text);
    }
    VEC_FOR_EACH (thread, &reader.in_order) {
        emit_calls(&reader, *thread);
        VEC_FREE(&(*thread)->calls);
    }
    systrace_reader_finish(&reader.lines);
}

bool is_function_graph(struct bytes text)
{
    struct systrace_line line;
    struct graph_step step;
    for (struct bytes rest = bytes_head(text, LINES_EXAMINED_BYTES); rest.size;) {
        struct bytes each = take_line(&rest);
        if (bytes_start_with(each, BYTES("# tracer: function_graph")) ||
            (text_contains(each, BYTES("|")) && graph_parse_line(each, &line, &step) &&
             is_call(&step)))
            return true;
    }
    return text_contains(text, BYTES(" funcgraph_e"));
}
