#include "archive/health.h"
#include "cli/command.h"
#include "query/summary.h"
#include "storage/open.h"

#include <sys/stat.h>

static const char help[] =
    "usage: tracemill info FILE.db|DIR\n"
    "\n"
    "For a database: what the trace is, the rows in each table, and every error, data loss and\n"
    "kind of packet that was not imported. For a folder that batch wrote: how its traces fared.\n"
    "\n"
    "Examples:\n"
    "  tracemill info trace.db\n"
    "  tracemill info archive\n";

static bool print_database(const char *path, struct error *error)
{
    sqlite3 *db = database_open_readonly(path, error);
    if (!db)
        return false;
    bool done =
        summary_print_contents(db, stdout) || fail(error, "%s: the database is damaged", path);
    if (done) {
        putchar('\n');
        if (summary_print_problems(db, stdout) == 0)
            puts("No errors and no data loss.");
    }
    sqlite3_close(db);
    return done;
}

static int run(const struct command *command, int argc, char **argv)
{
    while (next_option(command, argc, argv, "", (const struct option[]){{0}}) != -1)
        continue;
    if (argc - optind != 1)
        usage_error(command, "info takes one database or one batch folder");
    const char *path = argv[optind];
    struct stat status;
    struct error error;
    bool is_folder = stat(path, &status) == 0 && S_ISDIR(status.st_mode);
    bool done =
        is_folder ? archive_print_health(path, stdout, &error) : print_database(path, &error);
    return done ? EXIT_DONE : report_failure(&error);
}

const struct command info_command = {
    "info", "summarize a database, or the health of a batch folder", help, run};
