#include "base/file.h"
#include "cli/command.h"
#include "cli/output_file.h"
#include "profile/formats.h"

#include <math.h>
#include <unistd.h>

static const char help[] =
    "usage: tracemill profile TRACE|FILE.db|DIR [-o FILE] [OPTION]...\n"
    "\n"
    "Sums call stacks or slices into a flame graph, for one trace or for those of a batch's "
    "folder.\n"
    "\n"
    "  -o, --output FILE        default: standard output\n"
    "      --format FORMAT      svg, folded or pprof (default: by the file's ending, or svg)\n"
    "      --kind KIND          what to show (default: the first of these that the trace has)\n"
    "      --measure MEASURE    what a frame's width stands for (default: the kind's first, but\n"
    "                           weight for samples that have periods)\n"
    "                             cpu         samples, weight\n"
    "                             heap        bytes, objects, allocated-bytes, allocated-objects\n"
    "                             heap-graph  bytes, objects\n"
    "                             sums        value\n"
    "                             slices      time, cpu-time, count\n"
    "      --process GLOB|PID   only these processes\n"
    "      --thread GLOB|TID    only these threads\n"
    "      --source GLOB        only this event, heap or sample type, such as cycles or "
    "alloc_space\n"
    "      --from SECONDS       leave out what comes earlier, counted from the trace's start\n"
    "      --to SECONDS         leave out what comes later\n"
    "      --by GROUP           start stacks with the process (default), thread or nothing\n"
    "      --where CONDITION    pick a folder's traces by the columns of its catalog\n"
    "      --base LABEL         compare with the traces of this label\n"
    "      --new LABEL          those of this one\n"
    "  -j, --jobs N             cores to use (default: all)\n"
    "\n"
    "Examples:\n"
    "  tracemill profile trace.pftrace -o flame.svg\n"
    "  tracemill profile trace.db --kind heap --process 'com.example.*' -o heap.pb.gz\n"
    "  tracemill profile heap.pprof --source alloc_space -o flame.svg\n"
    "  tracemill profile archive --where \"story = 'scroll'\" --base v1 --new v2 -o change.svg\n";

static const struct format {
    const char *name;
    void (*write)(FILE *out, const struct profile *profile);
    const char *endings[4];
} formats[] = {
    {"svg", profile_write_svg, {".svg"}},
    {"folded", profile_write_folded, {".folded", ".collapsed", ".txt"}},
    {"pprof", profile_write_pprof, {".pprof", ".pb.gz", ".pb", ".prof"}},
};

static const struct format *format_named(const struct command *command, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (strcmp(name, formats[i].name) == 0)
            return &formats[i];
    usage_error(command, "--format takes svg, folded or pprof, not '%s'", name);
}

static const struct format *format_of_path(const char *path)
{
    for (const struct format *format = formats; format < formats + COUNT_OF(formats); format++)
        for (size_t i = 0; i < COUNT_OF(format->endings) && format->endings[i]; i++)
            if (bytes_end_with(bytes_of(path), bytes_of(format->endings[i])))
                return format;
    return formats;
}

static const struct profile_kind *kind_named(const struct command *command, const char *name)
{
    for (const struct profile_kind *kind = profile_kinds; kind->name; kind++)
        if (strcmp(name, kind->name) == 0)
            return kind;
    usage_error(command, "--kind takes cpu, heap, heap-graph, sums or slices, not '%s'", name);
}

static enum profile_grouping grouping_named(const struct command *command, const char *name)
{
    static const char *const names[] = {[GROUP_BY_NOTHING] = "nothing",
                                        [GROUP_BY_PROCESS] = "process",
                                        [GROUP_BY_THREAD] = "thread"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(name, names[i]) == 0)
            return (enum profile_grouping)i;
    usage_error(command, "--by takes process, thread or nothing, not '%s'", name);
}

struct options {
    struct profile_request request;
    const struct format *format;
    const char *path;
};

enum { FORMAT = 256, KIND, MEASURE, PROCESS, THREAD, SOURCE, FROM, TO, BY, WHERE, BASE, NEW };

static void take_option(const struct command *command, int option, struct options *options)
{
    struct profile_request *request = &options->request;
    const char **const texts[] = {
        ['o'] = &options->path,
        [MEASURE] = &request->measure_name,
        [PROCESS] = &request->choice.process,
        [THREAD] = &request->choice.thread,
        [SOURCE] = &request->choice.source,
        [WHERE] = &request->where,
        [BASE] = &request->labels[SIDE_BASE],
        [NEW] = &request->labels[SIDE_NEW],
    };
    if (option == 'j')
        request->jobs = option_jobs(command);
    else if (option == FORMAT)
        options->format = format_named(command, optarg);
    else if (option == KIND)
        request->choice.kind = kind_named(command, optarg);
    else if (option == BY)
        request->choice.grouping = grouping_named(command, optarg);
    else if (option == FROM)
        request->choice.from = option_number(command, "--from", 0, 1e9);
    else if (option == TO)
        request->choice.to = option_number(command, "--to", 0, 1e9);
    else
        *texts[option] = optarg;
}

static void check_request(const struct command *command, const struct profile_request *request)
{
    const struct profile_kind *kind = request->choice.kind;
    bool has_measure = false;
    for (const struct profile_kind *other = profile_kinds; other->name; other++)
        has_measure |=
            (!kind || kind == other) && profile_measure_named(other, request->measure_name);
    if (!has_measure)
        usage_error(command, "%s has no measure '%s'", kind ? kind->name : "profile",
                    request->measure_name);
    if (kind && !kind->has_threads && request->choice.thread)
        usage_error(command, "%s have no threads", kind->title);
    if (kind && !kind->has_sources && request->choice.source)
        usage_error(command, "--source goes with --kind cpu, heap or sums");
    if (kind && kind->is_timeless &&
        (request->choice.process || profile_has_range(&request->choice)))
        usage_error(command, "%s have no processes or times", kind->title);
    if (!request->labels[SIDE_BASE] != !request->labels[SIDE_NEW])
        usage_error(command, "--base and --new go together");
    if (request->choice.to < request->choice.from)
        usage_error(command, "--to comes before --from");
}

static void check_output(const struct command *command, const struct options *options)
{
    if (strcmp(options->path, "-") == 0 && isatty(STDOUT_FILENO) &&
        options->format->write != profile_write_folded)
        usage_error(command, "name the file to write with -o, or use --format folded");
    if (bytes_end_with(bytes_of(options->path), BYTES(".db")) ||
        path_is_same(options->path, options->request.target))
        usage_error(command, "-o names the profile to write, and '%s' looks like its input",
                    options->path);
}

static bool write_profile(const struct options *options, const struct profile *profile,
                          struct error *error)
{
    struct output_file file;
    if (!output_file_open(&file, options->path, error))
        return false;
    options->format->write(file.stream, profile);
    return output_file_close(&file, error) &&
           (!profile->failures ||
            fail(error, "the profile lacks %zu of the traces, which could not be read",
                 profile->failures));
}

static int run(const struct command *command, int argc, char **argv)
{
    static const struct option long_options[] = {
        {"output", required_argument, NULL, 'o'},
        {"format", required_argument, NULL, FORMAT},
        {"kind", required_argument, NULL, KIND},
        {"measure", required_argument, NULL, MEASURE},
        {"process", required_argument, NULL, PROCESS},
        {"thread", required_argument, NULL, THREAD},
        {"source", required_argument, NULL, SOURCE},
        {"from", required_argument, NULL, FROM},
        {"to", required_argument, NULL, TO},
        {"by", required_argument, NULL, BY},
        {"where", required_argument, NULL, WHERE},
        {"base", required_argument, NULL, BASE},
        {"new", required_argument, NULL, NEW},
        {"jobs", required_argument, NULL, 'j'},
        {0},
    };
    struct options options = {.request.choice = {.to = INFINITY, .grouping = GROUP_BY_PROCESS},
                              .path = "-"};
    for (int option; (option = next_option(command, argc, argv, "o:j:", long_options)) != -1;)
        take_option(command, option, &options);
    if (argc - optind != 1)
        usage_error(command, "profile takes one trace, database or folder");
    options.request.target = argv[optind];
    options.format = options.format ? options.format : format_of_path(options.path);
    check_request(command, &options.request);
    check_output(command, &options);
    struct error error;
    struct profile profile;
    bool is_done = profile_build(&profile, &options.request, &error) &&
                   write_profile(&options, &profile, &error);
    profile_free(&profile);
    return is_done ? EXIT_DONE : report_failure(&error);
}

const struct command profile_command = {"profile", "draw a flame graph, or write a pprof profile",
                                        help, run};
