#include "archive/merge.h"
#include "base/units.h"
#include "cli/command.h"

static const char help[] =
    "usage: tracemill merge DIR... -o DIR [--strict]\n"
    "\n"
    "Joins the folders that several batches wrote, such as the shards of one. Databases are\n"
    "linked or copied, so the parts stay usable and can be deleted.\n"
    "\n"
    "  -o, --output DIR         the joined folder, which may already hold traces\n"
    "      --strict             exit with 1 if shards are still missing, and not only warn\n"
    "\n"
    "Examples:\n"
    "  tracemill merge shards/* -o archive\n";

static int run(const struct command *command, int argc, char **argv)
{
    enum { STRICT = 256 };
    static const struct option long_options[] = {
        {"output", required_argument, NULL, 'o'}, {"strict", no_argument, NULL, STRICT}, {0}};
    const char *folder = NULL;
    bool is_strict = false;
    for (int option; (option = next_option(command, argc, argv, "o:", long_options)) != -1;) {
        if (option == STRICT)
            is_strict = true;
        else
            folder = optarg;
    }
    if (!folder || optind == argc)
        usage_error(command, "merge needs the folders to join, and -o DIR");
    struct merge_summary summary;
    struct error error;
    if (!archive_merge(argv + optind, (size_t)(argc - optind), folder, &summary, &error))
        return report_failure(&error);
    printf("%s added, %s replaced, %s already there\n", format_count(summary.added).text,
           format_count(summary.replaced).text, format_count(summary.kept).text);
    if (!summary.missing)
        return is_strict && summary.lacks_shares ? EXIT_FAILED : EXIT_DONE;
    fail(&error, "databases missing from the parts: %s; run their batches and this merge again",
         format_count(summary.missing).text);
    return report_failure(&error);
}

const struct command merge_command = {"merge", "join the folders of several batches", help, run};
