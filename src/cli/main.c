#include "base/file.h"
#include "base/nearest.h"
#include "base/pool.h"
#include "cli/command.h"
#include "cli/init.h"
#include "cli/shell.h"
#include "config.h"
#include "process/fork_check.h"
#include "shell/launcher.h"
#include "storage/open.h"

#include <signal.h>
#include <sqlite3.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define COMMAND(name) extern const struct command name##_command;
#include "cli/commands.def"
#undef COMMAND

static const struct command *const commands[] = {
#define COMMAND(name) &name##_command,
#include "cli/commands.def"
#undef COMMAND
    NULL,
};

static void print_help(FILE *out)
{
    fputs(
        "usage: tracemill COMMAND [ARGUMENT]...\n"
        "       tracemill [FLAG]... TRACE    as Perfetto's shell: see 'tracemill-shell --help'\n\n"
        "Turns Perfetto traces into SQLite files.\n\n",
        out);
    for (const struct command *const *command = commands; *command; command++)
        fprintf(out, "  %-9s %s\n", (*command)->name, (*command)->summary);
    fputs("\n'tracemill COMMAND --help' shows a command's options, with examples.\n"
          "'tracemill --version' shows the version.\n",
          out);
}

static int run(int argc, char **argv)
{
    if (argc > 0 && strcmp(path_name(argv[0]), SHELL_PROGRAM) == 0)
        return shell_run_program(argc, argv);
    if (argc < 2) {
        print_help(stderr);
        return EXIT_USAGE;
    }
    if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help")) {
        print_help(stdout);
        return EXIT_DONE;
    }
    if (!strcmp(argv[1], "--version")) {
        puts(PACKAGE_STRING);
        return EXIT_DONE;
    }
    struct nearest nearest = {bytes_of(argv[1])};
    for (const struct command *const *command = commands; *command; command++) {
        if (!strcmp(argv[1], (*command)->name))
            return (*command)->run(*command, argc - 1, argv + 1);
        nearest_consider(&nearest, bytes_of((*command)->name));
    }
    if (argv[1][0] == '-' || strpbrk(argv[1], "./") || access(argv[1], F_OK) == 0)
        return shell_run_classic(argc, argv);
    struct error error;
    fail(&error, "unknown command '%s'; did you mean '%s'? 'tracemill --help' lists them", argv[1],
         nearest.name.data);
    report_failure(&error);
    return EXIT_USAGE;
}

int main(int argc, char **argv)
{
    step_down_from_init();
    forbid_forks_among_threads();
    memory_keep_freed();
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0); /* It would take a lock for each allocation. */
    database_allow_missing_locks();
    signal(SIGXFSZ, SIG_IGN); /* A file-size limit is then an error that we can explain. */
    int status = run(argc, argv);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    struct error error;
    fail_errno(&error, "cannot write to standard output");
    return report_failure(&error);
}
