#include "storage/open.h"

#include "base/alloc.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* F_GETLK still fails, so that SQLite never takes a journal for one whose writer has gone. */
static int control_file(int fd, int command, ...)
{
    va_list values;
    va_start(values, command);
    void *argument = va_arg(values, void *);
    va_end(values);
    int result = fcntl(fd, command, argument);
    bool has_no_locks = result < 0 && command == F_SETLK &&
                        (errno == ENOLCK || errno == EOPNOTSUPP || errno == ENOSYS);
    return has_no_locks ? 0 : result;
}

/* Unlike the choice of a VFS, this also reaches the files that SQL attaches. */
void database_allow_missing_locks(void)
{
    sqlite3_vfs *files = sqlite3_vfs_find(NULL);
    files->xSetSystemCall(files, "fcntl", (sqlite3_syscall_ptr)control_file);
}

bool file_is_database(int fd)
{
    char head[sizeof DATABASE_MAGIC];
    return pread(fd, head, sizeof head, 0) == sizeof head &&
           memcmp(head, DATABASE_MAGIC, sizeof head) == 0;
}

bool database_open_file(const char *path, sqlite3 **db, int flags)
{
    char *plain_path = xasprintf("%s%s", path[0] == '/' ? "" : "./", path);
    bool is_open = sqlite3_open_v2(plain_path, db, flags, NULL) == SQLITE_OK;
    free(plain_path);
    return is_open;
}

static bool read_pragma(sqlite3 *db, const char *sql, int *value)
{
    sqlite3_stmt *statement = NULL;
    bool done = sqlite3_prepare_v2(db, sql, -1, &statement, NULL) == SQLITE_OK &&
                sqlite3_step(statement) == SQLITE_ROW;
    *value = done ? sqlite3_column_int(statement, 0) : 0;
    sqlite3_finalize(statement);
    return done;
}

sqlite3 *database_open_readonly(const char *path, struct error *error)
{
    sqlite3 *db = NULL;
    int application = 0, version = 0;
    if (!database_open_file(path, &db, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX))
        fail(error, "%s: %s", path,
             sqlite3_system_errno(db) ? strerror(sqlite3_system_errno(db)) : sqlite3_errmsg(db));
    else if (!read_pragma(db, "PRAGMA application_id", &application) ||
             !read_pragma(db, "PRAGMA user_version", &version))
        fail(error, "%s: %s", path, sqlite3_errmsg(db));
    else if (application != DATABASE_APPLICATION_ID)
        fail(error, "%s: not a trace database written by tracemill", path);
    else if (version > DATABASE_FORMAT_VERSION)
        fail(error,
             "%s: its format version is %d, and this tracemill reads up to %d; upgrade tracemill",
             path, version, DATABASE_FORMAT_VERSION);
    else
        return db;
    sqlite3_close(db);
    return NULL;
}

bool database_remove_journals(const char *destination, struct error *error)
{
    static const char *const suffixes[] = {"-wal", "-shm", "-journal"};
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        char path[PATH_MAX + 16];
        snprintf(path, sizeof path, "%s%s", destination, suffixes[i]);
        if (unlink(path) != 0 && errno != ENOENT && errno != ENAMETOOLONG)
            return fail_errno(error, "cannot remove %s", path);
    }
    return true;
}
