#include "export/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

void draft_begin(struct draft *draft, struct lake *lake, struct parquet_schema schema)
{
    *draft = (struct draft){lake, {schema}, .lock = PTHREAD_MUTEX_INITIALIZER};
}

/* Writes the group, or with none the file's end. */
static void append(struct draft *draft, const struct parquet_group *group)
{
    if (draft->failure)
        return;
    draft->path = draft->path ? draft->path : lake_new_draft(draft->lake);
    char *path = lake_full_path(draft->lake, draft->path);
    FILE *out = fopen(path, "ae");
    if (out && group)
        parquet_write_group(&draft->writer, out, group);
    else if (out)
        parquet_write_end(&draft->writer, out);
    if (!out || fflush(out) != 0 || ferror(out))
        draft->failure = errno;
    else if (draft->lake->sync) /* The commit then has little to wait for. */
        sync_file_range(fileno(out), 0, 0, SYNC_FILE_RANGE_WRITE);
    if (out && fclose(out) != 0)
        draft->failure = errno;
    free(path);
}

void draft_add(struct draft *draft, struct parquet_rows *rows, struct parquet_group *group)
{
    if (!parquet_rows_count(rows))
        return;
    parquet_group_encode(group, rows);
    parquet_rows_clear(rows);
    pthread_mutex_lock(&draft->lock);
    append(draft, group);
    pthread_mutex_unlock(&draft->lock);
}

bool draft_finish(struct draft *draft, struct error *error)
{
    append(draft, NULL);
    parquet_writer_free(&draft->writer); /* Thousands may wait for one commit. */
    return !draft->failure ||
           fail(error, "cannot write to %s: %s", draft->lake->folder, strerror(draft->failure));
}

int64_t draft_submit(const struct draft *draft, int64_t table_id, const char *table,
                     const char *folder)
{
    int64_t id = catalog_run(
        draft->lake->ledger,
        "INSERT INTO lake_file (of_table, folder, bytes) VALUES (?, ?, ?) RETURNING id",
        CELLS(cell_integer(table_id), cell_text(folder), cell_integer(draft->writer.bytes)));
    char *path = lake_file_path(table, folder, id);
    lake_move(draft->lake, draft->path, path);
    free(path);
    return id;
}

void draft_discard(const struct draft *draft)
{
    char *path = draft->path ? lake_full_path(draft->lake, draft->path) : NULL;
    if (path)
        unlink(path);
    free(path);
}

void draft_free(struct draft *draft)
{
    parquet_writer_free(&draft->writer);
    free(draft->path);
    draft->path = NULL;
}
