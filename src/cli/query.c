#include "archive/query.h"
#include "cli/output_file.h"
#include "cli/sql_options.h"
#include "shell/prompt.h"
#include "shell/prompt_commands.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* clang-format off */
static const char help[] =
    "usage: tracemill query TRACE|FILE.db|DIR ['SQL'] [OPTION]...\n"
    "\n"
    "Runs PerfettoSQL on a trace, on its database, or on every trace of a batch's folder, where\n"
    "each row also gets trace_id and source. The last statement gives the rows. Without SQL, on a\n"
    "terminal, it opens a prompt.\n"
    "\n"
    "  -f, --file FILE.sql      read the SQL from a file; - is standard input\n"
    "  -i, --interactive        open the prompt after the SQL\n"
    "      --format FORMAT      table (default), csv, json, or parquet with -o\n"
    "      --raw                with csv: no ' before text that looks like a formula\n"
    "      --where CONDITION    pick a folder's traces by the columns of its catalog\n"
    "      --then SQL           print this query on the combined rows, which are table\n"
    "                           `result`; it can also join the catalog's tables\n"
    "  -o, --output FILE        store the rows and do not print them: as Parquet with --format\n"
    "                           parquet, or else as table `result` of a database\n"
    "  -j, --jobs N             cores to use (default: all)\n"
    "      --timeout SECONDS    stop the SQL after so long on one trace\n"
    "      --memory SIZE        memory for tables before they spill to scratch files\n"
    "      --scratch DIR        where those go, and a trace's database (default: $TMPDIR)\n"
    SQL_OPTIONS_HELP
    "\n"
    "Examples:\n"
    "  tracemill query trace.pftrace 'SELECT name, dur FROM slice ORDER BY dur DESC LIMIT 10'\n"
    "  tracemill query archive \"SELECT dur FROM slice WHERE name = 'Layout'\" \\\n"
    "      --where \"status = 'ok'\" --then 'SELECT percentile(dur, 95) FROM result'\n";
/* clang-format on */

enum { FORMAT = 256, RAW, WHERE, THEN, TIMEOUT, MEMORY, SCRATCH };

static const struct option long_options[] = {
    {"file", required_argument, NULL, 'f'},
    {"interactive", no_argument, NULL, 'i'},
    {"format", required_argument, NULL, FORMAT},
    {"raw", no_argument, NULL, RAW},
    {"where", required_argument, NULL, WHERE},
    {"then", required_argument, NULL, THEN},
    {"output", required_argument, NULL, 'o'},
    {"jobs", required_argument, NULL, 'j'},
    {"timeout", required_argument, NULL, TIMEOUT},
    {"memory", required_argument, NULL, MEMORY},
    {"scratch", required_argument, NULL, SCRATCH},
    SQL_OPTIONS,
    {0},
};

static int answer(const struct query_options *options)
{
    struct error error;
    return query_run(options, &error) ? EXIT_DONE : report_failure(&error);
}

/* As with the other formats, traces on which the query failed cost only their own rows. */
static int answer_in_parquet(struct query_options options)
{
    const char *path = options.store;
    struct error error;
    if (!parquet_result_may_replace(path, &error))
        return report_failure(&error);
    options.store = NULL;
    options.parquet = parquet_result_new(&options.session);
    int code = answer(&options);
    if (parquet_result_is_whole(options.parquet)) {
        struct output_file file;
        bool is_open = output_file_open(&file, path, &error);
        if (is_open)
            parquet_result_write(options.parquet, file.stream);
        if (!is_open || !output_file_close(&file, &error))
            code = report_failure(&error);
    }
    parquet_result_free(options.parquet);
    return code;
}

static int converse(const struct query_options *options)
{
    struct loaded loaded = {options->session, options->conversion, FILES_READ};
    loaded.sql.stop = &prompt_interrupted;
    struct error error;
    bool is_ready = loaded_open_path(&loaded, options->target, &error) &&
                    (!options->sql || prompt_run_script(&(struct prompt){&loaded, options->format},
                                                        options->sql_name, options->sql, &error));
    if (!is_ready)
        report_failure(&error);
    bool is_done = is_ready && prompt_run(&loaded, options->format);
    loaded_close(&loaded);
    return is_done ? EXIT_DONE : EXIT_FAILED;
}

static int run(const struct command *command, int argc, char **argv)
{
    struct query_options options = {.format = OUTPUT_TABLE, .session = sql_default_options()};
    const char *file = NULL;
    bool is_raw = false, is_interactive = false, is_parquet = false;
    for (int option; (option = next_option(command, argc, argv, "f:io:j:", long_options)) != -1;) {
        if (option == 'f')
            file = optarg;
        else if (option == 'i')
            is_interactive = true;
        else if (option == 'o')
            options.store = optarg;
        else if (option == 'j')
            options.conversion.jobs = option_jobs(command);
        else if (option == TIMEOUT)
            options.session.timeout = option_seconds(command, "--timeout");
        else if (option == MEMORY)
            options.session.memory = options.conversion.memory = option_size(command, "--memory");
        else if (option == SCRATCH)
            options.session.scratch = options.conversion.scratch = optarg;
        else if (option == RAW)
            is_raw = true;
        else if (option == WHERE)
            options.where = optarg;
        else if (option == THEN)
            options.then = optarg;
        else if (!sql_take_option(option) && !(is_parquet = strcmp(optarg, "parquet") == 0) &&
                 !output_format_named(optarg, &options.format))
            usage_error(command, "--format takes table, csv, json or parquet, not '%s'", optarg);
    }
    if (is_parquet &&
        (!options.store || (strcmp(options.store, "-") == 0 && isatty(STDOUT_FILENO))))
        usage_error(command, "--format parquet needs -o FILE");
    if (is_raw && !output_format_make_raw(&options.format))
        usage_error(command, "--raw goes with --format csv");
    bool lacks_sql = !file && argc - optind == 1;
    is_interactive |= lacks_sql && isatty(STDIN_FILENO);
    if (argc - optind != (file || (lacks_sql && is_interactive) ? 1 : 2))
        usage_error(command,
                    "query takes a trace, a database or a folder, and either SQL or -f FILE.sql");
    struct stat status;
    if (is_interactive && (options.where || options.then || options.store ||
                           (stat(argv[optind], &status) == 0 && S_ISDIR(status.st_mode))))
        usage_error(command,
                    "the prompt takes one trace or database, and no --where, --then or -o");
    if (file && strcmp(file, "-") == 0 && strcmp(argv[optind], "-") == 0)
        usage_error(command, "standard input cannot hold both the trace and the SQL");
    struct error error;
    char *script = file ? sql_read_file(file, &error) : NULL;
    if (file && !script)
        return report_failure(&error);
    options.target = argv[optind];
    options.sql = file ? script : argv[optind + 1];
    options.sql_name = script_name(file);
    int code = is_interactive ? converse(&options)
               : is_parquet   ? answer_in_parquet(options)
                              : answer(&options);
    free(script);
    return code;
}

const struct command query_command = {"query", "run SQL on one trace, or on all of a batch", help,
                                      run};
