#include "export/lake.h"

#include "base/alloc.h"
#include "base/file.h"
#include "base/folders.h"
#include "base/lock.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#define DRAFTS LAKE_STATE "/drafts"
#define ALIVE "alive"

enum { LAKE_FORMAT = 1, LOCK_RETRY_MICROSECONDS = 20000 };

/* In SQL: the folder that holds a file or folder, with its slash. */
#define FOLDER_OF(path) "rtrim(rtrim(" path ", '/'), replace(" path ", '/', ''))"

/* What must be on the disk before moves are committed, and before they are forgotten. */
static const char moving_files[] = "SELECT old_path FROM lake_move WHERE new_path NOT NULL "
                                   "UNION SELECT " FOLDER_OF("old_path") " FROM lake_move";
static const char changed_folders[] =
    "WITH RECURSIVE up (path) AS (SELECT ifnull(new_path, old_path) FROM lake_move "
    "UNION SELECT " FOLDER_OF("path") " FROM up) SELECT path FROM up WHERE path NOT GLOB '*[^/]'";

static const char schema[] =
    "CREATE TABLE lake (format INTEGER NOT NULL);\n"
    "CREATE TABLE lake_trace (\n"
    "  id INTEGER PRIMARY KEY,       -- its trace_id in every file\n"
    "  source TEXT NOT NULL,\n"
    "  content_hash TEXT NOT NULL,   -- empty if the source could not be read\n"
    "  UNIQUE (source, content_hash)\n"
    ");\n"
    "CREATE TABLE lake_table (\n"
    "  id INTEGER PRIMARY KEY,\n"
    "  name TEXT NOT NULL UNIQUE,\n"
    "  columns TEXT NOT NULL,\n"
    "  fingerprint INTEGER NOT NULL  -- of the module that last filled it, or 0\n"
    ");\n"
    "CREATE TABLE lake_file (\n"
    "  id INTEGER PRIMARY KEY AUTOINCREMENT,\n"
    "  of_table INTEGER NOT NULL,\n"
    "  folder TEXT NOT NULL,\n"
    "  bytes INTEGER NOT NULL\n"
    ");\n"
    "CREATE TABLE lake_piece (\n"
    "  of_trace INTEGER NOT NULL,\n"
    "  of_table INTEGER NOT NULL,\n"
    "  stamp INTEGER,                -- NULL if it was there, and is to be exported again\n"
    "  file INTEGER,                 -- NULL if it has no rows\n"
    "  PRIMARY KEY (of_trace, of_table)\n"
    ") WITHOUT ROWID;\n"
    "CREATE INDEX lake_piece_by_file ON lake_piece (file) WHERE file NOT NULL;\n"
    "CREATE TABLE lake_move (\n"
    "  id INTEGER PRIMARY KEY,\n"
    "  old_path TEXT NOT NULL,\n"
    "  new_path TEXT                 -- NULL to remove it\n"
    ");";

char *lake_full_path(const struct lake *lake, const char *path)
{
    return xasprintf("%s/%s", lake->folder, path);
}

char *lake_file_path(const char *table, const char *folder, int64_t file)
{
    return xasprintf("%s/%spart-%06" PRId64 ".parquet", table, folder, file);
}

char *lake_new_draft(struct lake *lake)
{
    return xasprintf(DRAFTS "/%s/%u", path_name(lake->drafts), lake->draft_count++);
}

void lake_move(struct lake *lake, const char *from, const char *to)
{
    catalog_run(lake->ledger, "INSERT INTO lake_move (old_path, new_path) VALUES (?, ?)",
                CELLS(cell_text(from), cell_text(to)));
}

void lake_remove(struct lake *lake, const char *path)
{
    lake_move(lake, path, NULL);
}

/* What has gone since needs no waiting for. */
static bool sync_path(const char *path, struct error *error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool is_done = (fd < 0 ? errno == ENOENT : fsync(fd) == 0 || errno == EINVAL) ||
                   fail_errno(error, "cannot write %s", path);
    if (fd >= 0)
        close(fd);
    return is_done;
}

/* Of the paths that `sql` gives. */
static bool sync_paths(const struct lake *lake, const char *sql, struct error *error)
{
    bool is_done = true;
    for (sqlite3_stmt *row = catalog_query(lake->ledger, sql, NULL, 0);
         catalog_step(lake->ledger, row);) {
        char *path = lake_full_path(lake, column_text(row, 0));
        is_done = is_done && (!lake->sync || sync_path(path, error));
        free(path);
    }
    return is_done;
}

/* One whose file is gone was made before a crash. */
static bool make_move(const struct lake *lake, const char *from, const char *to,
                      struct error *error)
{
    char *old_path = lake_full_path(lake, from), *old_folder = path_folder(old_path);
    char *new_path = to ? lake_full_path(lake, to) : NULL;
    char *new_folder = to ? path_folder(new_path) : NULL;
    bool is_done =
        (!to || folders_make(new_folder, error)) &&
        ((to ? rename(old_path, new_path) : unlink(old_path)) == 0 || errno == ENOENT ||
         fail_errno(error, "cannot %s %s", to ? "write" : "remove", to ? new_path : old_path));
    rmdir(old_folder); /* If that was the last file of a label. */
    free(old_path);
    free(old_folder);
    free(new_path);
    free(new_folder);
    return is_done;
}

static bool make_moves(const struct lake *lake, struct error *error)
{
    bool is_done = true;
    for (sqlite3_stmt *row = catalog_query(
             lake->ledger, "SELECT old_path, new_path FROM lake_move ORDER BY id", NULL, 0);
         catalog_step(lake->ledger, row);)
        is_done = is_done && make_move(lake, column_text(row, 0), column_text(row, 1), error);
    if (!is_done || !sync_paths(lake, changed_folders, error))
        return false;
    catalog_execute(lake->ledger, "DELETE FROM lake_move WHERE true");
    return true;
}

static bool check_format(const struct lake *lake, struct error *error)
{
    if (!catalog_run(lake->ledger, "SELECT 1 FROM sqlite_schema WHERE name = 'lake'", NULL, 0))
        catalog_execute(lake->ledger, "BEGIN; %s INSERT INTO lake VALUES (%d); COMMIT", schema,
                        LAKE_FORMAT);
    int64_t format = catalog_run(lake->ledger, "SELECT format FROM lake", NULL, 0);
    return format <= LAKE_FORMAT || fail(error,
                                         "%s: its format version is %" PRId64
                                         ", and this tracemill writes up to %d; upgrade tracemill",
                                         lake->folder, format, LAKE_FORMAT);
}

/* -1 on failure. */
static int take_lock(const char *folder, const char *name, struct error *error)
{
    char *path = xasprintf("%s/%s", folder, name);
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    enum lock_result result = LOCK_UNAVAILABLE;
    while (fd >= 0 && (result = lock_take(fd)) == LOCK_BUSY)
        usleep(LOCK_RETRY_MICROSECONDS);
    if (result != LOCK_TAKEN) {
        fail_errno(error, "cannot lock %s", path);
        if (fd >= 0)
            close(fd);
    }
    free(path);
    return result == LOCK_TAKEN ? fd : -1;
}

void lake_roll_back(struct lake *lake)
{
    catalog_close(lake->ledger);
    lake->ledger = NULL;
    if (lake->lock >= 0)
        close(lake->lock);
    lake->lock = -1;
}

bool lake_begin(struct lake *lake, struct error *error)
{
    bool is_ready = (lake->lock = take_lock(lake->state, "lock", error)) >= 0 &&
                    (lake->ledger = catalog_open(lake->state, CATALOG_CREATE, error));
    if (is_ready) /* With less than EXTRA, a power cut may undo a commit whose renames stay. */
        catalog_execute(lake->ledger, "PRAGMA synchronous = %s", lake->sync ? "EXTRA" : "OFF");
    if (!is_ready || !check_format(lake, error) || !make_moves(lake, error)) {
        lake_roll_back(lake);
        return false;
    }
    catalog_execute(lake->ledger, "BEGIN IMMEDIATE");
    return true;
}

bool lake_commit(struct lake *lake, struct error *error)
{
    bool is_done = sync_paths(lake, moving_files, error);
    if (is_done)
        catalog_execute(lake->ledger, "COMMIT");
    is_done = is_done && make_moves(lake, error);
    lake_roll_back(lake);
    return is_done;
}

static bool is_alive(const char *drafts)
{
    char *path = xasprintf("%s/" ALIVE, drafts);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool is_held = fd < 0 ? errno != ENOENT : lock_is_held_by_another(fd);
    if (fd >= 0)
        close(fd);
    free(path);
    return is_held;
}

/* Only under the lock, when no move is waiting for one of them. */
static void remove_dead_drafts(const struct lake *lake)
{
    char *parent = lake_full_path(lake, DRAFTS);
    DIR *runs = opendir(parent);
    // cppcheck-suppress readdirCalled ; readdir_r() is deprecated, and the stream is ours alone
    for (const struct dirent *run; runs && (run = readdir(runs));) {
        char *drafts = xasprintf("%s/%s", parent, run->d_name);
        if (run->d_name[0] != '.' && !is_alive(drafts))
            folder_remove(drafts);
        free(drafts);
    }
    if (runs)
        closedir(runs);
    free(parent);
}

/* Not mkdtemp(), whose folder other users of the lake could not clear away. */
static bool make_drafts_folder(struct lake *lake, struct error *error)
{
    for (unsigned number = 0; !lake->drafts || access(lake->drafts, F_OK) == 0; number++) {
        free(lake->drafts);
        lake->drafts = xasprintf("%s/" DRAFTS "/%u", lake->folder, number);
    }
    return folders_make(lake->drafts, error) &&
           (lake->alive = take_lock(lake->drafts, ALIVE, error)) >= 0;
}

bool lake_open(struct lake *lake, const char *folder, bool sync, struct error *error)
{
    *lake = (struct lake){folder, sync, .lock = -1, .alive = -1};
    lake->state = lake_full_path(lake, LAKE_STATE);
    if (!folders_make(lake->state, error) || !lake_begin(lake, error))
        return false;
    remove_dead_drafts(lake);
    bool is_open = make_drafts_folder(lake, error);
    lake_roll_back(lake);
    return is_open;
}

void lake_close(struct lake *lake)
{
    if (lake->alive >= 0) {
        close(lake->alive);
        if (lake_begin(lake, &(struct error){0}))
            remove_dead_drafts(lake);
        lake_roll_back(lake);
    }
    free(lake->state);
    free(lake->drafts);
}
