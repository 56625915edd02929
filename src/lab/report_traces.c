/* The report's list of traces, which gives each run its source and database, and the archive's
 * health. The compared labels have the first claim on the room, and then the latest. */
#include "lab/report_parts.h"

#include "lab/phrases.h"
#include "query/json.h"
#include "query/rows.h"

enum { ROW_SIZE = 32 }; /* Of all but the texts. */

struct listed_trace {
    const char *source, *database, *status, *remark;
    const struct story *story; /* Both are NULL unless it is a run. */
    const struct story_run *run;
    size_t rank; /* Higher ones are listed first. */
    bool is_listed;
};

typedef VEC(struct listed_trace) trace_list;

static struct listed_trace read_trace(const struct page *page, sqlite3_stmt *row,
                                      const struct map *runs_by_id)
{
    enum { ID, SOURCE, PATH, STATUS, ERROR, SIDE_KIND };
    const struct listed_trace *known =
        map_find_object(runs_by_id, (uint64_t)sqlite3_column_int64(row, ID));
    struct listed_trace trace = {column_copy(row, SOURCE),    column_copy(row, PATH),
                                 column_copy(row, STATUS),    column_copy(row, ERROR),
                                 known ? known->story : NULL, known ? known->run : NULL};
    const char *left_out = known ? known->run->left_out : "it has no label";
    if (column_text(row, SIDE_KIND)) {
        trace.status = "skipped";
        trace.remark = pool_printf("not a run, but a %s", column_text(row, SIDE_KIND));
    } else if (left_out && strcmp(trace.status, "ok") == 0) {
        trace.status = "left out";
        trace.remark = left_out;
    }
    if (known)
        trace.rank = page_compares(page, known->run->label) ? SIZE_MAX : known->run->label + 1;
    return trace;
}

static trace_list read_traces(const struct page *page)
{
    const struct runs *runs = page->report->runs;
    struct map runs_by_id = {0};
    VEC_FOR_EACH (story, &runs->stories)
        VEC_FOR_EACH (run, &story->runs)
            *(struct listed_trace *)map_object(&runs_by_id, (uint64_t)run->trace_id,
                                               sizeof(struct listed_trace)) =
                (struct listed_trace){.story = story, .run = run};
    trace_list traces = {0};
    sqlite3_stmt *row = catalog_prepare_where(
        runs->catalog,
        "id, source, path, iif(had_failures AND status = 'ok', 'had failures', status), error,"
        "  (SELECT kind FROM side_file WHERE side_file.id = trace.id)",
        runs->filter->where);
    while (catalog_step(runs->catalog, row))
        VEC_PUSH(&traces, read_trace(page, row, &runs_by_id));
    sqlite3_finalize(row);
    return traces;
}

/* How much of a source the one before it has too. It is counted in ASCII, which is the same length
 * to the page's script. */
static size_t shared_size(const char *source, const char *before)
{
    size_t size = 0;
    while (source[size] && source[size] == before[size] && (unsigned char)source[size] < 0x80)
        size++;
    return size;
}

static int compare_ranks(const void *a, const void *b)
{
    const struct listed_trace *first = *(struct listed_trace *const *)a;
    const struct listed_trace *second = *(struct listed_trace *const *)b;
    return first->rank != second->rank ? COMPARE(second->rank, first->rank)
                                       : COMPARE(first, second);
}

static void choose_traces(struct page *page, trace_list *traces, size_t room)
{
    VEC(struct listed_trace *) ranked = {0};
    VEC_FOR_EACH (trace, traces)
        VEC_PUSH(&ranked, trace);
    VEC_SORT(&ranked, compare_ranks);
    size_t labels = page->report->runs->labels.count, used = 0;
    page->is_label_listed = memset(pool_alloc(labels + 1), true, labels);
    const char *before = "";
    VEC_FOR_EACH (entry, &ranked) {
        struct listed_trace *trace = *entry;
        used += ROW_SIZE + strlen(trace->source) - shared_size(trace->source, before) +
                bytes_of(trace->database).size + bytes_of(trace->remark).size;
        before = trace->source;
        trace->is_listed = used <= room;
        if (!trace->is_listed && trace->run)
            page->is_label_listed[trace->run->label] = false;
    }
}

void page_write_traces(struct page *page, size_t room)
{
    trace_list traces = read_traces(page);
    choose_traces(page, &traces, room);
    yajl_gen json = page->json;
    int64_t unlisted = 0;
    const char *before = "";
    json_array_field(json, "traces");
    VEC_FOR_EACH (trace, &traces) {
        unlisted += !trace->is_listed;
        if (!trace->is_listed)
            continue;
        size_t shared = shared_size(trace->source, before);
        const struct story_run *run = trace->run;
        const struct cell row[] = {
            cell_integer((int64_t)shared),
            cell_text(trace->source + shared),
            cell_text(trace->database),
            cell_integer(run ? trace->story - page->report->runs->stories.items : -1),
            cell_integer(run ? (int64_t)run->label : -1),
            cell_integer(run && !run->left_out),
            cell_text(trace->status),
            cell_text(trace->remark)};
        yajl_gen_array_open(json);
        for (size_t i = 0; i < COUNT_OF(row) - !trace->remark; i++)
            json_cell(json, row[i]);
        yajl_gen_array_close(json);
        before = trace->source;
    }
    yajl_gen_array_close(json);
    json_field(json, "unlisted_traces", cell_integer(unlisted));
}
