#include "pipeline/convert.h"

#include "base/alloc.h"
#include "base/file.h"
#include "base/units.h"
#include "model/model.h"
#include "parser/trace_time.h"
#include "pipeline/decode_workers.h"
#include "pipeline/draft.h"
#include "pipeline/scans.h"
#include "storage/arg_sets.h"
#include "storage/open.h"
#include "storage/write_behind.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define DEFAULT_MEMORY (384 * MIB)
/* Below this, starting a worker costs more than it saves. */
#define BYTES_WORTH_A_WORKER (512 * KIB)
#define WORKER_MEMORY_LEAST (8 * MIB)
#define HELPER_MEMORY (8 * MIB)
#define CACHED_OUTPUT_BYTES (256 * MIB)
#define OUTPUT_BYTES_PER_EVENT 128 /* Seldom more. */

struct conversion {
    const struct convert_options *options;
    struct convert_result *result;
    size_t memory;
    uv_loop_t loop;
    struct draft draft;
    enum convert_stage stage;
    double stage_started;

    struct sources sources;
    struct database db;
    struct imports *imports;

    struct work work;
    struct decode_workers workers;
    struct helpers helpers;
    struct page_file pages;
    struct write_behind write_behind;
};

/* How --memory is divided. What stores and the input keep in memory is charged to the pool once it
 * is mapped. The last quarter is for the helpers and libsqlite3. */
static size_t pool_share(size_t memory)
{
    return memory / 4 * 3;
}

static size_t store_share(size_t memory)
{
    return memory / 2;
}

static size_t helper_share(size_t memory)
{
    return memory / 6;
}

static size_t input_share(size_t memory)
{
    return memory / 24;
}

size_t convert_default_memory(unsigned conversions)
{
    const size_t half = available_memory() / 2;
    return MIN(conversions * DEFAULT_MEMORY, half);
}

static void show_progress(void *context, double share)
{
    const struct conversion *conversion = context;
    if (conversion->options->progress)
        conversion->options->progress(conversion->options->progress_context, conversion->stage,
                                      share);
}

static void show_decoding(void *context)
{
    const struct work *work = &((const struct conversion *)context)->work;
    show_progress(context, (double)atomic_load(&work->counters->bytes_decoded) /
                               (double)MAX(work->total_bytes, 1));
}

static void show_merging(void *context, uint64_t done)
{
    show_progress(context,
                  (double)done /
                      (double)((const struct conversion *)context)->imports->sorter->event_count);
}

/* Books the time since the last call to the stage that ends, apart from that of jobs. */
static void enter_stage(struct conversion *conversion, enum convert_stage stage)
{
    static const enum convert_stage stages_of_jobs[JOB_KINDS] = {[JOB_LOOKAHEAD] = STAGE_LOOKAHEAD,
                                                                 [JOB_ORDER] = STAGE_ORDER,
                                                                 [JOB_ROWS] = STAGE_ROWS,
                                                                 [JOB_PAGES] = STAGE_PAGES};
    double now = cpu_seconds(), *spent = conversion->result->cpu_seconds;
    spent[conversion->stage] += now - conversion->stage_started;
    for (size_t kind = 0; kind < JOB_KINDS; kind++) {
        double seconds = (double)atomic_exchange(&conversion->helpers.cpu_ns[kind], 0) / 1e9;
        spent[conversion->stage] -= seconds;
        spent[stages_of_jobs[kind]] += seconds;
    }
    conversion->stage_started = now;
    conversion->stage = stage;
    show_progress(conversion, 0);
}

/* Each follower is serial in itself, so more cores hide it only for as long as the merge runs. */
static void book_longest_follower(struct conversion *conversion)
{
    double *spent = conversion->result->cpu_seconds;
    double beyond = MAX((double)conversion->helpers.longest_rows_ns / 1e9 - spent[STAGE_MERGE], 0);
    spent[STAGE_ROWS] -= beyond;
    spent[STAGE_MERGE] += beyond;
}

/* The cores that so much input is worth. */
static size_t cores_for(const struct conversion *conversion, size_t bytes)
{
    if (conversion->options->jobs)
        return conversion->options->jobs;
    const size_t worth = bytes / BYTES_WORTH_A_WORKER, cores = worth > 1 ? available_cores() : 1;
    return MAX(MIN(cores, worth), 1);
}

static void set_up_imports(struct conversion *conversion, size_t trace_bytes)
{
    struct work *work = &conversion->work;
    work->counters = allocated(pool_map(-1, sizeof *work->counters, true));
    size_t helpers = MIN(cores_for(conversion, trace_bytes) - 1,
                         MAX(helper_share(conversion->memory) / HELPER_MEMORY, 1));
    helpers_start(&conversion->helpers, (unsigned)helpers, HELPER_MEMORY, work->scratch);
    conversion->pages =
        (struct page_file){conversion->draft.fd, conversion->options->output,
                           conversion->options->sync, page_halvings_for(trace_bytes)};
    database_init(&conversion->db, &trace_schema, &conversion->pages, &conversion->helpers);
    conversion->imports =
        imports_new(&conversion->db, trace_bytes, store_share(conversion->memory));
    conversion->imports->omits_ftrace_rows = conversion->options->no_ftrace_raw;
    work->imports = conversion->imports;
}

/* 0 means that the coordinator works alone. */
static unsigned worker_count(const struct conversion *conversion)
{
    size_t count =
        MIN(cores_for(conversion, conversion->work.total_bytes), conversion->work.queue.count);
    count = MIN(count, MAX(store_share(conversion->memory) / WORKER_MEMORY_LEAST, 2));
    return count > 1 ? (unsigned)count : 0;
}

static void decode(struct conversion *conversion)
{
    struct work *work = &conversion->work;
    work_plan(work);
    unsigned count = worker_count(conversion);
    work->worker_memory = store_share(conversion->memory) / MAX(count, 1);
    struct decode_workers *workers = &conversion->workers;
    *workers = (struct decode_workers){conversion->imports, &conversion->helpers, show_decoding,
                                       conversion};
    decode_workers_run(workers, work, count);
    conversion->result->workers = workers->count;
    conversion->result->cpu_seconds[STAGE_DECODE] += workers->cpu_seconds;
    while (work_decode_next(work, conversion->imports->store, NULL))
        show_decoding(conversion);
    imports_end_decoding(conversion->imports);
}

static void merge(struct conversion *conversion)
{
    struct sorter *sorter = conversion->imports->sorter;
    if (sorter->event_count > CACHED_OUTPUT_BYTES / OUTPUT_BYTES_PER_EVENT)
        write_behind_start(&conversion->write_behind, &conversion->pages, CACHED_OUTPUT_BYTES);
    sorter_merge(sorter, &conversion->helpers, show_merging, conversion);
    write_behind_stop(&conversion->write_behind);
}

static bool finish(struct conversion *conversion)
{
    struct convert_result *result = conversion->result;
    imports_run_hook(conversion->imports, HOOK_MERGED);
    model_finish(conversion->imports);
    trace_time_finish(conversion->imports);
    sources_store(&conversion->sources, &conversion->db, conversion->imports->all.items[0]->stats);
    arg_sets_write_all(&conversion->db);
    stats_set(conversion->imports->all.items[0]->stats, STAT_tracemill_invalid_utf8_bytes,
              conversion->db.strings.replaced_bytes);
    imports_store_stats(conversion->imports);
    database_write_pages(&conversion->db);
    result->rows = database_row_count(&conversion->db);
    bool done = database_finish(&conversion->db, conversion->draft.path,
                                conversion->options->output, &result->error) &&
                draft_commit(&conversion->draft, conversion->options->sync, &result->error);
    if (done && conversion->options->inspect)
        conversion->options->inspect(conversion->options->inspect_context, &conversion->db);
    decode_workers_stop(&conversion->workers);
    struct stat status;
    result->output_bytes = fstat(conversion->draft.fd, &status) == 0 ? (uint64_t)status.st_size : 0;
    return done;
}

static enum convert_outcome run_stages(struct conversion *conversion)
{
    struct convert_result *result = conversion->result;
    struct sources *sources = &conversion->sources;
    const size_t input_memory = input_share(conversion->memory);
    sources->reader =
        (struct input_reader){&conversion->loop, input_memory, show_progress, conversion};
    const enum convert_outcome outcome =
        sources_gather(sources, conversion->options, &result->error);
    if (outcome != CONVERT_WRITTEN)
        return outcome;
    result->format = sources->traces.items[0]->format->name;
    VEC_FOR_EACH (trace, &sources->traces)
        result->trace_bytes += (*trace)->input.content.size;

    enter_stage(conversion, STAGE_TOKENIZE);
    set_up_imports(conversion, result->trace_bytes);
    /* What a file's compressed parts expand to is kept to the end. */
    const struct scan_host host = {&conversion->loop, &conversion->helpers,
                                   input_memory / sources->traces.count, .progress = show_progress,
                                   .context = conversion};
    if (!scan_sources(conversion->imports, sources, host, &result->error)) {
        for (size_t i = 0; i < EVENT_STORE_PARTS; i++)
            spool_files_close(&conversion->imports->store->parts[i].files);
        return CONVERT_FAILED;
    }
    enter_stage(conversion, STAGE_DECODE);
    decode(conversion);
    enter_stage(conversion, STAGE_MERGE);
    merge(conversion);
    enter_stage(conversion, STAGE_FINISH);
    return finish(conversion) ? CONVERT_WRITTEN : CONVERT_FAILED;
}

static bool holds_other_data(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || !status.st_size)
        return false;
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return true;
    const bool is_database = file_is_database(fd);
    close(fd);
    return !is_database;
}

/* The draft looks after the first. In `-o *.pftrace`, the output was meant as an input. */
static bool spares_other_inputs(const struct convert_options *options, struct error *error)
{
    for (size_t i = 0; i < options->more_count; i++)
        if (path_is_same(options->more[i], options->output))
            return fail(error, "cannot write %s: it is one of the inputs", options->output);
    return !options->more_count || !holds_other_data(options->output) ||
           fail(error, "cannot write %s: it is no database, and may be a trace; remove it first",
                options->output);
}

enum convert_outcome convert_trace(const struct convert_options *options,
                                   struct convert_result *result)
{
    *result = (struct convert_result){0};
    struct conversion *conversion = xcalloc(1, sizeof *conversion);
    conversion->options = options;
    conversion->result = result;
    conversion->memory = options->memory ? options->memory : convert_default_memory(1);
    conversion->stage_started = cpu_seconds();
    double started = monotonic_seconds();
    enum convert_outcome outcome = CONVERT_FAILED;
    if (spares_other_inputs(options, &result->error) &&
        draft_open(&conversion->draft, options->output, options->input, options->input_name,
                   &result->error)) {
        int status = uv_loop_init(&conversion->loop);
        if (status)
            fatal("cannot start an event loop: %s", uv_strerror(status));
        conversion->work.scratch = options->scratch ? options->scratch : conversion->draft.folder;
        pool_begin(pool_share(conversion->memory), conversion->work.scratch);
        outcome = run_stages(conversion);
        helpers_unmap_pool(&conversion->helpers);
        helpers_stop(&conversion->helpers);
        uv_loop_close(&conversion->loop);
        pool_end();
        draft_close(&conversion->draft);
        enter_stage(conversion, STAGE_FINISH);
        book_longest_follower(conversion);
    }
    result->seconds = monotonic_seconds() - started;
    free(conversion);
    return outcome;
}
