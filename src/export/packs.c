#include "export/packs.h"

#include "base/alloc.h"
#include "base/units.h"
#include "batch/progress.h"
#include "export/scan.h"
#include "export/threads.h"

/* What the threads share. */
struct round {
    struct export_run *run;
    struct packing packing;
    pthread_mutex_t lock; /* Of the lake, the traces' flags, and what follows. */
    struct progress progress;
    bool is_complete;
    atomic_bool has_failed, has_mended;
    struct error *error;
};

/* Only the packs that are being worked on have drafts. */
static void begin_pack(struct round *round, struct pack *pack)
{
    const struct export_tables *tables = &round->run->tables;
    pthread_mutex_lock(&round->lock);
    if (!pack->drafts) {
        pack->drafts = xcalloc(tables->count, sizeof *pack->drafts);
        for (size_t i = 0; i < tables->count; i++)
            draft_begin(&pack->drafts[i], &round->run->lake,
                        export_table_schema(&tables->items[i]));
    }
    pthread_mutex_unlock(&round->lock);
}

/* Another export may have forgotten the table since the plan, or given it more columns. */
static bool is_as_planned(struct catalog *ledger, const struct export_table *table)
{
    return catalog_run(ledger, "SELECT 1 FROM lake_table WHERE (id, name, columns) = (?, ?, ?)",
                       CELLS(cell_integer(table->id), cell_text(table->name),
                             cell_text(export_table_columns(table))));
}

/* False if the lake has changed since the plan, as when one of its pieces is there already. */
static bool enter_table(const struct round *round, const struct pack *pack, size_t place)
{
    const struct export_tables *tables = &round->run->tables;
    const struct export_table *table = &tables->items[place];
    struct catalog *ledger = round->run->lake.ledger;
    const struct draft *draft = &pack->drafts[place];
    if (table->id && table->fields.count && !is_as_planned(ledger, table))
        return false;
    int64_t file = draft->path ? draft_submit(draft, table->id, table->name,
                                              piece_folder(pack->traces[0], table))
                               : 0;
    for (size_t i = 0; i < pack->count; i++) {
        const struct export_trace *trace = pack->traces[i];
        if (!packing_has(&round->packing, trace, place))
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

static void count_pack(struct round *round, const struct pack *pack)
{
    struct export_summary *summary = round->run->summary;
    for (size_t i = 0; i < round->run->tables.count; i++) {
        summary->files += pack->drafts[i].path != NULL;
        summary->rows += pack->drafts[i].writer.rows;
        summary->bytes += pack->drafts[i].writer.bytes;
    }
    for (size_t i = 0; round->packing.content == PACKS_OF_DATABASES && i < pack->count; i++) {
        pack->traces[i]->is_exported = pack->traces[i]->is_in_lake = true;
        progress_trace(&round->progress, STATUS_OK, pack->traces[i]->source, "");
    }
}

/* It sets `is_spoilt` if the pack is to be given up. */
static bool commit_pack(struct round *round, struct pack *pack, struct error *error)
{
    struct export_run *run = round->run;
    for (size_t i = 0; i < run->tables.count; i++)
        if (pack->drafts[i].path && !draft_finish(&pack->drafts[i], error))
            return false;
    if (!lake_begin(&run->lake, error))
        return false;
    for (size_t i = 0; i < run->tables.count && !pack->is_spoilt; i++)
        pack->is_spoilt = !enter_table(round, pack, i);
    if (pack->is_spoilt)
        lake_roll_back(&run->lake);
    else if (lake_commit(&run->lake, error))
        count_pack(round, pack);
    else
        return false;
    return true;
}

static void end_pack(struct round *round, struct pack *pack)
{
    pthread_mutex_lock(&round->lock);
    if (!pack->is_spoilt && !round->has_failed)
        round->has_failed = !commit_pack(round, pack, round->error);
    round->is_complete &= !pack->is_spoilt;
    pthread_mutex_unlock(&round->lock);
    for (size_t i = 0; i < round->run->tables.count; i++) {
        if (pack->is_spoilt)
            draft_discard(&pack->drafts[i]);
        draft_free(&pack->drafts[i]);
    }
    free(pack->drafts);
}

/* A task, as one thread does it. */
struct work {
    struct round *round;
    const struct task *task;
    struct pack *pack;
    struct parquet_rows *rows; /* For each table. */
    size_t memory;             /* That those hold. */
    bool has_mended;
    struct scan scan;
};

static void release_rows(struct work *work)
{
    for (size_t i = 0; i < work->round->run->tables.count; i++) {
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
    const struct export_run *run = work->round->run;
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
    const struct round *round = work->round;
    const struct export_run *run = round->run;
    const struct export_trace *trace = work->pack->traces[at];
    struct sql_options options = run->options->sql;
    options.memory = run->budget.slot_memory / 3;
    options.scratch = run->lake.drafts;
    struct sql_session *session = NULL;
    bool is_done = round->packing.content == PACKS_OF_CATALOG ||
                   (session = scan_open(trace->database, &options, error));
    for (size_t i = 0; i < run->tables.count && is_done; i++)
        if (packing_has(&round->packing, trace, i) &&
            packing_task_has(&round->packing, work->task, i))
            is_done = export_piece(work, at, i, session, error);
    sql_close(session);
    return is_done;
}

static void end_trace(struct work *work, struct export_trace *trace, const char *failure)
{
    struct round *round = work->round;
    pthread_mutex_lock(&round->lock);
    round->progress.done_bytes += trace->bytes / (int64_t)work->task->siblings;
    if (failure && !trace->is_left_out)
        progress_trace(&round->progress, STATUS_FAILED, trace->source, failure);
    if (failure)
        trace->is_left_out = trace->has_failed = true;
    if (round->packing.content == PACKS_OF_DATABASES)
        progress_tick(&round->progress);
    pthread_mutex_unlock(&round->lock);
}

/* It goes on in a spoilt pack, to find all the traces that fail before that is tried again. */
static void run_task(void *context, size_t index)
{
    struct round *round = context;
    struct work *work = pool_alloc(sizeof *work);
    work->round = round;
    work->task = &round->packing.tasks.items[index];
    work->pack = &round->packing.packs.items[work->task->pack];
    work->rows = pool_alloc(round->run->tables.count * sizeof *work->rows);
    begin_pack(round, work->pack);
    for (size_t at = work->task->first; at < work->task->end && !round->has_failed; at++) {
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
        round->has_mended = true;
    if (--work->pack->tasks_left == 0)
        end_pack(round, work->pack);
}

bool packs_export(struct export_run *run, enum packs_content content, bool *is_complete,
                  struct error *error)
{
    /* There is one connection to the catalog. */
    const unsigned threads = content == PACKS_OF_CATALOG ? 1 : run->budget.slots;
    struct round round = {run, packing_plan(run, content, threads), PTHREAD_MUTEX_INITIALIZER,
                          .is_complete = true, .error = error};
    int64_t bytes = 0;
    VEC_FOR_EACH (trace, &round.packing.traces)
        bytes += (*trace)->bytes;
    round.progress = progress_begin(bytes);
    threads_run(run, threads, round.packing.tasks.count, run_task, &round);
    progress_end(&round.progress);
    if (round.has_mended)
        print_error("warning: some text is not UTF-8, and has U+FFFD in place of those bytes");
    *is_complete = round.is_complete;
    return !round.has_failed;
}
