/* Ninja's build log. Each line has, between tabs: start and end in milliseconds, the output's
 * modification time, its path, and a hash of the command. Jobs become slices on as many threads as
 * ran at once. Versions 5 to 7 differ only in how the time and the hash are made.
 *
 * Each build appends its jobs as they end, with a clock that starts again at zero. Here it starts
 * where the build before it ended. */
#include "base/time_units.h"
#include "model/first_fit.h"
#include "model/slices.h"
#include "model/threads.h"
#include "model/tracks.h"
#include "parser/format.h"
#include "parser/tally.h"
#include "parser/text.h"

#define HEADING BYTES("# ninja log v")

enum { FIRST_VERSION = 5, LAST_VERSION = 7, BUILD_PID = 1 };
enum { FILE_CLOCK_TICK_NS = 10 * NS_PER_MS };

#define NANOSECOND_TIMES_FROM INT64_C(100000000000000000)

struct build_job {
    int64_t start, end, modified;
    uint64_t command;
    string_id outputs;
};

struct time_range {
    int64_t least, most;
};

struct build {
    struct import *import;
    uint32_t lane;
    struct build_job job; /* The last one read, which the next line may give one more output. */
    struct buffer outputs;
    uint64_t number; /* Of the build that is being read, from 1. */
    int64_t origin, latest_end;
    struct time_range started; /* When it began, by the clock of the files. */
    struct map last_builds;    /* The number of the last to make each output. */
    /* By worker. A busy one is in the first row with the end of its job; an idle one is in the
     * second with that negated, so that the least is the one that was busy last. */
    struct first_fit busy, idle;
    VEC(int64_t) job_ends;
};

/* A job was most likely started by the end of the one just before it, so it follows that one. */
static size_t choose_worker(struct build *build, const struct build_job *job)
{
    for (size_t done; (done = first_fit_find(&build->busy, job->start)) != SIZE_MAX;) {
        first_fit_set(&build->busy, done, INT64_MAX);
        first_fit_set(&build->idle, done, -build->job_ends.items[done]);
    }
    size_t worker = first_fit_find_least(&build->idle);
    if (worker == SIZE_MAX)
        worker = build->job_ends.count;
    *VEC_AT(&build->job_ends, worker) = job->end;
    first_fit_set(&build->idle, worker, INT64_MAX);
    first_fit_set(&build->busy, worker, job->end);
    return worker;
}

static void apply_job(void *context, const struct event_record *record,
                      const struct event_store_view *store)
{
    struct build *build = context;
    struct import *import = build->import;
    const struct build_job *job = event_store_body(store, record->ref);
    process_set_name(import, process_get(import, BUILD_PID), intern_c(import->db, "Build"),
                     PROCESS_NAME_OTHER);
    uint32_t utid =
        thread_get_in_process(import, (int64_t)choose_worker(build, job) + 1, BUILD_PID);
    thread_set_name(import, utid, intern_c(import->db, "Worker"), THREAD_NAME_OTHER);
    slice_complete(import, job->start, job->end - job->start, thread_track(import, utid),
                   NULL_STRING, job->outputs);
}

static void emit_job(struct build *build)
{
    if (!build->outputs.count)
        return;
    struct event_store *store = build->import->store;
    const struct build_job job = {build->origin + build->job.start, build->origin + build->job.end,
                                  .outputs =
                                      intern(build->import->db, buffer_bytes(&build->outputs))};
    build->latest_end = MAX(build->latest_end, job.end);
    event_store_emit_body(store, build->lane, job.start, 0, &job, sizeof job);
    build->outputs.count = 0;
}

static bool take_time(struct bytes *line, int64_t *ns)
{
    int64_t ms = 0;
    return bytes_to_int(bytes_split(line, '\t'), 10, &ms) && ms >= 0 &&
           !__builtin_mul_overflow(ms, NS_PER_MS, ns);
}

/* An output's time, where it is in nanoseconds, lies within its job. */
static struct time_range possible_starts(const struct build_job *job)
{
    if (job->modified < NANOSECOND_TIMES_FROM)
        return (struct time_range){INT64_MAX, INT64_MIN};
    return (struct time_range){job->modified - job->end,
                               time_add(job->modified - job->start, FILE_CLOCK_TICK_NS)};
}

static struct time_range overlap_of(struct time_range a, struct time_range b)
{
    return (struct time_range){MAX(a.least, b.least), MIN(a.most, b.most)};
}

/* Ninja sometimes rewrites the log in no order. Then a job that ended earlier than the one above it
 * agrees on when the build started, and does not clearly come after all of it. */
static bool is_out_of_order(const struct build *build, const struct build_job *job)
{
    const struct time_range own = possible_starts(job), shared = overlap_of(build->started, own);
    if (shared.least > shared.most)
        return false;
    const int64_t length = MAX(build->latest_end - build->origin, build->job.end);
    return job->modified <= build->job.modified ||
           own.least < time_add(build->started.least, length - FILE_CLOCK_TICK_NS);
}

/* An output that was left untouched has an older time, and agrees with no other. */
static void narrow_start(struct build *build, const struct build_job *job, bool is_first)
{
    const struct time_range own = possible_starts(job), shared = overlap_of(build->started, own);
    build->started = is_first || shared.least > shared.most ? own : shared;
}

static bool read_line(struct build *build, struct bytes line)
{
    struct build_job job = {0};
    if (!take_time(&line, &job.start) || !take_time(&line, &job.end))
        return false;
    bytes_to_int(bytes_split(&line, '\t'), 10, &job.modified);
    struct bytes output = bytes_split(&line, '\t');
    if (!output.size || !text_to_unsigned(bytes_trim(line), 16, &job.command))
        return false;
    uint64_t *last_build = map_slot(&build->last_builds, text_hash(output));
    bool is_new_build =
        *last_build == build->number || (job.end < build->job.end && !is_out_of_order(build, &job));
    if (is_new_build || job.start != build->job.start || job.end != build->job.end ||
        job.command != build->job.command)
        emit_job(build);
    if (is_new_build) {
        build->number++;
        build->origin = build->latest_end;
    }
    narrow_start(build, &job, is_new_build);
    *last_build = build->number;
    if (build->outputs.count)
        buffer_append(&build->outputs, BYTES(" "));
    buffer_append(&build->outputs, output);
    build->job = job;
    return true;
}

static bool scan_log(struct import *import, struct bytes trace, struct error *error)
{
    struct bytes text = bytes_skip_bom(trace);
    int64_t version = 0;
    if (!bytes_to_int(bytes_trim(bytes_after(take_line(&text), HEADING.size)), 10, &version) ||
        version < FIRST_VERSION || version > LAST_VERSION)
        return fail(error, "it is a ninja log, but not of version %d to %d", FIRST_VERSION,
                    LAST_VERSION);
    struct build *build = pool_alloc(sizeof *build);
    build->import = import;
    build->number = 1;
    struct tally tally = {0};
    const uint32_t tally_lane = tally_begin(import, trace);
    build->lane = sorter_add_lane(import->sorter, (struct lane_spec){apply_job, build});
    while (text.size) {
        struct bytes line = take_line(&text);
        if (!skip_spaces(line).size || bytes_start_with(line, HEADING))
            continue;
        if (read_line(build, line)) {
            tally_event(&tally, NOT_SKIPPED, line);
        } else if (!text.size && !bytes_end_with(trace, BYTES("\n"))) {
            mark_truncated(import, import->stats, line.data);
        } else {
            import_count(import, STAT_ninja_parse_errors);
            import_count_corrupt(import, import->stats, line);
            tally_event(&tally, SKIPPED_UNREADABLE, line);
        }
    }
    tally_submit(&tally, import->store, tally_lane);
    emit_job(build);
    return true;
}

static bool is_ninja_log(struct bytes trace)
{
    return bytes_start_with(bytes_skip_bom(trace), HEADING);
}

const struct trace_format ninja_format = {"ninja_log", is_ninja_log, scan_log};
