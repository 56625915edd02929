#include "base/units.h"
#include "cli/lab_options.h"
#include "lab/comparison_text.h"
#include "lab/export.h"
#include "lab/groups.h"
#include "query/output.h"

/* clang-format off */
static const char help[] =
    "usage: tracemill metrics TRACE|FILE.db|DIR [OPTION]...\n"
    "\n"
    "Measures the traces that are new, or whose metric definitions changed, into the table\n"
    "`metric` of DIR/catalog.db, and prints the metrics. A single file is left as it is.\n"
    "\n"
    "      --format FORMAT      table (default), csv or json: every value of every trace\n"
    "                           benchstat: every run, under its label\n"
    "                           bencher or github: the medians of the latest label\n"
    "      --raw                with csv: no ' before text that looks like a formula\n"
    "      --label LABEL        only the traces with this label\n"
    "  -q, --quiet              measure, but print nothing\n"
    LAB_OPTIONS_HELP
    "\n"
    "The last statement of an --sql file gives the columns name, subject, value and unit.\n"
    "\n"
    "Examples:\n"
    "  tracemill metrics trace.db --metric 'startup.*'\n"
    "  tracemill metrics archive --sql gc.sql --quiet\n"
    "  tracemill metrics archive --format benchstat | benchstat -col label -\n";
/* clang-format on */

static const struct export_format {
    const char *name;
    exporter *write;
    bool holds_many_labels;
} export_formats[] = {
    {"benchstat", export_benchstat, true},
    {"bencher", export_bencher, false},
    {"github", export_github, false},
};

static const char *const value_columns[] = {"trace_id", "source", "name",
                                            "subject",  "value",  "unit"};

struct options {
    struct lab_options lab;
    const char *label;
    enum output_format format;
    const struct export_format *export; /* If set, it stands in for the format. */
    bool quiet;
};

static void take_format(const struct command *command, struct options *options)
{
    options->export = NULL;
    for (size_t i = 0; i < COUNT_OF(export_formats); i++)
        if (strcmp(optarg, export_formats[i].name) == 0)
            options->export = &export_formats[i];
    if (!options->export && !output_format_named(optarg, &options->format))
        usage_error(command,
                    "--format takes table, csv, json, benchstat, bencher or github, not '%s'",
                    optarg);
}

static struct options read_options(const struct command *command, int argc, char **argv)
{
    enum { OPTION_FORMAT = OPTION_OWN, OPTION_RAW, OPTION_LABEL };
    static const struct option long_options[] = {LAB_OPTIONS,
                                                 {"format", required_argument, NULL, OPTION_FORMAT},
                                                 {"raw", no_argument, NULL, OPTION_RAW},
                                                 {"label", required_argument, NULL, OPTION_LABEL},
                                                 {"quiet", no_argument, NULL, 'q'},
                                                 {0}};
    struct options options = {lab_default_options()};
    bool is_raw = false;
    for (int option; (option = next_option(command, argc, argv, "j:q", long_options)) != -1;) {
        if (option == OPTION_FORMAT)
            take_format(command, &options);
        else if (option == OPTION_RAW)
            is_raw = true;
        else if (option == OPTION_LABEL)
            options.label = options.lab.measurement.labels[0] = optarg;
        else if (option == 'q')
            options.quiet = true;
        else
            lab_take_option(command, option, &options.lab);
    }
    if (is_raw && (options.export || !output_format_make_raw(&options.format)))
        usage_error(command, "--raw goes with --format csv");
    return options;
}

static void print_trace_values(struct catalog *catalog, int64_t id, const struct run_filter *filter,
                               struct output *output)
{
    enum { NAME = 2 };
    sqlite3_stmt *row =
        catalog_query(catalog,
                      "SELECT trace_id, (SELECT source FROM trace WHERE id = ?1), name, subject,"
                      "  value, unit "
                      "FROM metric WHERE trace_id = ?1 ORDER BY name, value DESC, subject",
                      CELLS(cell_integer(id)));
    while (catalog_step(catalog, row)) {
        struct cell cells[COUNT_OF(value_columns)];
        for (size_t i = 0; i < COUNT_OF(value_columns); i++)
            cells[i] = cell_of_column(row, (int)i);
        if (filter_takes_metric(filter, column_text(row, NAME)))
            output_row(output, cells);
    }
}

static void print_values(struct catalog *catalog, const struct options *options)
{
    struct output *output =
        output_open(stdout, options->format, value_columns, COUNT_OF(value_columns));
    sqlite3_stmt *trace = catalog_query(catalog,
                                        "SELECT id FROM trace WHERE (?1 IS NULL OR label = ?1) "
                                        "AND id NOT IN (SELECT id FROM side_file) ORDER BY id",
                                        CELLS(cell_text(options->label)));
    while (!ferror(stdout) && catalog_step(catalog, trace))
        print_trace_values(catalog, sqlite3_column_int64(trace, 0), &options->lab.filter, output);
    output_close(output);
}

static void export_label(const struct runs *runs, size_t label, exporter *write)
{
    VEC_FOR_EACH (story, &runs->stories) {
        VEC_FOR_EACH (run, &story->runs) {
            if (run->label != label || !run->left_out)
                continue;
            struct error notice;
            fail(&notice, "left out %s: %s", run->source, run->left_out);
            report_failure(&notice);
        }
    }
    write(stdout, runs, label);
}

static bool print_metrics(struct catalog *catalog, const struct options *options,
                          struct error *error)
{
    struct runs runs;
    if (!runs_load(catalog, &options->lab.filter, &runs, error) ||
        !runs_group(&runs, BY_NOTHING, NULL, error))
        return false;
    size_t last = runs.labels.count - 1;
    if (options->label && !runs_find_label(&runs, options->label, &last, error))
        return false;
    if (options->quiet)
        return true;
    if (!options->export) {
        print_values(catalog, options);
        return true;
    }
    if (runs.labels.count == 0)
        return fail(error, "%s has no runs to export", catalog->folder);
    print_notices(stderr, &runs.notices, TEXT_PLAIN);
    bool all = options->export->holds_many_labels && !options->label;
    for (size_t label = all ? 0 : last; label <= last; label++)
        export_label(&runs, label, options->export->write);
    return true;
}

static int run(const struct command *command, int argc, char **argv)
{
    struct options options = read_options(command, argc, argv);
    struct error error;
    struct catalog *catalog = lab_open(lab_operand(command, argc, argv), &options.lab, &error);
    if (!catalog)
        return report_failure(&error);
    const struct measurement *result = &options.lab.measurement;
    if (!options.quiet && catalog->lock >= 0)
        fprintf(stderr, "Measured %s trace%s.\n", format_count((int64_t)result->measured).text,
                result->measured == 1 ? "" : "s");
    bool printed = print_metrics(catalog, &options, &error);
    catalog_close(catalog);
    return !printed ? report_failure(&error) : result->failed ? EXIT_FAILED : EXIT_DONE;
}

const struct command metrics_command = {"metrics", "measure every trace of an archive", help, run};
