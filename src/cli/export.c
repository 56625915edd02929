#include "export/export.h"
#include "base/units.h"
#include "cli/sql_options.h"

#include <signal.h>

/* clang-format off */
static const char help[] =
    "usage: tracemill export DIR|FILE.db -o LAKE [OPTION]...\n"
    "\n"
    "Writes a batch's folder, or one database, as Parquet for DuckDB, pandas and Spark: a folder\n"
    "for each table, with trace_id in front, and the catalog's trace, tag and metric. Run it again\n"
    "to export only what is new or has changed.\n"
    "\n"
    "  -o, --output LAKE        the folder, which may already hold traces\n"
    "      --tables GLOB,...    only these tables (default: all of Perfetto's); may be repeated\n"
    "      --module NAME        also this SQL module's tables; may be repeated\n"
    "      --where CONDITION    pick a folder's traces by the columns of its catalog\n"
    "  -j, --jobs N             cores to use (default: all)\n"
    "      --memory SIZE        for all jobs together (default: 384M for each)\n"
    "      --shard I/N          do only share I (from 0) of N, into the same LAKE; auto or auto/N\n"
    "                           reads I from a Slurm job array or a Kubernetes Indexed Job\n"
    SQL_OPTIONS_HELP
    "      --no-sync            do not wait for the disk\n"
    "\n"
    "Examples:\n"
    "  tracemill export archive -o lake\n"
    "  tracemill export archive -o lake --tables 'slice,thread*' --where \"status = 'ok'\"\n"
    "  duckdb -c \"SELECT label, count(*) FROM 'lake/slice/*/*.parquet' GROUP BY label\"\n";
/* clang-format on */

enum { TABLES = 256, MODULE, WHERE, MEMORY, SHARD, NO_SYNC };

static const struct option long_options[] = {
    {"output", required_argument, NULL, 'o'},
    {"tables", required_argument, NULL, TABLES},
    {"module", required_argument, NULL, MODULE},
    {"where", required_argument, NULL, WHERE},
    {"jobs", required_argument, NULL, 'j'},
    {"memory", required_argument, NULL, MEMORY},
    {"shard", required_argument, NULL, SHARD},
    {"no-sync", no_argument, NULL, NO_SYNC},
    SQL_OPTIONS,
    {0},
};

static void read_options(const struct command *command, int argc, char **argv,
                         struct export_options *options)
{
    struct error error;
    for (int option; (option = next_option(command, argc, argv, "o:j:", long_options)) != -1;) {
        if (option == 'o')
            options->lake = optarg;
        else if (option == TABLES)
            VEC_PUSH(&options->table_patterns, optarg);
        else if (option == MODULE)
            VEC_PUSH(&options->module_patterns, optarg);
        else if (option == WHERE)
            options->where = optarg;
        else if (option == 'j')
            options->jobs = option_jobs(command);
        else if (option == MEMORY)
            options->memory = option_size(command, "--memory");
        else if (option == NO_SYNC)
            options->sync = false;
        else if (!sql_take_option(option) && !input_share_parse(optarg, &options->share, &error))
            usage_error(command, "%s", error.message);
    }
    if (argc - optind != 1 || !options->lake || !*options->lake)
        usage_error(command, "export takes a batch's folder or a database, and -o LAKE");
    options->target = argv[optind];
}

static void print_summary(const struct export_summary *summary, double seconds)
{
    printf("%s exported, %s relabelled, %s up to date, %s failed; ",
           format_count(summary->exported).text, format_count(summary->relabelled).text,
           format_count(summary->up_to_date).text, format_count(summary->failed).text);
    printf("wrote %s rows to %s files, %s, in %s\n", format_count(summary->rows).text,
           format_count(summary->files).text, format_size((uint64_t)summary->bytes).text,
           format_seconds(seconds).text);
}

static int run(const struct command *command, int argc, char **argv)
{
    struct export_options options = {.sql = sql_default_options(), .share = {0, 1}, .sync = true};
    read_options(command, argc, argv, &options);
    signal(SIGPIPE, SIG_IGN); /* Losing the log is no reason to lose the run. */
    setvbuf(stderr, NULL, _IOLBF, 0);
    double began = monotonic_seconds();
    struct export_summary summary;
    struct error error;
    if (!export_run(&options, &summary, &error))
        return report_failure(&error);
    print_summary(&summary, monotonic_seconds() - began);
    if (!summary.unfinished)
        return summary.failed ? EXIT_FAILED : EXIT_DONE;
    fail(&error, "left out %s traces of a batch that has not ended; export again when it has",
         format_count(summary.unfinished).text);
    return report_failure(&error);
}

const struct command export_command = {
    "export", "write an archive as Parquet, for DuckDB and Spark", help, run};
