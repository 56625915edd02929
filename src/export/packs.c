#include "export/packs.h"

#include "base/alloc.h"
#include "base/units.h"
#include "batch/progress.h"
#include "export/scan.h"
#include "export/threads.h"

/* In rows of a database. A pack's large tables then come to tens of megabytes each. */
enum { PACK_ROWS = 24000000, PACK_TRACES = 4000 };

/* Opening a database takes as long as exporting so many rows. */
enum { OPENING_ROWS = 50000 };
enum { TASKS_PER_JOB = 4, TASK_ROWS_MIN = 500000 };

struct pack {
    struct export_trace **traces;
    size_t count;
    atomic_size_t tasks_left;
    atomic_bool is_spoilt;
    struct draft *drafts; /* For each table. */
    bool *has_rows;       /* For each trace, for each table. */
};

/* Which tables a task takes, besides the place of a large one. */
#define ALL_TABLES SIZE_MAX
#define SMALL_TABLES (SIZE_MAX - 1)

struct task {
    size_t pack, first, end;
    size_t tables;
    size_t siblings; /* How many tasks share its traces. */
};

struct packing {
    struct export_run *run;
    enum packs_content content;
    VEC(struct export_trace *) traces;
    VEC(struct pack) packs;
    VEC(struct task) tasks;

    pthread_mutex_t lock; /* Of the lake, the traces' flags, and what follows. */
    struct progress progress;
    bool is_complete;
    atomic_bool has_failed, has_mended;
    struct error *error;
};

static bool is_due(const struct packing *packing, const struct export_trace *trace, size_t table)
{
    bool is_of_database = packing->run->tables.items[table].origin == FROM_DATABASE;
    return trace->is_due[table] && is_of_database == (packing->content == PACKS_OF_DATABASES);
}

static bool task_has_table(const struct packing *packing, const struct task *task, size_t table)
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
            has_work |= is_due(packing, trace, table);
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
        if (tables->items[i].is_large && is_due(packing, packing->packs.items[pack].traces[at], i))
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

/* Only the packs that are being worked on have drafts. */
static void begin_pack(struct packing *packing, struct pack *pack)
{
    const struct export_tables *tables = &packing->run->tables;
    pthread_mutex_lock(&packing->lock);
    if (!pack->drafts) {
        pack->drafts = xcalloc(tables->count, sizeof *pack->drafts);
        for (size_t i = 0; i < tables->count; i++)
            draft_begin(&pack->drafts[i], &packing->run->lake,
                        export_table_schema(&tables->items[i]));
    }
    pthread_mutex_unlock(&packing->lock);
}

/* False if one of its pieces is there already. */
static bool enter_table(const struct packing *packing, const struct pack *pack, size_t place)
{
    const struct export_tables *tables = &packing->run->tables;
    const struct export_table *table = &tables->items[place];
    struct catalog *ledger = packing->run->lake.ledger;
    const struct draft *draft = &pack->drafts[place];
    int64_t file = draft->path ? draft_submit(draft, table->id, table->name,
                                              piece_folder(pack->traces[0], table))
                               : 0;
    for (size_t i = 0; i < pack->count; i++) {
        const struct export_trace *trace = pack->traces[i];
        if (!is_due(packing, trace, place))
            continue;
        catalog_run(
            ledger,
            "INSERT INTO lake_piece VALUES (?1, ?2, ?3, ?4) "
            "ON CONFLICT DO UPDATE SET stamp = ?3, file = ?4 WHERE stamp IS NULL",
            CELLS(cell_integer(trace->id), cell_integer(table->id),
                  cell_integer(piece_stamp(trace, table)),
                  pack->has_rows[i * tables->count + place] ? cell_integer(file) : CELL_NULL));
        if (!sqlite3_changes(ledger->db))
            return false;
    }
    return true;
}

static void count_pack(struct packing *packing, const struct pack *pack)
{
    struct export_summary *summary = packing->run->summary;
    for (size_t i = 0; i < packing->run->tables.count; i++) {
        summary->files += pack->drafts[i].path != NULL;
        summary->rows += pack->drafts[i].writer.rows;
        summary->bytes += pack->drafts[i].writer.bytes;
    }
    for (size_t i = 0; packing->content == PACKS_OF_DATABASES && i < pack->count; i++) {
        pack->traces[i]->is_exported = pack->traces[i]->is_in_lake = true;
        progress_trace(&packing->progress, STATUS_OK, pack->traces[i]->source, "");
    }
}

/* It sets `is_spoilt` if the pack is to be given up. */
static bool commit_pack(struct packing *packing, struct pack *pack, struct error *error)
{
    struct export_run *run = packing->run;
    for (size_t i = 0; i < run->tables.count; i++)
        if (pack->drafts[i].path && !draft_finish(&pack->drafts[i], error))
            return false;
    if (!lake_begin(&run->lake, error))
        return false;
    for (size_t i = 0; i < run->tables.count && !pack->is_spoilt; i++)
        pack->is_spoilt = !enter_table(packing, pack, i);
    if (pack->is_spoilt)
        lake_roll_back(&run->lake);
    else if (lake_commit(&run->lake, error))
        count_pack(packing, pack);
    else
        return false;
    return true;
}

static void end_pack(struct packing *packing, struct pack *pack)
{
    pthread_mutex_lock(&packing->lock);
    if (!pack->is_spoilt && !packing->has_failed)
        packing->has_failed = !commit_pack(packing, pack, packing->error);
    packing->is_complete &= !pack->is_spoilt;
    pthread_mutex_unlock(&packing->lock);
    for (size_t i = 0; i < packing->run->tables.count; i++) {
        if (pack->is_spoilt)
            draft_discard(&pack->drafts[i]);
        draft_free(&pack->drafts[i]);
    }
    free(pack->drafts);
}

/* A task, as one thread does it. */
struct work {
    struct packing *packing;
    const struct task *task;
    struct pack *pack;
    struct parquet_rows *rows; /* For each table. */
    size_t memory;             /* That those hold. */
    bool has_mended;
    struct scan scan;
};

static void release_rows(struct work *work)
{
    for (size_t i = 0; i < work->packing->run->tables.count; i++) {
        if (!work->pack->is_spoilt)
            draft_add(&work->pack->drafts[i], &work->rows[i], &work->scan.group);
        work->has_mended |= work->rows[i].mended != 0;
        parquet_rows_free(&work->rows[i]);
    }
    work->memory = 0;
}

/* `session` is NULL for the catalog's tables. */
static bool export_piece(struct work *work, size_t at, size_t place, struct sql_session *session,
                         struct error *error)
{
    const struct export_run *run = work->packing->run;
    const struct export_trace *trace = work->pack->traces[at];
    struct scan *scan = &work->scan;
    scan->table = &run->tables.items[place];
    scan->trace_id = trace->id;
    scan->draft = &work->pack->drafts[place];
    scan->rows = &work->rows[place];
    scan->added = 0;
    if (!scan->rows->columns)
        *scan->rows = parquet_rows_new(export_table_schema(scan->table));
    size_t memory = parquet_rows_memory(scan->rows);
    sqlite3_stmt *rows = session ? NULL : source_rows(&run->source, trace, scan->table->origin);
    bool is_done =
        session ? scan_table(scan, session, error) : !rows || scan_statement(scan, rows, error);
    sqlite3_reset(rows);
    if (!is_done)
        return fail(error, "table %s: %s", scan->table->name, error->message);
    work->pack->has_rows[at * run->tables.count + place] = scan->added;
    work->memory += parquet_rows_memory(scan->rows) - memory;
    if (work->memory > run->budget.slot_memory / 3)
        release_rows(work);
    return true;
}

static bool export_trace(struct work *work, size_t at, struct error *error)
{
    const struct packing *packing = work->packing;
    const struct export_run *run = packing->run;
    const struct export_trace *trace = work->pack->traces[at];
    struct sql_options options = run->options->sql;
    options.memory = run->budget.slot_memory / 3;
    options.scratch = run->lake.drafts;
    struct sql_session *session = NULL;
    bool is_done = packing->content == PACKS_OF_CATALOG ||
                   (session = scan_open(trace->database, &options, error));
    for (size_t i = 0; i < run->tables.count && is_done; i++)
        if (is_due(packing, trace, i) && task_has_table(packing, work->task, i))
            is_done = export_piece(work, at, i, session, error);
    sql_close(session);
    return is_done;
}

static void end_trace(struct work *work, struct export_trace *trace, const char *failure)
{
    struct packing *packing = work->packing;
    pthread_mutex_lock(&packing->lock);
    packing->progress.done_bytes += trace->bytes / (int64_t)work->task->siblings;
    if (failure && !trace->is_left_out)
        progress_trace(&packing->progress, STATUS_FAILED, trace->source, failure);
    if (failure)
        trace->is_left_out = trace->has_failed = true;
    if (packing->content == PACKS_OF_DATABASES)
        progress_tick(&packing->progress);
    pthread_mutex_unlock(&packing->lock);
}

/* It goes on in a spoilt pack, to find all the traces that fail before that is tried again. */
static void run_task(void *context, size_t index)
{
    struct packing *packing = context;
    struct work *work = pool_alloc(sizeof *work);
    work->packing = packing;
    work->task = &packing->tasks.items[index];
    work->pack = &packing->packs.items[work->task->pack];
    work->rows = pool_alloc(packing->run->tables.count * sizeof *work->rows);
    begin_pack(packing, work->pack);
    for (size_t at = work->task->first; at < work->task->end && !packing->has_failed; at++) {
        struct error error;
        bool is_done = export_trace(work, at, &error);
        if (!is_done) {
            work->pack->is_spoilt = true;
            release_rows(work);
        }
        end_trace(work, work->pack->traces[at], is_done ? NULL : error.message);
    }
    release_rows(work);
    parquet_group_free(&work->scan.group);
    if (work->has_mended)
        packing->has_mended = true;
    if (--work->pack->tasks_left == 0)
        end_pack(packing, work->pack);
}

bool packs_export(struct export_run *run, enum packs_content content, bool *is_complete,
                  struct error *error)
{
    struct packing packing = {run, content, .lock = PTHREAD_MUTEX_INITIALIZER, .is_complete = true,
                              .error = error};
    struct budget budget = run->budget;
    if (content == PACKS_OF_CATALOG)
        budget.slots = 1; /* There is one connection to it. */
    choose_traces(&packing);
    make_packs(&packing);
    make_tasks(&packing, budget.slots);
    int64_t bytes = 0;
    VEC_FOR_EACH (trace, &packing.traces)
        bytes += (*trace)->bytes;
    packing.progress = progress_begin(bytes);
    threads_run(budget, run->lake.drafts, packing.tasks.count, run_task, &packing);
    progress_end(&packing.progress);
    if (packing.has_mended)
        print_error("warning: some text is not UTF-8, and has U+FFFD in place of those bytes");
    *is_complete = packing.is_complete;
    return !packing.has_failed;
}
