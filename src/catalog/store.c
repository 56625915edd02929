#include "catalog/store.h"

#include "base/alloc.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/map.h"
#include "pipeline/convert.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

enum { STEM_MAX = 64, HASH_DIGITS = 16 };

char *store_database_path(const char *source, const char *content_hash)
{
    char stem[STEM_MAX + 1] = "trace";
    const char *name = path_name(source) + strspn(path_name(source), ".-");
    for (size_t i = 0; i < STEM_MAX && name[i] && name[i] != '.'; i++) {
        stem[i] = isalnum((unsigned char)name[i]) || name[i] == '-' ? name[i] : '_';
        stem[i + 1] = '\0';
    }
    return xasprintf(STORE_TRACES "/%s-%0*" PRIx64 ".db", stem, HASH_DIGITS,
                     hash_bytes(bytes_of(source), hash_bytes(bytes_of(content_hash), 0)));
}

static bool is_database_name(const char *name)
{
    const char *dash = strrchr(name, '-');
    return dash && strspn(dash + 1, "0123456789abcdef") == HASH_DIGITS &&
           strcmp(dash + 1 + HASH_DIGITS, ".db") == 0;
}

bool store_owns(const char *path)
{
    const struct bytes folder = BYTES(STORE_TRACES "/");
    return bytes_start_with(bytes_of(path), folder) && path_name(path) == path + folder.size &&
           is_database_name(path_name(path));
}

/* Opens one of the store's folders, or gives -1. */
static int open_folder(const struct catalog *catalog, const char *name)
{
    char *path = xasprintf("%s/%s", catalog->folder, name);
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    free(path);
    return fd;
}

bool store_has(const struct catalog *catalog, const char *path)
{
    char *file = xasprintf("%s/%s", catalog->folder, path);
    struct stat status;
    bool exists = stat(file, &status) == 0 && status.st_size > 0;
    free(file);
    return exists;
}

bool store_remove(const struct catalog *catalog, const char *path)
{
    if (!store_owns(path))
        return true;
    char *file = xasprintf("%s/%s", catalog->folder, path);
    char *draft =
        xasprintf("%s/" STORE_TRACES "/.%s" CONVERT_DRAFT_SUFFIX, catalog->folder, path_name(path));
    unlink(draft);
    bool is_gone = unlink(file) == 0 || errno == ENOENT;
    free(draft);
    free(file);
    return is_gone;
}

static bool is_litter(const char *name, const struct map *known)
{
    return strstr(name, CONVERT_DRAFT_SUFFIX) ||
           (is_database_name(name) && !map_find(known, hash_bytes(bytes_of(name), 0)));
}

/* Removes a folder's files: all of them, or given the known databases, only the litter. */
static void clear(const struct catalog *catalog, const char *name, const struct map *known)
{
    int fd = open_folder(catalog, name);
    if (fd < 0)
        return;
    DIR *folder = allocated(fdopendir(fd));
    // cppcheck-suppress readdirCalled ; readdir_r() is deprecated, and the stream is ours alone
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (!known || is_litter(entry->d_name, known))
            unlinkat(fd, entry->d_name, 0);
    closedir(folder);
}

static void sweep(struct catalog *catalog)
{
    struct map known = {0};
    for (sqlite3_stmt *row =
             catalog_query(catalog, "SELECT path FROM trace WHERE path NOT NULL", NULL, 0);
         catalog_step(catalog, row);)
        map_slot(&known, hash_bytes(bytes_of(path_name(column_text(row, 0))), 0));
    clear(catalog, STORE_TRACES, &known);
    clear(catalog, STORE_SCRATCH, NULL);
    map_free(&known);
}

struct catalog *store_open(const char *folder, enum catalog_access access, struct error *error)
{
    struct catalog *catalog = catalog_open(folder, access, error);
    if (!catalog)
        return NULL;
    int top = open_folder(catalog, ".");
    if (top >= 0 && faccessat(top, STORE_SCRATCH, F_OK, 0) == 0)
        sweep(catalog);
    if (top < 0 || (mkdirat(top, STORE_TRACES, 0777) != 0 && errno != EEXIST) ||
        (mkdirat(top, STORE_SCRATCH, 0777) != 0 && errno != EEXIST)) {
        fail_errno(error, "cannot write to %s", folder);
        catalog_close(catalog);
        catalog = NULL;
    }
    if (top >= 0)
        close(top);
    return catalog;
}

static void sync_folder(const struct catalog *catalog, const char *name)
{
    int fd = open_folder(catalog, name);
    if (fd >= 0) {
        fsync(fd);
        close(fd);
    }
}

void store_close(struct catalog *catalog, bool sync, bool is_tidy)
{
    if (!is_tidy)
        sweep(catalog);
    clear(catalog, STORE_SCRATCH, NULL); /* A worker may have died while it unpacked a member. */
    char *scratch = xasprintf("%s/" STORE_SCRATCH, catalog->folder);
    rmdir(scratch);
    free(scratch);
    if (sync) {
        sync_folder(catalog, STORE_TRACES);
        sync_folder(catalog, ".");
    }
    catalog_close(catalog);
}
