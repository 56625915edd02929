#include "export/packing.h"

/* In rows of a database. A pack's large tables then come to tens of megabytes each. */
enum { PACK_ROWS = 24000000, PACK_TRACES = 4000 };

/* Opening a database takes as long as exporting so many rows. */
enum { OPENING_ROWS = 50000 };
enum { TASKS_PER_JOB = 4, TASK_ROWS_MIN = 500000 };

/* Which tables a task takes, besides the place of a large one. */
#define ALL_TABLES SIZE_MAX
#define SMALL_TABLES (SIZE_MAX - 1)

bool packing_has(const struct packing *packing, const struct export_trace *trace, size_t table)
{
    bool is_of_database = packing->run->tables.items[table].origin == FROM_DATABASE;
    return trace->is_due[table] && is_of_database == (packing->content == PACKS_OF_DATABASES);
}

bool packing_task_has(const struct packing *packing, const struct task *task, size_t table)
{
    return task->tables == ALL_TABLES || task->tables == table ||
           (task->tables == SMALL_TABLES && !packing->run->tables.items[table].is_large);
}

static int compare_traces(const void *first, const void *second)
{
    const struct export_trace *const *a = first, *const *b = second;
    int order = strcmp((*a)->folder, (*b)->folder);
    return order ? order : COMPARE((*a)->id, (*b)->id);
}

static void choose_traces(struct packing *packing)
{
    VEC_FOR_EACH (trace, &packing->run->source.traces) {
        bool has_work = false;
        for (size_t table = 0; table < packing->run->tables.count; table++)
            has_work |= packing_has(packing, trace, table);
        if (has_work && !trace->is_left_out)
            VEC_PUSH(&packing->traces, trace);
    }
    if (packing->content == PACKS_OF_DATABASES)
        VEC_SORT(&packing->traces, compare_traces);
}

static void make_packs(struct packing *packing)
{
    const struct export_tables *tables = &packing->run->tables;
    struct export_trace **traces = packing->traces.items;
    for (size_t first = 0, end = 0; first < packing->traces.count; first = end) {
        for (int64_t rows = 0; end < MIN(packing->traces.count, first + PACK_TRACES); end++) {
            if (packing->content == PACKS_OF_DATABASES &&
                (rows >= PACK_ROWS || strcmp(traces[end]->folder, traces[first]->folder) != 0))
                break;
            rows += traces[end]->rows;
        }
        VEC_PUSH(&packing->packs,
                 (struct pack){traces + first, end - first,
                               .has_rows = pool_alloc((end - first) * tables->count)});
    }
}

static void add_task(struct packing *packing, struct task task)
{
    VEC_PUSH(&packing->tasks, task);
    packing->packs.items[task.pack].tasks_left++;
}

static void split_trace(struct packing *packing, size_t pack, size_t at)
{
    const struct export_tables *tables = &packing->run->tables;
    size_t first_task = packing->tasks.count;
    add_task(packing, (struct task){pack, at, at + 1, SMALL_TABLES});
    for (size_t i = 0; i < tables->count; i++)
        if (tables->items[i].is_large &&
            packing_has(packing, packing->packs.items[pack].traces[at], i))
            add_task(packing, (struct task){pack, at, at + 1, i});
    for (size_t i = first_task; i < packing->tasks.count; i++)
        packing->tasks.items[i].siblings = packing->tasks.count - first_task;
}

static void make_tasks(struct packing *packing, unsigned jobs)
{
    int64_t total = 0;
    VEC_FOR_EACH (trace, &packing->traces)
        total += (*trace)->rows + OPENING_ROWS;
    int64_t limit = jobs > 1 ? MAX(total / jobs / TASKS_PER_JOB, TASK_ROWS_MIN) : INT64_MAX;
    for (size_t pack = 0; pack < packing->packs.count; pack++) {
        struct export_trace **traces = packing->packs.items[pack].traces;
        size_t count = packing->packs.items[pack].count;
        for (size_t first = 0, end = 0; first < count; first = end) {
            for (int64_t rows = 0; end < count && rows < limit && traces[end]->rows < limit; end++)
                rows += traces[end]->rows + OPENING_ROWS;
            if (end == first)
                split_trace(packing, pack, end++);
            else
                add_task(packing, (struct task){pack, first, end, ALL_TABLES, 1});
        }
    }
}

struct packing packing_plan(struct export_run *run, enum packs_content content, unsigned jobs)
{
    struct packing packing = {run, content};
    choose_traces(&packing);
    make_packs(&packing);
    make_tasks(&packing, jobs);
    return packing;
}
