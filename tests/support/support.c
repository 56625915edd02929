#include "support/support.h"

#include "base/alloc.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/vec.h"

#include <ftw.h>
#include <inttypes.h>
#include <sqlite3.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static char *root;
static pid_t root_owner;

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    remove(path);
    return 0;
}

static void remove_root(void)
{
    if (getpid() == root_owner)
        nftw(root, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static const char *setting(const char *name)
{
    const char *value = getenv(name);
    cr_assert_not_null(value, "%s is not set; run the tests with 'make check'", name);
    return value;
}

static const char *keep(char *text)
{
    const char *kept = pool_copy(bytes_of(text)).data;
    free(text);
    return kept;
}

void enter_test_folder(void)
{
    const char *temporary = getenv("TMPDIR");
    root = xasprintf("%s/tracemill-test-XXXXXX", temporary ? temporary : "/tmp");
    cr_assert_not_null(mkdtemp(root));
    root_owner = getpid();
    atexit(remove_root);
    /* The test's own folder is one level down, so that it holds only what the test put there. */
    cr_assert(chdir(root) == 0 && mkdir("work", 0755) == 0 && chdir("work") == 0);
    const char *folder = keep(path_folder(setting("TRACEMILL")));
    setenv("PATH", keep(xasprintf("%s:%s", folder, setting("PATH"))), 1);
}

PRINTF_LIKE(1, 0) static const char *expand(const char *format, va_list values)
{
    char *text = NULL;
    cr_assert(vasprintf(&text, format, values) >= 0);
    return keep(text);
}

static struct run run_command(const char *command)
{
    cr_assert_not_null(root, "call enter_test_folder() first");
    const char *out = keep(xasprintf("%s/out", root)), *err = keep(xasprintf("%s/err", root));
    int status = system(keep(xasprintf("{ %s\n} </dev/null >'%s' 2>'%s'", command, out, err)));
    return (struct run){WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                        read_file(out).data, read_file(err).data};
}

struct run run(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    const char *command = expand(format, values);
    va_end(values);
    return run_command(command);
}

const char *run_ok(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    const char *command = expand(format, values);
    va_end(values);
    struct run result = run_command(command);
    cr_assert_eq(result.status, 0, "'%s' exited with %d:\n%s", command, result.status, result.err);
    return result.out;
}

static int append_row(void *context, int count, char **values, char **names)
{
    (void)names;
    for (int i = 0; i < count; i++)
        buffer_printf(context, "%s%c", values[i] ? values[i] : "NULL", i + 1 < count ? '|' : '\n');
    return 0;
}

const char *query(const char *database, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    const char *sql = expand(format, values);
    va_end(values);
    sqlite3 *db = NULL;
    struct buffer rows = {0};
    bool done = sqlite3_open_v2(database, &db, SQLITE_OPEN_READWRITE, NULL) == SQLITE_OK &&
                sqlite3_exec(db, sql, append_row, &rows, NULL) == SQLITE_OK;
    cr_assert(done, "%s: %s: %s", database, sql, sqlite3_errmsg(db));
    sqlite3_close(db);
    if (rows.count)
        rows.items[rows.count - 1] = '\0';
    return buffer_bytes(&rows).data;
}

/* The tests' own small files are what the fuzzers start from. */
static void keep_as_seed(struct bytes content)
{
    const char *folder = getenv("TRACEMILL_SEEDS");
    if (!folder || content.size > 16 * KIB)
        return;
    FILE *seed = fopen(keep(xasprintf("%s/%016" PRIx64, folder, hash_bytes(content, 0))), "wb");
    cr_assert(seed && file_write(fileno(seed), content.data, content.size));
    fclose(seed);
}

void write_file(const char *path, struct bytes content)
{
    FILE *file = fopen(path, "wb");
    cr_assert_not_null(file, "cannot write %s", path);
    cr_assert(file_write(fileno(file), content.data, content.size));
    fclose(file);
    keep_as_seed(content);
}

struct bytes read_file(const char *path)
{
    FILE *file = fopen(path, "rb");
    cr_assert_not_null(file, "cannot read %s", path);
    struct buffer content = {0};
    char chunk[65536];
    for (size_t size; (size = fread(chunk, 1, sizeof chunk, file)) > 0;)
        buffer_append(&content, (struct bytes){chunk, size});
    fclose(file);
    return buffer_bytes(&content);
}

const char *source_path(const char *relative)
{
    return keep(xasprintf("%s/%s", setting("TRACEMILL_SOURCE"), relative));
}

uint64_t random_next(uint64_t *state)
{
    uint64_t value = *state += 0x9e3779b97f4a7c15U; /* SplitMix64 */
    value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9U;
    value = (value ^ (value >> 27)) * 0x94d049bb133111ebU;
    return value ^ (value >> 31);
}
