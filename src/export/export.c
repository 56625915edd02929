#include "export/export.h"

#include "base/units.h"
#include "export/packs.h"
#include "export/plan.h"

/* Ends because each round that gives up a pack has left out a trace, or found the lake changed
 * by another export. */
static bool export_packs(struct export_run *run, enum packs_content content, struct error *error)
{
    bool is_complete = false;
    while (packs_export(run, content, &is_complete, error)) {
        if (is_complete)
            return true;
        if (!plan_export(run, error))
            break;
    }
    return false;
}

static void warn_of_label(const struct export_trace *trace)
{
    struct error warning;
    fail(&warning,
         "warning: the label of %s is too long or not UTF-8, so its folder is %s; "
         "table trace has the label",
         trace->source, trace->folder);
    print_error(warning.message);
}

static void sum_up(const struct export_run *run)
{
    struct export_summary *summary = run->summary;
    int64_t pruned = 0, selected = 0;
    const char *told = "";
    VEC_FOR_EACH (trace, &run->source.traces) {
        bool is_ours = trace->is_selected && input_share_has(run->options->share, trace->source);
        selected += trace->is_selected;
        if (trace->has_failed)
            summary->failed++;
        else if (trace->is_exported)
            summary->exported++;
        else if (trace->is_relabelled)
            summary->relabelled++;
        else if (is_ours && trace->is_in_lake)
            summary->up_to_date++;
        else if (is_ours && trace->is_pruned)
            pruned++;
        if ((trace->is_exported || trace->is_relabelled) && !trace->has_exact_folder &&
            strcmp(trace->folder, told) != 0) {
            warn_of_label(trace);
            told = trace->folder;
        }
    }
    if (pruned)
        fprintf(stderr,
                "tracemill: %s traces were pruned, so only their catalog's rows are there\n",
                format_count(pruned).text);
    if (!selected && !run->source.unfinished && run->options->where)
        fputs("tracemill: --where picks no trace\n", stderr);
}

/* The catalog's tables come last, so a new trace is in `trace` only once it is whole. */
static bool fill_lake(struct export_run *run, struct error *error)
{
    if (!source_list(&run->source, run->options->where, &run->lake, error) ||
        !plan_export(run, error) || !export_packs(run, PACKS_OF_DATABASES, error))
        return false;
    VEC_FOR_EACH (trace, &run->source.traces)
        trace->is_left_out &= !trace->is_in_lake;
    if (!export_packs(run, PACKS_OF_CATALOG, error) || !plan_check_evenness(run, error))
        return false;
    sum_up(run);
    return true;
}

bool export_run(const struct export_options *options, struct export_summary *summary,
                struct error *error)
{
    *summary = (struct export_summary){0};
    struct export_run run = {options, summary, budget_plan(options->jobs, options->memory)};
    pool_begin(SIZE_MAX / 2, NULL);
    bool is_done =
        export_tables_list(&run.tables, options, error) && source_open(&run.source, options, error);
    if (is_done) {
        is_done =
            lake_open(&run.lake, options->lake, options->sync, error) && fill_lake(&run, error);
        lake_close(&run.lake);
    }
    summary->unfinished = run.source.unfinished;
    source_close(&run.source);
    pool_end();
    return is_done;
}
