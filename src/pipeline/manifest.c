#include "pipeline/manifest.h"

#include "model/machine.h"
#include "parser/text.h"
#include "parser/trace_time.h"

#include <yajl/yajl_tree.h>

/* yajl frees a tree by recursion, so its objects and arrays are counted first. */
enum { MANIFEST_BYTES_MAX = 4 * 1024 * 1024, MANIFEST_PARTS_MAX = 20000 };

struct reader {
    struct manifest *manifest;
    struct error *error;
    bool has_failed; /* The first fault is kept. Reading goes on, with NULL for what is wrong. */
};

#define REJECT(reader, ...) \
    ((void)((reader)->has_failed || ((reader)->has_failed = !fail((reader)->error, __VA_ARGS__))))

bool is_manifest(struct bytes content)
{
    struct bytes text = skip_spaces(bytes_skip_bom(content));
    return take_char(&text, '{') &&
           bytes_start_with(skip_spaces(text), BYTES("\"" MANIFEST_TYPE "\""));
}

static yajl_val optional(struct reader *reader, yajl_val object, const char *key, yajl_type type)
{
    static const char *const kinds[] = {[yajl_t_string] = "a string",
                                        [yajl_t_number] = "an integer",
                                        [yajl_t_object] = "an object",
                                        [yajl_t_array] = "an array"};
    yajl_val value = yajl_tree_get(object, (const char *[]){key, NULL}, yajl_t_any);
    if (!value || (value->type == type && (type != yajl_t_number || YAJL_IS_INTEGER(value))))
        return value;
    REJECT(reader, "%s must be %s", key, kinds[type]);
    return NULL;
}

static yajl_val required(struct reader *reader, yajl_val object, const char *key, yajl_type type)
{
    yajl_val value = optional(reader, object, key, type);
    if (!value)
        REJECT(reader, "missing required field: %s", key);
    return value;
}

static const char *text_of_value(yajl_val value)
{
    return pool_copy(bytes_of(YAJL_GET_STRING(value))).data;
}

const char *manifest_path(const char *path)
{
    while (path[0] == '.' && path[1] == '/')
        path += 2;
    return path;
}

static const char *path_of(yajl_val value)
{
    return value ? manifest_path(text_of_value(value)) : "";
}

static uint32_t clock_of(struct reader *reader, yajl_val name)
{
    for (uint32_t clock = CLOCK_KEY_REALTIME; name && clock <= CLOCK_KEY_BOOTTIME; clock++)
        if (strcmp(name->u.string, trace_time_clock_name(clock)) == 0)
            return clock;
    if (name)
        REJECT(reader, "unknown clock name: %s. Use one such as BOOTTIME, MONOTONIC or REALTIME",
               name->u.string);
    return 0;
}

/* 0 if no machine has that name. */
static uint64_t find_machine(const struct manifest *manifest, const char *name)
{
    for (size_t i = 0; i < manifest->machine_names.count; i++)
        if (strcmp(manifest->machine_names.items[i], name) == 0)
            return MANIFEST_FIRST_MACHINE + i;
    return 0;
}

static uint64_t declare_machine(struct reader *reader, yajl_val machine)
{
    struct manifest *manifest = reader->manifest;
    const char *name = text_of_value(required(reader, machine, "name", yajl_t_string));
    if (!name || !*name) {
        REJECT(reader, "machine: name must be non-empty");
        return 0;
    }
    if (!find_machine(manifest, name))
        VEC_PUSH(&manifest->machine_names, name);
    if (manifest->machine_names.count >= MACHINE_COUNT_MAX)
        REJECT(reader, "it names more than %d machines", MACHINE_COUNT_MAX - 1);
    return find_machine(manifest, name);
}

static void declare_file(struct reader *reader, yajl_val entry)
{
    struct manifest_file file = {path_of(required(reader, entry, "path", yajl_t_string))};
    yajl_val one = optional(reader, entry, "machine", yajl_t_object),
             several = optional(reader, entry, "machines", yajl_t_array);
    if (one && several)
        REJECT(reader, "machine and machines are mutually exclusive");
    if (one)
        file.machine = declare_machine(reader, one);
    for (size_t i = 0; several && i < several->u.array.len; i++) {
        yajl_val id = required(reader, several->u.array.values[i], "id", yajl_t_number);
        if (!id || id->u.number.i < 0 || id->u.number.i > UINT32_MAX) {
            REJECT(reader, "machines: id must be in [0, %u]", UINT32_MAX);
            break;
        }
        const uint64_t machine = declare_machine(reader, several->u.array.values[i]);
        *map_slot(&file.machines, (uint64_t)id->u.number.i) = machine;
        file.machine = id->u.number.i ? file.machine : machine;
    }
    VEC_PUSH(&reader->manifest->files, file);
}

static const struct manifest_file *file_of(struct reader *reader, yajl_val name)
{
    if (!name)
        return NULL;
    const char *path = path_of(name);
    VEC_FOR_EACH (file, &reader->manifest->files)
        if (strcmp(file->path, path) == 0)
            return file;
    REJECT(reader, "it names unknown file '%s', which must be the path of an entry in files", path);
    return NULL;
}

static bool has_machine(const struct manifest_file *file, uint64_t machine)
{
    MAP_FOR_EACH (entry, &file->machines)
        if (entry->value == machine)
            return true;
    return machine && file->machine == machine;
}

/* The `machine` and `clock` of an object that is about the file. */
static struct manifest_clock read_clock(struct reader *reader, yajl_val object,
                                        const struct manifest_file *file)
{
    const char *name = text_of_value(optional(reader, object, "machine", yajl_t_string));
    const uint64_t machine = name ? find_machine(reader->manifest, name) : file ? file->machine : 0;
    if (name && !file)
        REJECT(reader, "the machine name '%s' alone is ambiguous; name its file too", name);
    else if (name && !has_machine(file, machine))
        REJECT(reader, "'%s' is not a machine declared by file '%s'", name, file->path);
    else if (!name && file && file->machines.count)
        REJECT(reader, "'%s' is a multi-machine trace; also name the machine", file->path);
    return (struct manifest_clock){
        file, machine, clock_of(reader, optional(reader, object, "clock", yajl_t_string))};
}

static void read_link(struct reader *reader, yajl_val clocks, struct manifest_file *file)
{
    yajl_val target = required(reader, clocks, "sync_to", yajl_t_object),
             offset = optional(reader, clocks, "offset_ns", yajl_t_number);
    file->from = read_clock(reader, clocks, file);
    file->to = read_clock(reader, target,
                          file_of(reader, required(reader, target, "file", yajl_t_string)));
    file->offset_ns = offset ? offset->u.number.i : 0;
    if (file->offset_ns == INT64_MIN)
        REJECT(reader, "offset_ns is out of range");
}

static void read_attributes(struct reader *reader, yajl_val attributes)
{
    for (size_t i = 0; attributes && i < attributes->u.object.len; i++) {
        const char *key = attributes->u.object.keys[i];
        yajl_val value = attributes->u.object.values[i];
        if (!*key)
            REJECT(reader, "attributes: keys must be non-empty");
        if (!YAJL_IS_STRING(value) && !YAJL_IS_INTEGER(value))
            REJECT(reader, "attributes: '%s' must be a string or an integer", key);
        VEC_PUSH(&reader->manifest->attributes,
                 (struct manifest_attribute){pool_copy(bytes_of(key)).data, text_of_value(value),
                                             YAJL_IS_INTEGER(value) ? value->u.number.i : 0});
    }
}

static void read_fields(struct reader *reader, yajl_val root)
{
    struct manifest *manifest = reader->manifest;
    yajl_val version = required(reader, root, "version", yajl_t_number);
    if (version && version->u.number.i != 1)
        REJECT(reader, "unsupported version: %lld. Only version 1 is read", version->u.number.i);
    /* An entry may refer to a later one. */
    yajl_val files = optional(reader, root, "files", yajl_t_array);
    for (size_t i = 0; files && i < files->u.array.len && !reader->has_failed; i++)
        declare_file(reader, files->u.array.values[i]);
    for (size_t i = 0; files && i < manifest->files.count; i++) {
        yajl_val clocks = optional(reader, files->u.array.values[i], "clocks", yajl_t_object);
        if (clocks)
            read_link(reader, clocks, &manifest->files.items[i]);
    }
    yajl_val timeline = optional(reader, root, "trace_time", yajl_t_object);
    if (timeline && required(reader, timeline, "clock", yajl_t_string))
        manifest->timeline = read_clock(
            reader, timeline, file_of(reader, optional(reader, timeline, "file", yajl_t_string)));
    read_attributes(reader, optional(reader, root, "attributes", yajl_t_object));
}

bool manifest_read(struct manifest *manifest, struct bytes content, struct error *error)
{
    size_t parts = 0;
    for (size_t i = 0; i < MIN(content.size, MANIFEST_BYTES_MAX); i++)
        parts += content.data[i] == '{' || content.data[i] == '[';
    if (content.size > MANIFEST_BYTES_MAX || parts > MANIFEST_PARTS_MAX)
        return fail(error, "it is past the limit of 4 MiB and %d objects", MANIFEST_PARTS_MAX);
    char cause[256] = "";
    yajl_val root = yajl_tree_parse(pool_copy(bytes_skip_bom(content)).data, cause, sizeof cause);
    if (!root)
        return fail(error, "it is not JSON: %.*s", (int)strcspn(cause, "\n"), cause);
    struct reader reader = {manifest, error};
    read_fields(&reader, required(&reader, root, MANIFEST_TYPE, yajl_t_object));
    yajl_tree_free(root);
    return !reader.has_failed;
}
