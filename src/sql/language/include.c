/* INCLUDE PERFETTO MODULE. */
#include "sql/language/engine.h"
#include "sql/language/outline.h"
#include "sql/other_modules.h"
#include "sql/statement.h"

enum { INCLUDE_DEPTH_MAX = 64 };

static struct inclusion *inclusion_of(const struct sql_session *session,
                                      const struct sql_module *module)
{
    LIST_FOR_EACH (inclusion, &session->inclusions)
        if (inclusion->module == module)
            return inclusion;
    return NULL;
}

static bool is_stored_and_current(struct sql_session *session, const struct sql_module *module)
{
    if (!relation_is_stored(session, BYTES(SQL_STORED_MODULES)))
        return false;
    sqlite3_stmt *row = connection_statement(&session->connection,
                                             "SELECT fingerprint FROM main." SQL_STORED_MODULES
                                             " WHERE module = ?");
    bool is_current =
        row && cell_bind(row, 1, cell_text(module->name)) == SQLITE_OK && statement_next(row) &&
        sqlite3_column_int64(row, 0) == outline_fingerprint(session->options.library, module);
    sqlite3_reset(row);
    return is_current;
}

bool include_is_stored(const struct object *object)
{
    const struct inclusion *inclusion = inclusion_of(object->session, object->module);
    if (!inclusion || !inclusion->is_stored)
        return false;
    sqlite3_stmt *row =
        connection_statement(&object->session->connection, "SELECT 1 FROM main." SQL_STORED_MODULES
                                                           " WHERE module = ? AND name = ?");
    bool is_listed = row && cell_bind(row, 1, cell_text(object->module->name)) == SQLITE_OK &&
                     cell_bind(row, 2, cell_text(object->name)) == SQLITE_OK && statement_next(row);
    sqlite3_reset(row);
    return is_listed && relation_is_stored(object->session, bytes_of(object->name));
}

/* So that it can be included again, once what it lacked is there. */
static void take_back(struct sql_session *session, const struct sql_module *module)
{
    struct fault fault = session->fault;
    session->fault = (struct fault){0};
    for (struct object *object = session->last; object;) {
        if (object->module != module) {
            object = object->earlier;
            continue;
        }
        if (object->space != SPACE_RELATION || !relation_remove(object, (struct place){0}))
            object_unregister(object);
        object = session->last;
    }
    fault_clear(&session->fault);
    session->fault = fault;
    struct inclusion *inclusion = inclusion_of(session, module);
    *inclusion = session->inclusions.items[--session->inclusions.count];
}

bool include_module(struct sql_session *session, const struct sql_module *module,
                    struct place place)
{
    const struct inclusion *earlier = inclusion_of(session, module);
    if (earlier)
        return earlier->is_done ||
               fault_at(&session->fault, place, "the module %s includes itself", module->name);
    struct script outer = session->script;
    if (outer.depth == INCLUDE_DEPTH_MAX)
        return fault_at(&session->fault, place, "includes are nested more than %d deep",
                        INCLUDE_DEPTH_MAX);
    struct source *source = source_new(module->path, module->sql);
    if (!source ||
        !LIST_PUSH(&session->inclusions,
                   (struct inclusion){module, false, is_stored_and_current(session, module)})) {
        source_free(source);
        return fault_no_memory(&session->fault);
    }
    source->earlier = session->sources;
    session->sources = source;
    session->script = (struct script){source, module, 0, outer.depth + 1};
    bool is_done = true, was_needed = session->is_script_needed;
    while (is_done && sql_has_next(session))
        is_done = execute_next(session) && execute_rest(session);
    session->script = outer;
    session->is_script_needed = was_needed;
    inclusion_of(session, module)->is_done = is_done;
    if (is_done)
        return true;
    take_back(session, module);
    fault_blame(&session->fault, "module", module->name, "included");
    return fault_add_step(&session->fault, place);
}

static bool refuse_unknown(struct sql_session *session, struct bytes pattern, struct place place)
{
    struct error error;
    sql_library_fail_unknown(session->options.library, pattern, &error);
    return fault_at(&session->fault, place, "%s", error.message);
}

static void warn_of_others(struct sql_session *session, struct place place, struct bytes first,
                           size_t count)
{
    char *where = place_name(place);
    struct error warning;
    if (count == 1)
        fail(&warning,
             "%s: warning: Perfetto's module %.*s is not built in, so what it defines is missing",
             where ? where : "", BYTES_FORMAT(first));
    else
        fail(&warning,
             "%s: warning: Perfetto's module %.*s and %zu more are not built in, so what they "
             "define is missing",
             where ? where : "", BYTES_FORMAT(first), count - 1);
    sqlite3_free(where);
    if (session->options.warn)
        session->options.warn(session->options.context, warning.message);
}

bool include_modules(struct sql_session *session, struct bytes pattern, struct place place)
{
    const struct sql_library *library = session->options.library;
    const struct sql_module *named = sql_library_find(library, pattern);
    if (named)
        return include_module(session, named, place);
    bool is_found = bytes_start_with(pattern, BYTES("prelude.")); /* Every session has those. */
    LIST_FOR_EACH (module, &library->modules) {
        if (!sql_module_matches(pattern, bytes_of(module->name)) ||
            module == session->script.module)
            continue;
        is_found = true;
        if (!include_module(session, module, place))
            return false;
    }
    size_t missing = 0;
    struct bytes first = NO_BYTES;
    for (struct other_module other = {0}; other_module_next(&other);)
        if (sql_module_matches(pattern, other.name) && !sql_library_find(library, other.name) &&
            missing++ == 0)
            first = other.name;
    if (missing)
        warn_of_others(session, place, first, missing);
    return is_found || missing || refuse_unknown(session, pattern, place);
}
