#include "batch/inputs/inputs.h"

#include "base/alloc.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/map.h"
#include "catalog/layouts.h"

#include <errno.h>
#include <fts.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define STREAM "-"

struct walk {
    struct input_share share;
    const char *output;
    input_visitor *visit;
    void *context;
    uint64_t *listing;
    struct bytes folder;
};

static uint64_t mix_time(uint64_t key, struct timespec time)
{
    return key_mix(key_mix(key, (uint64_t)time.tv_sec), (uint64_t)time.tv_nsec);
}

/* The share depends on `name`, which is the same wherever a machine has mounted the file. */
static void offer(const struct walk *walk, const char *file, const char *name,
                  const struct stat *status, const char *problem)
{
    if (walk->folder.data && layout_passes_over(file))
        return;
    *walk->listing += hash_bytes(bytes_of(name), problem ? 0 : (uint64_t)status->st_size);
    if (!input_share_has(walk->share, name))
        return;
    struct input input = {.file = file, .folder = walk->folder, .problem = problem};
    if (!problem) {
        input.size = status->st_size;
        input.modified_ms = status->st_mtim.tv_sec * 1000 + status->st_mtim.tv_nsec / 1000000;
        input.stamp =
            (int64_t)mix_time(mix_time((uint64_t)input.size, status->st_mtim), status->st_ctim);
    }
    walk->visit(walk->context, &input);
}

static bool is_left_out(const struct walk *walk, const FTSENT *folder)
{
    static const char *const names[] = {".git", ".hg", ".svn", ".snapshot", ".zfs"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(folder->fts_name, names[i]) == 0)
            return true;
    return path_is_same(folder->fts_path, walk->output) || layout_passes_over(folder->fts_path);
}

static void walk_folder(const struct walk *walk, char *root)
{
    FTS *tree = allocated(fts_open((char *[]){root, NULL}, FTS_LOGICAL | FTS_NOCHDIR, NULL));
    for (FTSENT *entry; (entry = fts_read(tree));) {
        const char *name = entry->fts_path + strlen(root);
        switch (entry->fts_info) {
        case FTS_D:
            if (is_left_out(walk, entry))
                fts_set(tree, entry, FTS_SKIP);
            break;
        case FTS_F:
            offer(walk, entry->fts_path, name, entry->fts_statp, NULL);
            break;
        case FTS_SLNONE:
            offer(walk, entry->fts_path, name, NULL, "it is a link to nothing");
            break;
        case FTS_DNR:
        case FTS_ERR:
        case FTS_NS:
            offer(walk, entry->fts_path, name, NULL, strerror(entry->fts_errno));
            break;
        default: /* Pipes, sockets, devices, and links back to a folder that we are in. */
            break;
        }
    }
    fts_close(tree);
}

/* Resolves the folder but keeps the file's own name, which may be that of a link. */
static char *absolute_path(const char *path)
{
    char *folder = path_folder(path), *resolved = realpath(folder, NULL);
    char *absolute =
        resolved ? xasprintf("%s/%s", resolved[1] ? resolved : "", path_name(path)) : xstrdup(path);
    free(folder);
    free(resolved);
    return absolute;
}

static void walk_path(const struct walk *walk, const char *path)
{
    struct stat status;
    const char *problem = stat(path, &status) != 0 ? strerror(errno) : NULL;
    char *absolute = !problem && S_ISDIR(status.st_mode) ? realpath(path, NULL) : NULL;
    if (absolute) {
        struct walk inner = *walk;
        inner.folder = bytes_of(absolute);
        walk_folder(&inner, absolute);
    } else {
        absolute = absolute_path(path);
        if (!problem && !S_ISREG(status.st_mode))
            problem = "it is not a regular file";
        offer(walk, absolute, path, &status, problem);
    }
    free(absolute);
}

static bool walk_list(const struct walk *walk, const char *path, struct error *error)
{
    FILE *list = strcmp(path, "-") == 0 ? stdin : fopen(path, "re");
    if (!list)
        return fail_errno(error, "cannot read the list %s", path);
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, list) > 0;) {
        const char *name = bytes_skip_bom(bytes_of(line)).data;
        line[strcspn(line, "\r\n")] = '\0';
        if (bytes_trim(bytes_of(name)).size && name[0] != '#')
            walk_path(walk, name);
    }
    bool is_read = !ferror(list) || fail_errno(error, "cannot read the list %s", path);
    free(line);
    if (list != stdin)
        fclose(list);
    return is_read;
}

static const char *stream_name(const struct inputs *inputs)
{
    return inputs->stream_name ? inputs->stream_name : "stdin";
}

static void offer_stream(const struct walk *walk, const char *name)
{
    *walk->listing += hash_bytes(bytes_of(name), 0);
    if (input_share_has(walk->share, name))
        walk->visit(walk->context,
                    &(struct input){name, .modified_ms = time(NULL) * 1000, .is_stream = true});
}

static size_t count_named(const struct inputs *inputs, const char *name)
{
    size_t count = 0;
    for (size_t i = 0; i < inputs->count; i++)
        count += strcmp(inputs->names[i], name) == 0;
    return count;
}

bool inputs_have_stream(const struct inputs *inputs)
{
    return count_named(inputs, STREAM);
}

char *inputs_first_name(const struct inputs *inputs)
{
    if (strcmp(inputs->names[0], STREAM) == 0)
        return xstrdup(stream_name(inputs));
    char *resolved = realpath(inputs->names[0], NULL);
    return resolved ? resolved : xstrdup(inputs->names[0]);
}

bool inputs_list(const struct inputs *inputs, const char *output, input_visitor *visit,
                 void *context, uint64_t *listing, struct error *error)
{
    *listing = 0;
    struct walk walk = {inputs->share, output, visit, context, listing};
    for (size_t i = 0; i < inputs->count; i++) {
        const char *input = inputs->names[i];
        if (strcmp(input, STREAM) == 0)
            offer_stream(&walk, stream_name(inputs));
        else if (input[0] != '@')
            walk_path(&walk, input);
        else if (!walk_list(&walk, input + 1, error))
            return false;
    }
    return true;
}

bool inputs_check(const struct inputs *inputs, const char *output, struct error *error)
{
    if (inputs_have_stream(inputs) && count_named(inputs, STREAM) + count_named(inputs, "@-") > 1)
        return fail(error, "standard input can be read only once");
    if (inputs_have_stream(inputs) && isatty(STDIN_FILENO))
        return fail(error, "- reads a tar from a pipe, but standard input is a terminal");
    for (size_t i = 0; i < inputs->count; i++) {
        const char *input = inputs->names[i];
        if (input[0] == '@' && strcmp(input, "@-") != 0 && access(input + 1, R_OK) != 0)
            return fail_errno(error, "cannot read the list %s", input + 1);
        if (path_is_same(input, output))
            return fail(error, "%s is both an input and the output; a folder inside it would do",
                        input);
    }
    return true;
}
