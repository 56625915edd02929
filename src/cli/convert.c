#include "pipeline/convert.h"
#include "amend/indexes.h"
#include "base/file.h"
#include "base/units.h"
#include "cli/module_options.h"
#include "query/summary.h"
#include "storage/open.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* clang-format off */
static const char help[] =
    "usage: tracemill convert TRACE... -o OUT.db [OPTION]...\n"
    "\n"
    "Converts a trace, profile or log. TRACE is told by its content, and may be compressed;\n"
    "- is standard input. Several, or those in a zip or tar, are merged onto one timeline by\n"
    "their clocks. OUT.db is replaced only once the new one is whole.\n"
    "\n"
    "  -o, --output FILE        the database to write\n"
    "  -j, --jobs N             cores to use (default: all)\n"
    "      --memory SIZE        memory to use before spilling to scratch files (default: 384M,\n"
    "                           or half of a container's limit)\n"
    "      --scratch DIR        where to spill (default: the folder of OUT.db)\n"
    "      --no-ftrace-raw      leave out the rows of ftrace_event, to save time and space\n"
    "      --log-year YEAR      the year in which a log begins, if its entries do not say\n"
    "      --log-zone +HH:MM    its offset from UTC, likewise\n"
    MODULE_OPTIONS_HELP
    "      --index              then add indexes for stock SQLite, as 'tracemill index' does\n"
    "      --strict             exit with 1 if any error or data-loss counter is set\n"
    "      --no-sync            do not wait for the disk\n"
    "  -q, --quiet              no progress and no summary\n"
    "      --timings            print the CPU time of each stage\n"
    "\n"
    "Exit status: 0 if a database was written, 1 if not, 2 for bad usage.\n"
    "\n"
    "Examples:\n"
    "  tracemill convert trace.pftrace -o trace.db\n"
    "  tracemill convert system.pftrace perf.data logcat.txt -o all.db\n"
    "  adb exec-out cat /data/misc/perfetto-traces/t | tracemill convert - -o t.db --strict\n";
/* clang-format on */

#define REDRAW_SECONDS 0.1
#define CLEAR_LINE "\r\033[K"

struct request {
    struct convert_options options;
    char **inputs;
    size_t input_count;
    struct module_request modules;
    bool indexes, strict, quiet, timings;
};

static const struct {
    const char *name, *activity;
    bool is_spread; /* Over workers or threads. */
} stages[STAGE_COUNT] = {
    [STAGE_INPUT] = {"input", "reading", false},
    [STAGE_LOOKAHEAD] = {"survey", "scanning", true},
    [STAGE_TOKENIZE] = {"tokenize", "scanning", false},
    [STAGE_DECODE] = {"decode", "decoding", true},
    [STAGE_ORDER] = {"order", "merging", true},
    [STAGE_MERGE] = {"merge", "merging", false},
    [STAGE_ROWS] = {"rows", "merging", true},
    [STAGE_PAGES] = {"pages", "writing", true},
    [STAGE_FINISH] = {"finish", "finishing", false},
};

/* The order of the inputs means nothing, and only the first is passed on as an open file. */
static void move_standard_input_first(const struct command *command, struct request *request)
{
    for (size_t i = 1; i < request->input_count; i++) {
        char *input = request->inputs[i];
        if (strcmp(input, "-") != 0)
            continue;
        if (strcmp(request->inputs[0], "-") == 0)
            usage_error(command, "standard input can be read only once");
        request->inputs[i] = request->inputs[0];
        request->inputs[0] = input;
    }
}

static void read_zone(const struct command *command, struct log_dates *dates)
{
    struct bytes text = bytes_of(optarg);
    dates->has_zone = stamp_take_zone(&text, &dates->zone_minutes);
    if (!dates->has_zone || text.size)
        usage_error(command, "--log-zone takes an offset from UTC, such as +02:00 or -0700");
}

static struct request read_request(const struct command *command, int argc, char **argv)
{
    enum {
        MEMORY = 256,
        SCRATCH,
        NO_FTRACE_RAW,
        INDEX,
        STRICT,
        NO_SYNC,
        TIMINGS,
        LOG_YEAR,
        LOG_ZONE
    };
    static const struct option long_options[] = {
        {"output", required_argument, NULL, 'o'},
        {"jobs", required_argument, NULL, 'j'},
        {"memory", required_argument, NULL, MEMORY},
        {"scratch", required_argument, NULL, SCRATCH},
        {"no-ftrace-raw", no_argument, NULL, NO_FTRACE_RAW},
        {"log-year", required_argument, NULL, LOG_YEAR},
        {"log-zone", required_argument, NULL, LOG_ZONE},
        {"index", no_argument, NULL, INDEX},
        {"strict", no_argument, NULL, STRICT},
        {"no-sync", no_argument, NULL, NO_SYNC},
        {"quiet", no_argument, NULL, 'q'},
        {"timings", no_argument, NULL, TIMINGS},
        MODULE_OPTIONS,
        {0},
    };
    struct request request = {.options.sync = true};
    for (int option; (option = next_option(command, argc, argv, "o:j:q", long_options)) != -1;) {
        switch (option) {
        case 'o':
            request.options.output = optarg;
            break;
        case 'j':
            request.options.jobs = option_jobs(command);
            break;
        case 'q':
            request.quiet = true;
            break;
        case MEMORY:
            request.options.memory = option_size(command, "--memory");
            break;
        case SCRATCH:
            request.options.scratch = optarg;
            break;
        case NO_FTRACE_RAW:
            request.options.no_ftrace_raw = true;
            break;
        case LOG_YEAR:
            request.options.log_dates.first_year =
                (int)option_integer(command, "--log-year", 1970, STAMP_YEAR_MOST);
            break;
        case LOG_ZONE:
            read_zone(command, &request.options.log_dates);
            break;
        case INDEX:
            request.indexes = true;
            break;
        case STRICT:
            request.strict = true;
            break;
        case NO_SYNC:
            request.options.sync = false;
            break;
        case TIMINGS:
            request.timings = true;
            break;
        default:
            module_take_option(option, &request.modules);
            break;
        }
    }
    if (argc == optind)
        usage_error(command, "name the trace to convert");
    if (!request.options.output || !*request.options.output || !strcmp(request.options.output, "-"))
        usage_error(command, "name the database file to write with -o");
    module_request_check(command, &request.modules);
    request.inputs = argv + optind;
    request.input_count = (size_t)(argc - optind);
    move_standard_input_first(command, &request);
    return request;
}

static bool check_input(const char *path, struct error *error)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return fail_errno(error, "%s", path);
    return !S_ISDIR(status.st_mode) ||
           fail(error, "%s: it is a folder; 'tracemill batch' converts a folder of traces", path);
}

static bool open_inputs(struct request *request, struct error *error)
{
    struct convert_options *options = &request->options;
    const bool is_standard_input = !strcmp(request->inputs[0], "-");
    for (size_t i = is_standard_input; i < request->input_count; i++)
        if (!check_input(request->inputs[i], error))
            return false;
    options->input_name = is_standard_input ? "standard input" : request->inputs[0];
    options->input =
        is_standard_input ? STDIN_FILENO : open(options->input_name, O_RDONLY | O_CLOEXEC);
    options->more = request->inputs + 1;
    options->more_count = request->input_count - 1;
    return options->input >= 0 || fail_errno(error, "%s", options->input_name);
}

static bool check_scratch(const char *folder, struct error *error)
{
    int fd = folder ? file_open_unnamed(folder) : -1;
    if (fd >= 0)
        close(fd);
    return !folder || fd >= 0 || fail_errno(error, "cannot write scratch data in %s", folder);
}

static void draw_progress(void *context, enum convert_stage stage, double share)
{
    double *drawn_at = context, now = monotonic_seconds();
    if (now - *drawn_at < REDRAW_SECONDS)
        return;
    *drawn_at = now;
    fprintf(stderr, share > 0 ? CLEAR_LINE "%s %3.0f%%" : CLEAR_LINE "%s", stages[stage].activity,
            share * 100);
}

static void print_timings(const struct convert_result *result)
{
    double total = 0, serial = 0;
    for (size_t stage = 0; stage < STAGE_COUNT; stage++) {
        total += result->cpu_seconds[stage];
        serial += stages[stage].is_spread ? 0 : result->cpu_seconds[stage];
    }
    fprintf(stderr, "%-9s %8s %6s\n", "stage", "CPU s", "share");
    for (size_t stage = 0; stage < STAGE_COUNT; stage++)
        fprintf(stderr, "%-9s %8.3f %5.1f%%  %s\n", stages[stage].name, result->cpu_seconds[stage],
                100 * result->cpu_seconds[stage] / total,
                stages[stage].is_spread ? "parallel" : "serial");
    fprintf(stderr, "%-9s %8.3f %5.1f%%\n%-9s %8.3f  in %.3f s, with %u workers\n", "serial",
            serial, 100 * serial / total, "total", total, result->seconds, result->workers);
}

static int summarize(const struct request *request, const struct convert_result *result)
{
    if (!request->quiet) {
        fputs("Wrote ", stderr);
        print_printable(stderr, bytes_of(request->options.output));
        fprintf(stderr, ": %s rows, %s, in %s.\n", format_count(result->rows).text,
                format_size(result->output_bytes).text, format_seconds(result->seconds).text);
    }
    int problems = 0;
    if (!request->quiet || request->strict) {
        struct error error;
        sqlite3 *db = database_open_readonly(request->options.output, &error);
        if (!db)
            return report_failure(&error);
        if (!request->quiet)
            summary_print_files(db, stderr);
        problems = summary_print_problems(db, request->quiet ? NULL : stderr);
        sqlite3_close(db);
    }
    if (request->timings)
        print_timings(result);
    if (!request->strict || !problems)
        return EXIT_DONE;
    struct error error;
    fail(&error,
         "%s%s: the trace has errors or lost data, which --strict does not allow; "
         "%s was written all the same",
         request->options.input_name, request->input_count > 1 ? " and the others" : "",
         request->options.output);
    return report_failure(&error);
}

/* Modules come first, as their tables are indexed too. */
static bool add_extras(struct request *request, struct error *error)
{
    const char *path = request->options.output;
    const bool has_modules = request->modules.patterns.count;
    struct amendment indexes = indexing(1, request->options.sync);
    struct amendment modules = module_store_amendment(&request->modules.store);
    modules.sync = request->options.sync;
    modules.then = request->indexes ? &indexes : NULL;
    double start = monotonic_seconds();
    struct stat status;
    if ((has_modules || request->indexes) &&
        !amend(path, has_modules ? &modules : &indexes, &(struct amend_summary){0}, error))
        return false;
    if (request->indexes && !request->quiet && stat(path, &status) == 0)
        fprintf(stderr, "Added %sindexes in %s; it is now %s.\n", has_modules ? "modules and " : "",
                format_seconds(monotonic_seconds() - start).text,
                format_size((uint64_t)status.st_size).text);
    return true;
}

static int run(const struct command *command, int argc, char **argv)
{
    struct request request = read_request(command, argc, argv);
    struct convert_result result;
    if (!open_inputs(&request, &result.error) ||
        !check_scratch(request.options.scratch, &result.error))
        return report_failure(&result.error);
    double drawn_at = monotonic_seconds();
    if (!request.quiet && isatty(STDERR_FILENO)) {
        request.options.progress = draw_progress;
        request.options.progress_context = &drawn_at;
    }
    enum convert_outcome outcome = convert_trace(&request.options, &result);
    if (request.options.progress)
        fputs(CLEAR_LINE, stderr);
    if (outcome != CONVERT_WRITTEN)
        return report_failure(&result.error);
    int status = summarize(&request, &result);
    return add_extras(&request, &result.error) ? status : report_failure(&result.error);
}

const struct command convert_command = {
    "convert", "turn a trace, or several merged, into a SQLite database", help, run};
