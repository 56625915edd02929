#include "catalog/revision.h"

#include "base/alloc.h"
#include "parser/proto/families.h"
#include "storage/open.h"

void revision_make_table(const struct catalog *catalog)
{
    catalog_execute(catalog, "CREATE TABLE IF NOT EXISTS main._revision "
                             "(trace_id INTEGER PRIMARY KEY, revision INTEGER NOT NULL)");
}

void revision_note(struct catalog *catalog, int64_t trace_id)
{
    catalog_run(catalog, "REPLACE INTO _revision VALUES (?, " IMPORT_REVISION ")",
                CELLS(cell_integer(trace_id)));
}

#define COUNT_UNREAD                                              \
    "SELECT count(content_hash) FROM trace WHERE NOT superseded " \
    "AND (status = 'skipped' OR status = 'failed' AND error GLOB 'not a trace*')"

int64_t revision_count_unread(struct catalog *catalog)
{
    return catalog_run(catalog,
                       database_has_table(catalog->db, "_revision") ? COUNT_UNREAD
                           " AND NOT " TRACE_IS_FINAL
                                                                    : COUNT_UNREAD,
                       NULL, 0);
}

bool revision_would_add_to(const struct catalog *catalog, const char *path)
{
    static const char left_out[] =
        "SELECT name = 'tracemill_other_machine_packets', idx FROM stats WHERE value > 0 "
        "AND name IN ('tracemill_other_machine_packets', 'tracemill_packets_not_imported')";
    enum { IS_MACHINE, PACKET_FIELD };
    struct error unused;
    char *file = xasprintf("%s/%s", catalog->folder, path);
    sqlite3 *db = database_open_readonly(file, &unused);
    sqlite3_stmt *row = db ? statement_prepare(db, left_out) : NULL;
    bool would_add = !row;
    while (!would_add && statement_next(row))
        would_add = sqlite3_column_int(row, IS_MACHINE) ||
                    families_of((uint32_t)sqlite3_column_int64(row, PACKET_FIELD));
    would_add |= sqlite3_finalize(row) != SQLITE_OK;
    sqlite3_close(db);
    free(file);
    return would_add;
}
