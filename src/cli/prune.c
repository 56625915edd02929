#include "archive/prune.h"
#include "base/units.h"
#include "cli/command.h"

static const char help[] =
    "usage: tracemill prune DIR --older-than DAYS [OPTION]...\n"
    "\n"
    "Deletes the databases of old traces. Their catalog rows, tags and metrics stay, and a\n"
    "batch does not convert them again.\n"
    "\n"
    "      --older-than DAYS    by the time that a trace was recorded\n"
    "      --dry-run            only say how much would go\n"
    "\n"
    "Examples:\n"
    "  tracemill prune archive --older-than 30\n";

static int run(const struct command *command, int argc, char **argv)
{
    enum { OLDER_THAN = 256, DRY_RUN };
    static const struct option long_options[] = {
        {"older-than", required_argument, NULL, OLDER_THAN},
        {"dry-run", no_argument, NULL, DRY_RUN},
        {0},
    };
    double days = -1;
    bool is_dry_run = false;
    for (int option; (option = next_option(command, argc, argv, "", long_options)) != -1;) {
        if (option == OLDER_THAN)
            days = option_number(command, "--older-than", 0, 1e6);
        else
            is_dry_run = true;
    }
    if (days < 0 || argc - optind != 1)
        usage_error(command, "prune needs one folder, and --older-than DAYS");
    struct prune_summary summary;
    struct error error;
    if (!archive_prune(argv[optind], days, is_dry_run, &summary, &error))
        return report_failure(&error);
    printf("%s %s database%s, %s\n", is_dry_run ? "would prune" : "pruned",
           format_count(summary.databases).text, summary.databases == 1 ? "" : "s",
           format_size((uint64_t)summary.bytes).text);
    return EXIT_DONE;
}

const struct command prune_command = {"prune", "delete a batch's old databases", help, run};
