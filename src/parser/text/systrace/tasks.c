#include "parser/text/systrace/tasks.h"

#include "parser/kernel/kinds.h"
#include "parser/text/systrace/events.h"
#include "parser/text/systrace/graph.h"

/* The counter that every importer of kernel events sets. */
static void mark_cpus_with_loss(struct import *import)
{
    MAP_FOR_EACH (entry, &import->stats->indexed[STAT_tracemill_systrace_events_lost])
        *stats_at(import->stats, STAT_ftrace_cpu_has_data_loss, (int64_t)entry->key) = 1;
}

const struct systrace_plan *systrace_plan_new(struct import *import, uint32_t tally_lane,
                                              struct bytes text)
{
    struct systrace_plan *plan = pool_alloc(sizeof *plan);
    plan->kinds = kinds_of(import);
    plan->lane = sorter_add_lane(import->sorter, (struct lane_spec){systrace_apply, import});
    plan->tally_lane = tally_lane;
    plan->has_wakings = text_contains(text, BYTES(" sched_waking: "));
    import_on(import, HOOK_MERGED, mark_cpus_with_loss);
    return plan;
}

/* Unlike what tools and the kernel leave between events. */
static bool is_binary(struct bytes line)
{
    for (size_t i = 0; i < line.size; i++)
        if ((uint8_t)line.data[i] < '\t')
            return true;
    return false;
}

static void count_overwritten(struct stats *stats, struct bytes remark)
{
    int64_t kept = 0, written = 0;
    if (take_prefix(&remark, BYTES("# entries-in-buffer/entries-written: ")) &&
        take_whole(&remark, &kept) && take_char(&remark, '/') && take_whole(&remark, &written) &&
        written > kept)
        stats_add(stats, STAT_tracemill_systrace_events_overwritten,
                  MIN(written - kept, UINT32_MAX));
}

void systrace_read_other(struct systrace_reader *reader, struct bytes text)
{
    struct stats *stats = reader->decoder->stats;
    int64_t cpu = 0, count = 0;
    if (systrace_is_remark(text)) {
        count_overwritten(stats, text);
    } else if (systrace_parse_loss(text, &cpu, &count)) {
        *stats_at(stats, STAT_tracemill_systrace_events_lost, cpu) += count;
    } else {
        stats_raise(stats, STAT_systrace_parse_failure);
        tally_event(&reader->tally, SKIPPED_UNREADABLE, text);
        if (is_binary(text))
            import_count_corrupt(reader->decoder->import, stats, text);
    }
}

void systrace_reader_finish(struct systrace_reader *reader)
{
    tally_submit(&reader->tally, reader->decoder->store, reader->plan->tally_lane);
    VEC_FREE(&reader->message);
}

void systrace_decode(struct decoder *decoder, const void *argument)
{
    const struct systrace_range *range = argument;
    struct systrace_reader reader = {decoder, range->plan, {.original = range->original}};
    for (struct bytes rest = range->text; rest.size;) {
        struct bytes text = take_line(&rest);
        struct systrace_line line;
        take_suffix(&text, range->line_end);
        if (!bytes_start_with(text, BYTES("#")) && systrace_parse_line(text, &line))
            tally_event(&reader.tally, systrace_emit(&reader, &line), text);
        else
            systrace_read_other(&reader, text);
    }
    systrace_reader_finish(&reader);
}

void systrace_add_task(struct import *import, void (*decode)(struct decoder *, const void *),
                       struct systrace_range range)
{
    struct systrace_range *argument = pool_alloc(sizeof *argument);
    *argument = range;
    import_add_task(import, (struct task){decode, argument, range.text.size});
}

void systrace_add_lines(struct import *import, struct systrace_range lines)
{
    if (is_function_graph(lines.text)) {
        systrace_add_task(import, graph_decode, lines);
        return;
    }
    for (struct bytes text = lines.text; text.size;) {
        struct bytes rest = bytes_after(text, TEXT_TASK_BYTES);
        take_line(&rest);
        lines.text = text_before(text, rest);
        systrace_add_task(import, systrace_decode, lines);
        text = rest;
    }
}
