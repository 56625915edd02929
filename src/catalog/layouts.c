#include "catalog/layouts.h"

#include "base/alloc.h"
#include "base/error.h"
#include "base/file.h"

#include <dirent.h>
#include <fcntl.h>
#include <regex.h>
#include <unistd.h>
#include <yajl/yajl_tree.h>

#define SIDECAR_SIZE_MAX (64 * MIB)
#define CROSSBENCH_RUN \
    "/([^/]+)/([^/]+)/stories/([^/]+)/(warmup_)?([0-9]+)/[0-9]+_(default|cold|warm|hot)"

enum expression { MACROBENCHMARK, CROSSBENCH, CROSSBENCH_LOG, CROSSBENCH_TARGET, CROSSBENCH_LINK };
enum { GROUPS_MAX = 8 };

static const char *const expressions[] = {
    [MACROBENCHMARK] = "/([^/_]+)_([^/]+)_iter([0-9]{3,})(-[A-Za-z]+)?(_[-0-9]{19})?"
                       "\\.(perfetto-)?trace(\\.[a-z0-9]+)?$",
    [CROSSBENCH] = CROSSBENCH_RUN "/[^/]+$",
    [CROSSBENCH_LOG] = CROSSBENCH_RUN "/[^/]+\\.log$",
    [CROSSBENCH_TARGET] = CROSSBENCH_RUN "$",
    [CROSSBENCH_LINK] = "/(first_run|last_run|session|(runs|sessions)/[0-9]+)$",
};

/* The groups of each expression that are tags. With a `value`, the group only has to be there. */
static const struct {
    enum expression expression;
    size_t group;
    const char *key, *value;
} captures[] = {
    {MACROBENCHMARK, 1, "benchmark"}, {MACROBENCHMARK, 2, "story"},
    {MACROBENCHMARK, 3, "run_index"}, {MACROBENCHMARK, 4, "left_out", "recorded under a profiler"},
    {CROSSBENCH, 1, "label"},         {CROSSBENCH, 2, "browser"},
    {CROSSBENCH, 3, "story"},         {CROSSBENCH, 4, "left_out", "a warm-up run"},
    {CROSSBENCH, 5, "run_index"},     {CROSSBENCH, 6, "temperature"},
};

static const struct {
    const char *key, *path[5];
} sidecar_fields[] = {
    {"device", {"context", "build", "device"}},
    {"model", {"context", "build", "model"}},
    {"build", {"context", "build", "fingerprint"}},
    {"sdk", {"context", "build", "version", "sdk"}},
    {"had_failures", {"success"}}, /* If it is false. */
};

static bool matches(enum expression expression, const char *path, regmatch_t groups[GROUPS_MAX])
{
    static regex_t compiled[COUNT_OF(expressions)];
    static bool is_compiled[COUNT_OF(expressions)];
    if (!is_compiled[expression] &&
        regcomp(&compiled[expression], expressions[expression], REG_EXTENDED) != 0)
        fatal("out of memory");
    is_compiled[expression] = true;
    return regexec(&compiled[expression], path, groups ? GROUPS_MAX : 0, groups, 0) == 0;
}

bool layout_read_path(const char *path, const char *below, tag_list *tags)
{
    regmatch_t groups[GROUPS_MAX];
    enum expression layout = strstr(path_name(path), "_iter") ? MACROBENCHMARK : CROSSBENCH;
    if ((layout == CROSSBENCH && !strstr(path, "/stories/")) || !matches(layout, path, groups))
        return false;
    for (size_t i = 0; i < COUNT_OF(captures); i++) {
        const regmatch_t *group = &groups[captures[i].group];
        if (captures[i].expression != layout || group->rm_so < 0)
            continue;
        struct bytes text = {path + group->rm_so, (size_t)(group->rm_eo - group->rm_so)};
        VEC_PUSH(tags, (struct tag){bytes_of(captures[i].key),
                                    captures[i].value ? bytes_of(captures[i].value) : text});
    }
    /* Macrobenchmark empties its folder each time, so a lab keeps each night in one of its own. */
    size_t size = below ? strcspn(below + 1, "/") : 0;
    if (layout == MACROBENCHMARK && size && below[size + 1])
        VEC_PUSH(tags, (struct tag){BYTES("label"), {below + 1, size}});
    return true;
}

bool layout_passes_over(const char *path)
{
    if (bytes_end_with(bytes_of(path), BYTES(".log")))
        return matches(CROSSBENCH_LOG, path, NULL);
    char *target = matches(CROSSBENCH_LINK, path, NULL) ? realpath(path, NULL) : NULL;
    bool is_alias = target && matches(CROSSBENCH_TARGET, target, NULL);
    free(target);
    return is_alias;
}

bool layout_is_sidecar(const char *path)
{
    return bytes_end_with(bytes_of(path), BYTES("benchmarkData.json")) ||
           strcmp(path_name(path), "cb.results.json") == 0;
}

bool layout_sidecar_gives(struct bytes key)
{
    for (size_t i = 0; i < COUNT_OF(sidecar_fields); i++)
        if (bytes_equal(key, bytes_of(sidecar_fields[i].key)))
            return true;
    return false;
}

static yajl_val read_json(int fd)
{
    struct stat status;
    if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode) ||
        (size_t)status.st_size > SIDECAR_SIZE_MAX)
        return NULL;
    char *text = xcalloc((size_t)status.st_size + 1, 1);
    bool is_read = lseek(fd, 0, SEEK_SET) == 0 && file_read(fd, text, (size_t)status.st_size);
    yajl_val json = is_read ? yajl_tree_parse(bytes_skip_bom(bytes_of(text)).data, NULL, 0) : NULL;
    free(text);
    return json;
}

void layout_read_sidecar(int fd, tag_list *tags)
{
    yajl_val json = read_json(fd);
    for (size_t i = 0; i < COUNT_OF(sidecar_fields); i++) {
        yajl_val field = yajl_tree_get(json, (const char **)sidecar_fields[i].path, yajl_t_any);
        const char *value = YAJL_IS_FALSE(field)    ? "1"
                            : YAJL_IS_NUMBER(field) ? YAJL_GET_NUMBER(field)
                                                    : YAJL_GET_STRING(field);
        if (value && *value)
            VEC_PUSH(tags,
                     (struct tag){bytes_of(sidecar_fields[i].key), pool_copy(bytes_of(value))});
    }
    yajl_tree_free(json);
}

static int is_sidecar_entry(const struct dirent *entry)
{
    return layout_is_sidecar(entry->d_name);
}

void layout_read_sidecars(const char *folder, tag_list *tags)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_sidecar_entry, alphasort);
    for (int i = 0; i < count; i++) {
        char *path = xasprintf("%s/%s", folder, entries[i]->d_name);
        int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        if (fd >= 0) {
            layout_read_sidecar(fd, tags);
            close(fd);
        }
        free(path);
        free(entries[i]);
    }
    free(entries);
}
