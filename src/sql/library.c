#include "sql/library.h"

#include "base/embedded.h"
#include "base/file.h"
#include "base/nearest.h"
#include "sql/other_modules.h"
#include "sql/token.h"

#include <errno.h>
#include <fts.h>
#include <stdio.h>
#include <stdlib.h>

#define SQL_FILE_BYTES_MAX (256 * MIB)

extern const struct embedded_file embedded_modules[];

enum origin { ORIGIN_PACKAGE, ORIGIN_OVERRIDING_PACKAGE, ORIGIN_STANDARD };

static bool read_all(FILE *file, const char *path, FILE *out, struct error *error)
{
    char block[16 * KIB];
    for (size_t size, total = 0; (size = fread(block, 1, sizeof block, file)) > 0;) {
        if (memchr(block, '\0', size))
            return fail(error, "%s is not UTF-8 text", path);
        if ((total += size) > SQL_FILE_BYTES_MAX)
            return fail(error, "%s is larger than 256 MiB, the limit for SQL", path);
        if (fwrite(block, 1, size, out) != size)
            return fail(error, "out of memory");
    }
    return !ferror(file) || fail_errno(error, "cannot read %s", path);
}

char *sql_read_file(const char *path, struct error *error)
{
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "re");
    char *text = NULL;
    size_t size = 0;
    FILE *out = file ? open_memstream(&text, &size) : NULL;
    bool is_whole =
        out ? read_all(file, path, out, error) : fail_errno(error, "cannot read %s", path);
    if (out && fclose(out) != 0)
        is_whole = fail(error, "out of memory");
    if (file && file != stdin)
        fclose(file);
    if (is_whole)
        return text;
    free(text);
    return NULL;
}

static void free_module(struct sql_module *module)
{
    sqlite3_free(module->name);
    sqlite3_free(module->path);
    if (!module->is_built_in)
        free((void *)module->sql.data);
}

/* From "a/b.sql", within a package that may be "". */
static char *module_name(const char *package, const char *path)
{
    char *name = sqlite3_mprintf("%s%s%.*s", package, *package ? "." : "",
                                 (int)(strlen(path) - strlen(".sql")), path);
    for (size_t i = 0; name && name[i]; i++)
        if (name[i] == '/')
            name[i] = '.';
    return name;
}

static int compare_modules(const void *a, const void *b)
{
    return strcmp(((const struct sql_module *)a)->name, ((const struct sql_module *)b)->name);
}

static void sort_modules(struct sql_library *library)
{
    qsort(library->modules.items, library->modules.count, sizeof *library->modules.items,
          compare_modules);
}

struct sql_library *sql_library_new(void)
{
    struct sql_library *library = calloc(1, sizeof *library);
    for (const struct embedded_file *file = embedded_modules; library && file->path; file++) {
        struct sql_module module = {module_name("", file->path),
                                    sqlite3_mprintf("built-in/%s", file->path),
                                    bytes_of(file->text), true, true};
        if (!module.name || !module.path || !LIST_PUSH(&library->modules, module)) {
            free_module(&module);
            sql_library_free(library);
            return NULL;
        }
    }
    if (library)
        sort_modules(library);
    return library;
}

void sql_library_free(struct sql_library *library)
{
    if (!library)
        return;
    LIST_FOR_EACH (module, &library->modules)
        free_module(module);
    LIST_FREE(&library->modules);
    free(library);
}

const struct sql_module *sql_library_find(const struct sql_library *library, struct bytes name)
{
    LIST_FOR_EACH (module, &library->modules)
        if (bytes_equal(bytes_of(module->name), name))
            return module;
    return NULL;
}

bool sql_module_matches(struct bytes pattern, struct bytes name)
{
    bool is_wild = bytes_equal(pattern, BYTES("*")) || bytes_end_with(pattern, BYTES(".*"));
    return is_wild ? bytes_start_with(name, bytes_head(pattern, pattern.size - 1))
                   : bytes_equal(name, pattern);
}

bool sql_module_is_public(const struct sql_module *module)
{
    return strcmp(module->name, "prelude") != 0 && module->name[0] != '_' &&
           !strstr(module->name, "._");
}

static struct bytes last_part(struct bytes name)
{
    const char *dot = memrchr(name.data, '.', name.size);
    return bytes_after(name, dot ? (size_t)(dot - name.data) + 1 : 0);
}

/* A module that has moved to another folder of its package keeps both ends of its name. */
static void consider(struct nearest *nearest, struct nearest *namesake, struct bytes name)
{
    nearest_consider(nearest, name);
    struct bytes rest = nearest->typed;
    if (bytes_equal(last_part(name), last_part(nearest->typed)) &&
        bytes_start_with(name, bytes_split(&rest, '.')))
        nearest_consider(namesake, name);
}

bool sql_library_fail_unknown(const struct sql_library *library, struct bytes name,
                              struct error *error)
{
    struct nearest nearest = {name}, namesake = {name};
    LIST_FOR_EACH (module, &library->modules)
        if (sql_module_is_public(module))
            consider(&nearest, &namesake, bytes_of(module->name));
    for (struct other_module other = {0}; other_module_next(&other);) {
        if (sql_module_matches(name, other.name))
            return fail(error, "Perfetto's module %.*s is not built in. " OTHER_MODULES_ADVICE,
                        BYTES_FORMAT(other.name));
        consider(&nearest, &namesake, other.name);
    }
    struct bytes meant = namesake.name.data && nearest.edits > 2 ? namesake.name : nearest.name;
    return fail(error, "no such module: %.*s; did you mean %.*s?",
                BYTES_FORMAT(bytes_head(name, 200)), BYTES_FORMAT(meant));
}

/* We have the internals that are macros, and no others. */
static bool needs_internals(struct bytes sql)
{
    FOR_EACH_TOKEN (token, sql)
        if (bytes_start_with(token.text, BYTES("__intrinsic_")) &&
            !token_is(token_at(sql, token.end), "!"))
            return true;
    return false;
}

/* Takes the module over, whatever becomes of it. */
static bool put_module(struct sql_library *library, struct sql_module module, enum origin origin,
                       struct error *error)
{
    struct sql_module *earlier =
        (struct sql_module *)sql_library_find(library, bytes_of(module.name));
    bool is_done = true;
    if (earlier && origin == ORIGIN_PACKAGE) {
        is_done = fail(
            error, "%s: there is already a module %s; name the package otherwise, with PATH@NAME",
            module.path, module.name);
    } else if (earlier && !(origin == ORIGIN_STANDARD && needs_internals(module.sql))) {
        free_module(earlier);
        *earlier = module;
        return true;
    } else if (!earlier) {
        if (LIST_PUSH(&library->modules, module))
            return true;
        is_done = fail(error, "out of memory");
    }
    free_module(&module);
    return is_done;
}

static bool add_file(struct sql_library *library, const char *path, const char *package,
                     const char *relative, enum origin origin, struct error *error)
{
    struct sql_module module = {module_name(package, relative), sqlite3_mprintf("%s", path),
                                bytes_of(sql_read_file(path, error)), origin == ORIGIN_STANDARD};
    if (module.sql.data && ((module.name && module.path) || fail(error, "out of memory")))
        return put_module(library, module, origin, error);
    free_module(&module);
    return false;
}

static bool add_folder(struct sql_library *library, const char *folder, const char *package,
                       enum origin origin, struct error *error)
{
    FTS *walk = fts_open((char *[]){(char *)folder, NULL}, FTS_LOGICAL | FTS_NOCHDIR, NULL);
    bool is_done = walk || fail_errno(error, "cannot read %s", folder);
    size_t files = 0;
    for (FTSENT *entry; is_done && (entry = fts_read(walk));) {
        bool is_sql = bytes_end_with(bytes_of(entry->fts_name), BYTES(".sql"));
        bool is_prelude = origin == ORIGIN_STANDARD && entry->fts_level == 1 &&
                          strncmp(entry->fts_name, "prelude", strlen("prelude")) == 0;
        if (entry->fts_level > 0 && (is_prelude || entry->fts_name[0] == '.')) {
            fts_set(walk, entry, FTS_SKIP);
        } else if (entry->fts_errno) {
            is_done =
                fail(error, "cannot read %s: %s", entry->fts_path, strerror(entry->fts_errno));
        } else if (entry->fts_info == FTS_F && entry->fts_level > 0 && is_sql) {
            const char *relative = entry->fts_path + strlen(folder);
            is_done = add_file(library, entry->fts_path, package, relative + (*relative == '/'),
                               origin, error);
            files++;
        }
    }
    if (walk)
        fts_close(walk);
    sort_modules(library);
    return is_done && (files || fail(error, "%s is not a folder that holds .sql files", folder));
}

bool sql_library_add_package(struct sql_library *library, const char *argument, bool overrides,
                             struct error *error)
{
    /* A folder's own name may hold an @. */
    char *whole = realpath(argument, NULL);
    const char *at = whole ? NULL : strrchr(argument, '@');
    struct bytes path = bytes_head(bytes_of(argument), at ? (size_t)(at - argument) : SIZE_MAX);
    while (path.size > 1 && bytes_end_with(path, BYTES("/")))
        path.size--;
    char *folder = sqlite3_mprintf("%.*s", BYTES_FORMAT(path));
    const char *package =
        !folder ? NULL
        : at    ? at + 1
                : path_name(whole && bytes_end_with(path, BYTES(".")) ? whole : folder);
    bool is_done = !package ? fail(error, "out of memory")
                   : !*package
                       ? fail(error, "%s: the package has no name", argument)
                       : add_folder(library, folder, package,
                                    overrides ? ORIGIN_OVERRIDING_PACKAGE : ORIGIN_PACKAGE, error);
    sqlite3_free(folder);
    free(whole);
    return is_done;
}

bool sql_library_override(struct sql_library *library, const char *folder, struct error *error)
{
    return add_folder(library, folder, "", ORIGIN_STANDARD, error);
}
