#include "cli/lab_options.h"

#include "catalog/share_log.h"
#include "lab/groups.h"

#include <ctype.h>
#include <sys/stat.h>

static void report_trace(const struct error *error)
{
    report_failure(error);
}

struct lab_options lab_default_options(void)
{
    return (struct lab_options){.measurement = {.definitions = builtin_definitions(),
                                                .sql = sql_default_options(),
                                                .warn = report_trace},
                                .sensitivity = {DEFAULT_THRESHOLD}};
}

static double option_percent(const struct command *command, const char *option)
{
    if (bytes_end_with(bytes_of(optarg), BYTES("%")))
        optarg[strlen(optarg) - 1] = '\0';
    return option_number(command, option, 0, 1e6) / 100;
}

static double option_nanoseconds(const struct command *command, const char *option)
{
    static const struct {
        const char *name;
        double nanoseconds;
    } units[] = {{"ns", 1}, {"us", 1e3}, {"µs", 1e3}, {"ms", 1e6}, {"s", 1e9}};
    char *unit = NULL;
    double value = strtod(optarg, &unit);
    for (size_t i = 0; i < COUNT_OF(units) && (isdigit((unsigned char)*optarg) || *optarg == '.');
         i++)
        if (strcmp(unit + (*unit == ' '), units[i].name) == 0 || (value == 0 && !*unit))
            return value * units[i].nanoseconds;
    usage_error(command, "%s takes a time with its unit, such as 500us, 5ms or 1.5s, not '%s'",
                option, optarg);
}

void lab_take_option(const struct command *command, int option, struct lab_options *options)
{
    if (sql_take_option(option))
        return;
    if (option == 'j')
        options->measurement.jobs = option_jobs(command);
    else if (option == OPTION_SQL)
        VEC_PUSH(&options->sql_files, optarg);
    else if (option == OPTION_TIMEOUT)
        options->measurement.sql.timeout = option_seconds(command, "--timeout");
    else if (option == OPTION_METRIC)
        VEC_PUSH(&options->filter.metric_globs, optarg);
    else if (option == OPTION_INCLUDE_DAMAGED)
        options->filter.include_damaged = true;
    else if (option == OPTION_BASE)
        options->base = optarg;
    else if (option == OPTION_NEW)
        options->new = optarg;
    else if (option == OPTION_THRESHOLD)
        options->sensitivity.threshold = option_percent(command, "--threshold");
    else if (option == OPTION_MIN_CHANGE)
        options->sensitivity.min_change = option_nanoseconds(command, "--min-change");
    else if (option == OPTION_BY)
        options->by = optarg;
    else if (option == OPTION_WHERE)
        options->filter.where = options->measurement.where = optarg;
}

const char *lab_operand(const struct command *command, int argc, char **argv)
{
    if (optind == argc)
        usage_error(command, "name the folder that 'tracemill batch' wrote");
    if (optind + 1 < argc)
        usage_error(command, "unexpected argument '%s'", argv[optind + 1]);
    return argv[optind];
}

/* A mistyped glob must not thin out a gate unnoticed. */
static void warn_of_unmatched_globs(struct catalog *catalog, const struct run_filter *filter)
{
    VEC_FOR_EACH (glob, &filter->metric_globs) {
        struct error warning;
        fail(&warning, "warning: no metric matches '%s'", *glob);
        if (!catalog_run(catalog,
                         "SELECT 1 FROM metric_kind WHERE name GLOB ?1 "
                         "UNION ALL SELECT 1 FROM metric WHERE name GLOB ?1 LIMIT 1",
                         CELLS(cell_text(*glob))))
            report_failure(&warning);
    }
}

bool lab_read_definitions(struct lab_options *options, struct error *error)
{
    VEC_FOR_EACH (file, &options->sql_files)
        if (!definitions_add_file(&options->measurement.definitions, *file,
                                  &options->measurement.sql, error))
            return false;
    return true;
}

struct catalog *lab_open(const char *path, struct lab_options *options, struct error *error)
{
    if (!lab_read_definitions(options, error))
        return NULL;
    struct stat status;
    if (stat(path, &status) != 0) {
        fail_errno(error, "cannot open %s", path);
        return NULL;
    }
    struct catalog *catalog = S_ISDIR(status.st_mode)
                                  ? measure_archive(path, &options->measurement, error)
                                  : measure_database(path, &options->measurement, error);
    if (!catalog)
        return NULL;
    warn_of_unmatched_globs(catalog, &options->filter);
    share_log_print_missing(catalog, stderr, "tracemill: warning: ");
    return catalog;
}

void lab_require_labels(const struct command *command, struct lab_options *options)
{
    if (!options->base || !options->new)
        usage_error(command, "give both --base LABEL and --new LABEL");
    options->measurement.labels[BASE] = options->base;
    options->measurement.labels[NEW] = options->new;
}

bool lab_load_runs(const struct command *command, struct catalog *catalog,
                   const struct lab_options *options, struct runs *runs, size_t labels[SIDES],
                   struct error *error)
{
    if (!runs_load(catalog, &options->filter, runs, error))
        return false;
    labels[NEW] = runs->labels.count - 1;
    if (options->new && !runs_find_label(runs, options->new, &labels[NEW], error))
        return false;
    labels[BASE] = runs->labels.count ? labels[NEW] - 1 : SIZE_MAX;
    if (options->base && !runs_find_label(runs, options->base, &labels[BASE], error))
        return false;
    if (options->base && labels[BASE] == labels[NEW])
        usage_error(command, "'%s' would be compared with itself; name another label with --%s",
                    options->base, options->new ? "base" : "new, as it is the latest");
    /* A link or a renamed folder gives the new runs a second label, which is no base for them. */
    while (!options->base && labels[BASE] != SIZE_MAX && labels[BASE] > 0 &&
           runs_are_aliases(runs, labels))
        labels[BASE]--;
    const size_t alone[SIDES] = {labels[NEW], labels[NEW]};
    return runs_group(runs, options->by, labels[BASE] == SIZE_MAX ? alone : labels, error);
}
