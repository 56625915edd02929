#include "amend/indexes.h"
#include "base/units.h"
#include "cli/command.h"

static const char help[] =
    "usage: tracemill index FILE.db|DIR [OPTION]...\n"
    "\n"
    "Adds indexes for stock SQLite, so that joins on parent_id, track_id, utid, upid and name,\n"
    "and ranges of ts, do not scan. A database grows to three or four times its size, and is\n"
    "replaced only once the new one is whole. 'tracemill query' does not need this.\n"
    "\n"
    "  -j, --jobs N             databases of a folder to index at a time (default: all cores)\n"
    "      --no-sync            do not wait for the disk\n"
    "\n"
    "Exit status: 0 if every database has its indexes, 1 if not, 2 for bad usage.\n"
    "\n"
    "Examples:\n"
    "  tracemill index trace.db\n"
    "  tracemill index archive -j 4\n";

static int run(const struct command *command, int argc, char **argv)
{
    enum { NO_SYNC = 256 };
    static const struct option long_options[] = {
        {"jobs", required_argument, NULL, 'j'},
        {"no-sync", no_argument, NULL, NO_SYNC},
        {0},
    };
    struct amendment amendment = indexing(0, true);
    for (int option; (option = next_option(command, argc, argv, "j:", long_options)) != -1;) {
        if (option == 'j')
            amendment.jobs = option_jobs(command);
        else
            amendment.sync = false;
    }
    if (argc - optind != 1)
        usage_error(command, "index needs one database or folder");
    struct amend_summary summary;
    struct error error;
    if (!amend(argv[optind], &amendment, &summary, &error))
        return report_failure(&error);
    printf("%s indexed, %s indexed already, %s failed\n", format_count(summary.amended).text,
           format_count(summary.unchanged).text, format_count(summary.failed).text);
    return summary.failed ? EXIT_FAILED : EXIT_DONE;
}

const struct command index_command = {"index", "add indexes for stock SQLite", help, run};
