#include "amend/amend.h"

#include "base/file.h"
#include "base/units.h"
#include "catalog/store.h"
#include "pipeline/draft.h"
#include "query/fanout.h"
#include "storage/open.h"

#include <unistd.h>

struct run {
    const struct amendment *amendment;
    struct amend_summary *summary;
    struct catalog *catalog;
    struct catalog_selection selection;
    bool was_amended; /* The database whose turn it is. */
};

static bool copy_pages(sqlite3 *original, sqlite3 *copy, struct error *error)
{
    sqlite3_backup *backup = sqlite3_backup_init(copy, "main", original, "main");
    if (backup)
        sqlite3_backup_step(backup, -1);
    return (backup && sqlite3_backup_finish(backup) == SQLITE_OK) ||
           fail(error, "%s", sqlite3_errmsg(copy));
}

static bool write_draft(const struct draft *draft, const char *path, sqlite3 *original,
                        const struct amendment *amendment, struct error *error)
{
    /* Nobody else knows of the draft. Copying brings the original's journal mode along. */
    static const char setup[] =
        "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF";
    sqlite3 *copy = NULL;
    struct error cause = {"cannot open a copy"};
    bool done =
        sqlite3_open_v2(draft->path, &copy, SQLITE_OPEN_READWRITE, "unix-none") == SQLITE_OK &&
        statements_run(copy, &cause, "%s", setup) && copy_pages(original, copy, &cause) &&
        statements_run(copy, &cause, "PRAGMA schema_version") &&
        statements_run(copy, &cause, "%s", setup);
    for (; done && amendment; amendment = amendment->then)
        done = amendment->apply(amendment->context, path, copy, &cause);
    sqlite3_close_v2(copy);
    return done || fail(error, "%s: %s", path, cause.message);
}

static bool inherit_access(const struct draft *draft, const char *path, struct error *error)
{
    struct stat status;
    if (stat(path, &status) != 0 || access(path, W_OK) != 0)
        return fail_errno(error, "cannot write %s", path);
    /* Only root can keep the owner, and some file systems have neither owners nor modes. */
    if (fchown(draft->fd, status.st_uid, status.st_gid) != 0)
        (void)!fchown(draft->fd, (uid_t)-1, status.st_gid);
    fchmod(draft->fd, status.st_mode & ACCESSPERMS);
    return true;
}

/* The original is opened again under the draft's lock, as another may just have replaced it. */
static bool replace(const char *path, const struct amendment *amendment, struct error *error)
{
    struct draft draft;
    if (!draft_open(&draft, path, -1, path, error))
        return false;
    struct error cause;
    sqlite3 *original = database_open_readonly(path, error);
    bool done = original && inherit_access(&draft, path, error) &&
                (statements_run(original, &cause, "BEGIN; PRAGMA schema_version") ||
                 fail(error, "%s: %s", path, cause.message)) &&
                write_draft(&draft, path, original, amendment, error) &&
                draft_commit(&draft, amendment->sync, error);
    sqlite3_close(original);
    draft_close(&draft);
    return done;
}

static bool amend_file(const char *path, const struct amendment *amendment, bool *is_amended,
                       struct error *error)
{
    sqlite3 *original = database_open_readonly(path, error);
    if (!original)
        return false;
    *is_amended = false;
    for (const struct amendment *step = amendment; step && !*is_amended; step = step->then)
        *is_amended = !step->is_done || !step->is_done(step->context, original);
    sqlite3_close(original);
    return !*is_amended || replace(path, amendment, error);
}

static bool work(void *context, const char *path, struct fanout_rows *rows, struct error *error)
{
    const struct run *run = context;
    bool is_amended = false;
    if (!amend_file(path, run->amendment, &is_amended, error))
        return false;
    fanout_emit(rows, CELLS(cell_integer(is_amended)));
    return true;
}

static bool take_row(void *context, size_t index, const struct cell *cells, int count,
                     struct error *error)
{
    (void)index, (void)count, (void)error;
    ((struct run *)context)->was_amended = cells[0].integer;
    return true;
}

static bool take_end(void *context, size_t index, const char *failure, struct error *error)
{
    (void)index, (void)error;
    struct run *run = context;
    if (failure)
        print_error(failure);
    run->summary->failed += failure != NULL;
    run->summary->amended += !failure && run->was_amended;
    run->summary->unchanged += !failure && !run->was_amended;
    return true;
}

/* Also of those that are unchanged now: the run that changed one may have been killed before this.
 */
static void note_sizes(const struct run *run)
{
    catalog_execute(run->catalog, "PRAGMA synchronous = %s; BEGIN",
                    run->amendment->sync ? "FULL" : "OFF");
    struct stat status;
    for (size_t i = 0; i < run->selection.paths.count; i++)
        if (stat(run->selection.paths.items[i], &status) == 0)
            catalog_run(
                run->catalog,
                "UPDATE trace SET database_bytes = ?1 WHERE id = ?2 AND database_bytes != ?1",
                CELLS(cell_integer(status.st_size),
                      cell_integer(run->selection.traces.items[i].id)));
    catalog_execute(run->catalog, "COMMIT");
}

static bool amend_folder(const char *folder, struct run *run, struct error *error)
{
    if (!(run->catalog = store_open(folder, CATALOG_WRITE, error)))
        return false;
    bool done = catalog_select(run->catalog, NULL, &run->selection, error) &&
                fanout_run(&(struct fanout){.paths = run->selection.paths.items,
                                            .count = run->selection.paths.count,
                                            .jobs = run->amendment->jobs,
                                            .context = run,
                                            .work_on_file = work,
                                            .take_row = take_row,
                                            .take_end = take_end},
                           error);
    note_sizes(run);
    store_close(run->catalog, run->amendment->sync, !run->summary->failed);
    return done;
}

bool amend(const char *path, const struct amendment *amendment, struct amend_summary *summary,
           struct error *error)
{
    *summary = (struct amend_summary){0};
    struct stat status;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        return amend_folder(path, &(struct run){amendment, summary}, error);
    bool is_amended = false;
    if (!amend_file(path, amendment, &is_amended, error))
        return false;
    ++*(is_amended ? &summary->amended : &summary->unchanged);
    return true;
}
