#include "query/trace_database.h"

#include "base/alloc.h"
#include "base/file.h"
#include "parser/format.h"
#include "process/supervisor.h"
#include "query/summary.h"
#include "query/trace_database.pb-c.h"
#include "storage/open.h"
#include "unpack/unpack.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/sendfile.h>
#include <unistd.h>

static struct bytes read_head(int fd, char *buffer, size_t capacity)
{
    ssize_t size = pread(fd, buffer, capacity, 0);
    return (struct bytes){buffer, size > 0 ? (size_t)size : 0};
}

static void convert_standard_input(void *context)
{
    struct convert_options *options = context;
    struct convert_result result;
    options->input = STDIN_FILENO;
    TraceDatabase__Ending ending = TRACE_DATABASE__ENDING__INIT;
    ending.outcome = convert_trace(options, &result);
    ending.error = result.error.message;
    parent_send(&ending.base);
}

static enum convert_outcome convert(int fd, const char *name, const char *output, bool sync,
                                    const struct convert_options *settings, struct error *error)
{
    struct convert_options options = settings ? *settings : (struct convert_options){0};
    options.input_name = name;
    options.output = output;
    options.sync = sync;
    struct supervisor supervisor = {convert_standard_input, &options,
                                    &trace_database__ending__descriptor, .input = fd};
    struct child child = {0};
    child_start(&child, &supervisor);
    TraceDatabase__Ending *ending = child_receive(&child, error);
    child_stop(&child);
    const enum convert_outcome outcome = ending ? ending->outcome : CONVERT_FAILED;
    if (ending)
        fail(error, "%s", ending->error);
    else
        fail(error, "%s: %s", name, error_without_subject(error->message, name));
    message_free(ending);
    return outcome;
}

static bool tell_problems(const char *path, struct error *error)
{
    sqlite3 *db = database_open_readonly(path, error);
    if (db)
        summary_print_problems(db, stderr);
    sqlite3_close(db);
    return db;
}

static bool copy_file(int fd, const char *path, struct error *error)
{
    int copy = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    ssize_t sent = copy;
    for (off_t offset = 0; copy >= 0 && (sent = sendfile(copy, fd, &offset, GIB)) > 0;)
        continue;
    bool is_whole = sent == 0 || fail_errno(error, "cannot write %s", path);
    if (copy >= 0)
        close(copy);
    return is_whole;
}

static bool make_room(struct trace_database *database, const struct convert_options *settings,
                      struct error *error)
{
    *database = (struct trace_database){0};
    if (!scratch_folder_make(&database->folder, settings ? settings->scratch : NULL, error))
        return false;
    database->path = xasprintf("%s/trace.db", database->folder.path);
    return true;
}

bool trace_database_of_file(struct trace_database *database, int fd, const char *name,
                            const struct convert_options *settings, struct error *error)
{
    if (!make_room(database, settings, error))
        return false;
    if (file_is_database(fd))
        return copy_file(fd, database->path, error);
    return convert(fd, name, database->path, false, settings, error) == CONVERT_WRITTEN &&
           tell_problems(database->path, error);
}

static int open_input(const char **path, struct error *error)
{
    bool is_standard_input = strcmp(*path, "-") == 0;
    int fd = is_standard_input ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                               : open(*path, O_RDONLY | O_CLOEXEC);
    *path = is_standard_input ? "standard input" : *path;
    if (fd < 0)
        fail_errno(error, "cannot open %s", *path);
    return fd;
}

bool trace_database_get(struct trace_database *database, const char *path,
                        const struct convert_options *settings, struct error *error)
{
    *database = (struct trace_database){0};
    const char *name = path;
    int fd = open_input(&name, error);
    if (fd < 0)
        return false;
    if (name == path && file_is_database(fd))
        database->path = xstrdup(path);
    bool is_done = database->path || trace_database_of_file(database, fd, name, settings, error);
    close(fd);
    return is_done;
}

void trace_database_release(struct trace_database *database)
{
    scratch_folder_remove(&database->folder);
    free(database->path);
    database->path = NULL;
}

bool trace_database_export(const char *path, const char *output,
                           const struct convert_options *settings, struct error *error)
{
    int fd = open_input(&path, error);
    if (fd < 0)
        return false;
    bool is_done =
        file_is_database(fd)
            ? fail(error, "%s is a database already, so there is nothing to export", path)
            : convert(fd, path, output, true, settings, error) == CONVERT_WRITTEN &&
                  tell_problems(output, error);
    close(fd);
    return is_done;
}

bool trace_database_may_start(int fd, const char *name, const struct convert_options *settings,
                              struct error *error)
{
    char *buffer = malloc(MIB);
    if (!buffer)
        return fail(error, "out of memory");
    struct bytes head = read_head(fd, buffer, MIB);
    /* In an archive, the trace may follow other files. */
    bool may_be = head.size < sizeof DATABASE_MAGIC || file_is_database(fd) ||
                  trace_format_of(head) || archive_type_of(head);
    free(buffer);
    if (may_be)
        return true;
    /* Only a conversion looks through compression. */
    struct trace_database trial;
    may_be = make_room(&trial, settings, error) && lseek(fd, 0, SEEK_SET) == 0 &&
             convert(fd, name, trial.path, false, settings, error) != CONVERT_NOT_A_TRACE;
    trace_database_release(&trial);
    lseek(fd, 0, SEEK_END);
    return may_be;
}
