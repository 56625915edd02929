#include "base/units.h"
#include "catalog/labels.h"
#include "cli/command.h"

static const char help[] =
    "usage: tracemill tag DIR --where CONDITION KEY=VALUE... [OPTION]...\n"
    "\n"
    "Sets a label or tag of the traces that meet the condition, whatever they had. KEY= takes\n"
    "it away. A later batch keeps what is set here. left_out=REASON keeps a run out of every\n"
    "comparison.\n"
    "\n"
    "      --where CONDITION    in SQL, on the catalog's columns and tags; true picks all\n"
    "      --dry-run            only say how many traces it picks\n"
    "\n"
    "Examples:\n"
    "  tracemill tag archive --where \"label = 'tusday'\" label=tuesday\n"
    "  tracemill tag archive --where \"source GLOB '*/rack2/*'\" device=pixel8\n";

static int run(const struct command *command, int argc, char **argv)
{
    enum { WHERE = 256, DRY_RUN };
    static const struct option long_options[] = {
        {"where", required_argument, NULL, WHERE},
        {"dry-run", no_argument, NULL, DRY_RUN},
        {0},
    };
    const char *where = NULL;
    bool is_dry_run = false;
    for (int option; (option = next_option(command, argc, argv, "", long_options)) != -1;) {
        if (option == WHERE)
            where = optarg;
        else
            is_dry_run = true;
    }
    if (!where || argc - optind < 2)
        usage_error(command, "tag needs a folder, --where CONDITION and a KEY=VALUE");
    tag_list tags = {0};
    struct error error;
    for (int i = optind + 1; i < argc; i++)
        if (!tags_add(&tags, argv[i], &error))
            usage_error(command, "%s", error.message);
    struct catalog *catalog =
        catalog_open(argv[optind], is_dry_run ? CATALOG_READ : CATALOG_WRITE, &error);
    size_t count = 0;
    bool is_done = catalog && labels_can_mend(catalog, &tags, &error) &&
                   labels_mend(catalog, where, is_dry_run ? NULL : &tags, &count, &error);
    catalog_close(catalog);
    if (!is_done)
        return report_failure(&error);
    printf("%s %s trace%s\n", is_dry_run ? "would tag" : "tagged",
           format_count((int64_t)count).text, count == 1 ? "" : "s");
    return EXIT_DONE;
}

const struct command tag_command = {"tag", "set or mend the labels of a batch's traces", help, run};
