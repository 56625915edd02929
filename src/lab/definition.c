#include "lab/definition.h"

#include "base/alloc.h"
#include "base/file.h"
#include "base/hash.h"
#include "lab/embedded.h"
#include "lab/verdict.h"
#include "query/open.h"
#include "sql/language/outline.h"
#include "sql/statement.h"

#include <math.h>
#include <strings.h>

static const char *const column_names[] = {"name", "subject", "value", "unit", "better"};

static struct definition make_definition(const char *file, const char *sql)
{
    return (struct definition){file, sql, (int64_t)hash_bytes(bytes_of(sql), 0)};
}

definitions builtin_definitions(void)
{
    definitions list = {0};
    for (const struct embedded_file *file = embedded_metrics; file->path; file++) {
        struct buffer name = {0};
        buffer_printf(&name, "built-in/%s", path_name(file->path));
        VEC_PUSH(&list, make_definition(name.items, file->text));
    }
    return list;
}

/* Finds each metric column's position in the statement, or -1. */
static bool find_columns(sqlite3_stmt *statement, int *positions, struct error *error)
{
    for (int column = 0; column < METRIC_COLUMNS; column++) {
        int at = sqlite3_column_count(statement) - 1;
        while (at >= 0 && strcasecmp(sqlite3_column_name(statement, at), column_names[column]) != 0)
            at--;
        positions[column] = at;
        if (at < 0 && column != METRIC_BETTER)
            return fail(error,
                        "the result has no column '%s'; it needs name, subject, value and unit",
                        column_names[column]);
    }
    return true;
}

static struct cell text_at(sqlite3_stmt *statement, int position)
{
    const char *text = position < 0 ? NULL : column_text(statement, position);
    return cell_text(text ? text : "");
}

static bool read_row(sqlite3_stmt *statement, const int *positions, struct cell *row,
                     struct error *error)
{
    for (int column = 0; column < METRIC_COLUMNS; column++)
        row[column] = column == METRIC_VALUE ? cell_of_column(statement, positions[column])
                                             : text_at(statement, positions[column]);
    const char *name = row[METRIC_NAME].text.data, *direction = row[METRIC_BETTER].text.data;
    struct cell *value = &row[METRIC_VALUE];
    if (value->type == SQLITE_FLOAT && !isfinite(value->real))
        *value = CELL_NULL;
    if (cell_has_text(*value))
        return fail(error, "a value of %s is not a number", name);
    if (!*name && value->type != SQLITE_NULL)
        return fail(error, "a metric has no name");
    enum better better = *direction ? better_named(direction) : BETTER_LOWER;
    row[METRIC_BETTER] = cell_integer(better);
    return better != BETTER_COUNT ||
           fail(error, "'better' must be lower, higher or neither, not '%s'", direction);
}

static bool run_statement(sqlite3_stmt *statement, metric_receiver *receive, void *context,
                          struct error *error)
{
    int positions[METRIC_COLUMNS], code = 0;
    if (!find_columns(statement, positions, error))
        return false;
    while ((code = sqlite3_step(statement)) == SQLITE_ROW) {
        struct cell row[METRIC_COLUMNS];
        if (!read_row(statement, positions, row, error))
            return false;
        if (receive && row[METRIC_VALUE].type != SQLITE_NULL)
            receive(context, row);
    }
    return code == SQLITE_DONE || fail_statement(error, statement);
}

bool definition_run(const struct definition *definition, struct sql_session *session,
                    metric_receiver *receive, void *context, struct error *error)
{
    struct error cause;
    sqlite3_stmt *statement = sql_run(session, definition->file, definition->sql, error);
    bool done = statement && run_statement(statement, receive, context, &cause);
    return statement && sql_finish(session, error) &&
           (done || fail(error, "%s: %s", definition->file, cause.message));
}

bool definitions_add_file(definitions *list, const char *path, const struct sql_options *options,
                          struct error *error)
{
    char *sql = sql_read_file(path, error);
    if (!sql)
        return false;
    struct definition definition = make_definition(path, pool_copy(bytes_of(sql)).data);
    free(sql);
    struct sql_session *session = query_open_empty(options, error);
    bool runs = session && definition_run(&definition, session, NULL, NULL, error);
    sql_close(session);
    if (!runs)
        return false;
    /* The folder is left out, since a CI job's checkout moves from night to night. */
    definition.file = path_name(path);
    definition.is_from_user = true;
    definition.hash = outline_script_hash(options->library, bytes_of(definition.sql));
    VEC_FOR_EACH (other, list)
        if (strcmp(other->file, definition.file) == 0)
            return fail(error, "two metric files are called %s; rename one", definition.file);
    VEC_PUSH(list, definition);
    return true;
}
