#include "batch/batch.h"
#include "base/units.h"
#include "cli/module_options.h"

#include <signal.h>

/* clang-format off */
static const char help[] =
    "usage: tracemill batch INPUT... -o DIR [OPTION]...\n"
    "\n"
    "Converts every trace into DIR/traces/, and lists them in DIR/catalog.db. An INPUT is a\n"
    "file, a folder, a tar or zip archive, @LIST, a file with one path on each line, or -, a\n"
    "tar on standard input. Run it again to convert only what is new, changed or failed.\n"
    "\n"
    "  -o, --output DIR         where the databases and the catalog go\n"
    "  -j, --jobs N             cores to use (default: all)\n"
    "      --memory SIZE        for all conversions together (default: 384M for each job)\n"
    "      --timeout SECONDS    for one trace (default: 600, and one more for each MB)\n"
    "      --tag KEY=VALUE      tag the traces; benchmark, story, label, run_index and\n"
    "                           had_failures also fill that column where a trace has none\n"
    "      --path-pattern P     take tags from the end of each path: '{label}/{story}/*'\n"
    "                           (Macrobenchmark's and Crossbench's output needs none)\n"
    "      --source-name NAME   what the catalog calls the tar on standard input (default: stdin)\n"
    "      --shard I/N          do only share I (from 0) of N; auto or auto/N reads I from a\n"
    "                           Slurm job array or a Kubernetes Indexed Job\n"
    "      --no-ftrace-raw      leave out the rows of ftrace_event, to save time and space\n"
    MODULE_OPTIONS_HELP
    "      --strict             exit with 1 unless every input is ok, not only if one failed\n"
    "      --no-sync            do not wait for the disk\n"
    "\n"
    "Examples:\n"
    "  tracemill batch nightly/ -o archive\n"
    "  tracemill batch runs.tar.zst -o archive --tag label=build-1234\n"
    "  rclone cat s3:lab/runs.tar.zst | tracemill batch - -o archive --source-name runs.tar.zst\n";
/* clang-format on */

enum {
    MEMORY = 256,
    TIMEOUT,
    TAG,
    PATH_PATTERN,
    SOURCE_NAME,
    SHARD,
    NO_FTRACE_RAW,
    STRICT,
    NO_SYNC
};

static const struct option long_options[] = {
    {"output", required_argument, NULL, 'o'},
    {"jobs", required_argument, NULL, 'j'},
    {"memory", required_argument, NULL, MEMORY},
    {"timeout", required_argument, NULL, TIMEOUT},
    {"tag", required_argument, NULL, TAG},
    {"path-pattern", required_argument, NULL, PATH_PATTERN},
    {"source-name", required_argument, NULL, SOURCE_NAME},
    {"shard", required_argument, NULL, SHARD},
    {"no-ftrace-raw", no_argument, NULL, NO_FTRACE_RAW},
    {"strict", no_argument, NULL, STRICT},
    {"no-sync", no_argument, NULL, NO_SYNC},
    MODULE_OPTIONS,
    {0},
};

static void read_options(const struct command *command, int argc, char **argv,
                         struct batch_options *options, struct module_request *modules,
                         bool *is_strict)
{
    struct error error;
    for (int option; (option = next_option(command, argc, argv, "o:j:", long_options)) != -1;) {
        bool is_valid = true;
        if (option == 'o')
            options->folder = optarg;
        else if (option == 'j')
            options->jobs = option_jobs(command);
        else if (option == MEMORY)
            options->memory = option_size(command, "--memory");
        else if (option == TIMEOUT)
            options->timeout = option_seconds(command, "--timeout");
        else if (option == TAG)
            is_valid = labels_add_tag(&options->labels, optarg, &error);
        else if (option == PATH_PATTERN)
            is_valid = labels_set_pattern(&options->labels, optarg, &error);
        else if (option == SOURCE_NAME)
            options->inputs.stream_name = optarg;
        else if (option == SHARD)
            is_valid = input_share_parse(optarg, &options->inputs.share, &error);
        else if (option == NO_FTRACE_RAW)
            options->no_ftrace_raw = true;
        else if (option == STRICT)
            *is_strict = true;
        else if (option == NO_SYNC)
            options->sync = false;
        else
            module_take_option(option, modules);
        if (!is_valid)
            usage_error(command, "%s", error.message);
    }
    options->inputs.names = argv + optind;
    options->inputs.count = (size_t)(argc - optind);
    if (!options->inputs.count)
        usage_error(command, "batch needs at least one input");
    if (options->inputs.stream_name &&
        !(*options->inputs.stream_name && inputs_have_stream(&options->inputs)))
        usage_error(command, "--source-name takes a name for the input -, a tar on standard input");
    if (!options->folder)
        usage_error(command, "batch needs -o DIR");
    module_request_check(command, modules);
}

static void print_summary(const struct batch_summary *summary, double seconds)
{
    const char *kinds = file_kinds_spell(summary->by_kind);
    if (kinds)
        fprintf(stderr, "The databases are of %s.\n", kinds);
    for (enum status status = 0; status < STATUS_COUNT; status++)
        printf("%s%s %s", status ? ", " : "", format_count(summary->by_status[status]).text,
               status_name(status));
    if (summary->up_to_date)
        printf(" (%s up to date)", format_count(summary->up_to_date).text);
    printf(" in %s\n", format_seconds(seconds).text);
}

static int run(const struct command *command, int argc, char **argv)
{
    struct batch_options options = {.inputs.share = {0, 1}, .sync = true};
    bool is_strict = false;
    struct module_request modules = {0};
    read_options(command, argc, argv, &options, &modules, &is_strict);
    signal(SIGPIPE, SIG_IGN); /* Losing the log is no reason to lose the run. */
    setvbuf(stderr, NULL, _IOLBF, 0);
    double began = monotonic_seconds();
    struct batch_summary summary;
    struct error error;
    bool has_run = batch_run(&options, &summary, &error);
    labels_free(&options.labels);
    if (!has_run)
        return report_failure(&error);
    print_summary(&summary, monotonic_seconds() - began);
    if (summary.signal) {
        fputs("tracemill: interrupted; the same command goes on from here\n", stderr);
        fflush(stdout);
        raise(summary.signal);
    }
    const int64_t *counts = summary.by_status;
    bool has_failed =
        counts[STATUS_FAILED] || (is_strict && (counts[STATUS_DAMAGED] || counts[STATUS_SKIPPED]));
    has_failed |= !module_request_store(&modules, options.folder, options.jobs, options.sync,
                                        &(struct amend_summary){0});
    return has_failed ? EXIT_FAILED : EXIT_DONE;
}

const struct command batch_command = {"batch", "convert many traces, with a catalog of them", help,
                                      run};
