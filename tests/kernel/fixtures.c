#include "kernel/fixtures.h"

const char *slices(const char *database)
{
    return query(database, "SELECT coalesce(t.name, t.type), ts, dur, s.name "
                           "FROM slice s JOIN track t ON t.id = track_id ORDER BY s.id");
}

const char *samples(const char *database)
{
    return query(database, "SELECT t.name, ts, CAST(value AS INTEGER) "
                           "FROM counter c JOIN track t ON t.id = track_id ORDER BY c.id");
}

const char *flows(const char *database)
{
    return query(database, "SELECT a.ts, b.ts FROM flow JOIN slice a ON a.id = slice_out "
                           "JOIN slice b ON b.id = slice_in ORDER BY 1");
}

const char *args_of(const char *database, const char *table, const char *condition)
{
    return query(database,
                 "SELECT group_concat(key || '=' || coalesce(display_value, 'NULL'), ' ') FROM "
                 "(SELECT * FROM args WHERE arg_set_id = (SELECT arg_set_id FROM %s WHERE %s) "
                 "ORDER BY key)",
                 table, condition);
}
