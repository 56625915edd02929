#include "profile/selection.h"

#include "base/units.h"
#include "catalog/side_files.h"
#include "query/open.h"
#include "query/rows.h"

#include <stdarg.h>
#include <sys/stat.h>

void profile_tell(const char *subject, const char *format, ...)
{
    struct error text, note;
    va_list values;
    va_start(values, format);
    vsnprintf(text.message, sizeof text.message, format, values);
    va_end(values);
    fail(&note, "%s: %s", subject, text.message);
    print_error(note.message);
}

/* No kind is in a log, so they are passed over without a word. */
static bool add_side(struct selection *selection, struct catalog *catalog,
                     const struct profile_request *request, enum profile_side side,
                     struct error *error)
{
    enum { SOURCE, PATH, IS_DAMAGED, SIDE_KIND, LABEL };
    const char *label = request->labels[side];
    const size_t before = selection->traces.count;
    sqlite3_stmt *row =
        catalog_prepare_where(catalog,
                              "source, ? || '/' || path, status = 'damaged',"
                              "  (SELECT kind FROM side_file WHERE side_file.id = trace.id), label",
                              request->where);
    if (row)
        cells_bind(row, CELLS(cell_text(catalog->folder)));
    while (statement_next(row)) {
        const struct bytes kind = column_bytes(row, SIDE_KIND);
        if (column_text(row, PATH) && !bytes_equal(kind, bytes_of(file_kind_name(FILE_LOG))) &&
            (!label || bytes_equal(column_bytes(row, LABEL), bytes_of(label))))
            VEC_PUSH(&selection->traces,
                     (struct selected_trace){column_copy(row, SOURCE), column_copy(row, PATH), side,
                                             sqlite3_column_int(row, IS_DAMAGED), kind.size});
    }
    if (!row || sqlite3_finalize(row) != SQLITE_OK)
        return fail(error, "--where: %s", sqlite3_errmsg(catalog->db));
    return selection->traces.count > before ||
           fail(error, "%s has no converted trace%s%s%s", request->target,
                label ? " with the label " : "", label ? label : "",
                request->where ? " that --where picks" : "");
}

static bool find_traces(struct selection *selection, const struct profile_request *request,
                        struct error *error)
{
    struct stat status;
    if (stat(request->target, &status) == 0 && S_ISDIR(status.st_mode)) {
        struct catalog *catalog = catalog_open(request->target, CATALOG_READ, error);
        if (!catalog)
            return false;
        side_files_find(catalog, request->where);
        const bool is_found = add_side(selection, catalog, request, SIDE_NEW, error) &&
                              (!request->labels[SIDE_BASE] ||
                               add_side(selection, catalog, request, SIDE_BASE, error));
        catalog_close(catalog);
        return is_found;
    }
    if (request->where || request->labels[SIDE_BASE])
        return fail(error,
                    "--where, --base and --new pick among a folder's traces, and %s is no folder",
                    request->target);
    if (!trace_database_get(&selection->converted, request->target, NULL, error))
        return false;
    VEC_PUSH(&selection->traces,
             (struct selected_trace){request->target, selection->converted.path});
    return true;
}

/* A kind may be chosen for the user if it can do all that was asked. */
static bool suits(const struct profile_kind *kind, const struct profile_request *request)
{
    const struct profile_choice *choice = &request->choice;
    return (!choice->kind || kind == choice->kind) &&
           profile_measure_named(kind, request->measure_name) &&
           (kind->has_threads || !choice->thread) && (kind->has_sources || !choice->source) &&
           (!kind->is_timeless || !(choice->process || profile_has_range(choice)));
}

/* For a measure that counts one source at a time: takes the first that the user's glob allows. */
static bool choose_source(struct sql_session *session, struct profile_choice *choice,
                          struct buffer *others)
{
    struct profile_sources sources = profile_sources_in(session, choice->measure);
    others->count = 0;
    VEC_FOR_EACH (source, &sources) {
        if (!choice->counted.name &&
            (!choice->source || sqlite3_strglob(choice->source, source->name) == 0))
            choice->counted = *source;
        else
            buffer_printf(others, "%s%s", others->count ? ", " : "", source->name);
    }
    /* With no source at all, the sum is 0, which has its own message. */
    const bool is_chosen = choice->counted.name || !sources.count;
    VEC_FREE(&sources);
    return is_chosen;
}

/* True, with the choice complete, if the trace has something suitable. */
static bool choose_in(struct selection *selection, struct sql_session *session,
                      struct profile_request *request)
{
    struct profile_choice chosen = {0};
    struct buffer kinds = {0};
    for (const struct profile_kind *kind = profile_kinds; kind->name; kind++) {
        if (!profile_kind_is_in(kind, session))
            continue;
        if (!chosen.kind && suits(kind, request)) {
            struct profile_choice choice = request->choice;
            choice.kind = kind;
            choice.measure = request->measure_name
                                 ? profile_measure_named(kind, request->measure_name)
                                 : profile_default_measure(kind, session);
            if (!choice.measure->sources ||
                choose_source(session, &choice, &selection->other_sources))
                chosen = choice;
        }
        if (kind != chosen.kind)
            buffer_printf(&kinds, "%s--kind %s", kinds.count ? ", " : "; it has ", kind->name);
    }
    if (chosen.kind || kinds.count) {
        selection->other_kinds.count = 0;
        buffer_append(&selection->other_kinds, buffer_bytes(&kinds));
    }
    VEC_FREE(&kinds);
    if (chosen.kind && !chosen.measure->sources)
        selection->other_sources.count = 0;
    if (chosen.kind)
        request->choice = chosen;
    return chosen.kind;
}

static bool explain_lack(const struct selection *selection, const struct profile_request *request,
                         struct error *error)
{
    const char *target = request->target, *kinds = buffer_bytes(&selection->other_kinds).data;
    if (selection->other_sources.count)
        return fail(error, "%s has no source '%s'; it has %s", target, request->choice.source,
                    selection->other_sources.items);
    if (request->choice.kind)
        return fail(error, "%s has no %s%s", target, request->choice.kind->title, kinds);
    if (*kinds)
        return fail(error, "%s has nothing that suits these options%s", target, kinds);
    return fail(error, "%s has no CPU samples, heapprofd allocations, heap graphs, sums or slices",
                target);
}

static void keep_only(struct selection *selection, bool side_files)
{
    size_t kept = 0;
    VEC_FOR_EACH (trace, &selection->traces)
        if (trace->is_side_file == side_files)
            selection->traces.items[kept++] = *trace;
    selection->side_files_left_out = side_files ? 0 : selection->traces.count - kept;
    selection->traces.count = kept;
}

/* The first trace that has anything suitable decides. Side files are not added to traces, and are
 * taken only if those have nothing. */
static bool choose(struct selection *selection, struct profile_request *request,
                   struct error *error)
{
    bool any_opened = false;
    for (int side_files = false; side_files <= true; side_files++) {
        VEC_FOR_EACH (trace, &selection->traces) {
            struct sql_session *session = trace->is_side_file == side_files
                                              ? query_open_database(trace->path, NULL, error)
                                              : NULL;
            any_opened |= session != NULL;
            const bool is_chosen = session && choose_in(selection, session, request);
            sql_close(session);
            if (is_chosen) {
                keep_only(selection, side_files);
                return true;
            }
        }
    }
    return any_opened && explain_lack(selection, request, error);
}

bool selection_make(struct selection *selection, struct profile_request *request,
                    struct error *error)
{
    *selection = (struct selection){0};
    return find_traces(selection, request, error) && choose(selection, request, error);
}

void selection_free(struct selection *selection)
{
    trace_database_release(&selection->converted);
    VEC_FREE(&selection->traces);
    VEC_FREE(&selection->other_kinds);
    VEC_FREE(&selection->other_sources);
}

static void tell_of_damage(const struct selection *selection, const struct profile_request *request,
                           enum profile_side side)
{
    size_t all = 0, damaged = 0;
    VEC_FOR_EACH (trace, &selection->traces) {
        all += trace->is_summed && trace->side == side;
        damaged += trace->is_summed && trace->side == side && trace->is_damaged;
    }
    if (damaged)
        profile_tell(
            request->labels[side] ? request->labels[side] : request->target,
            "damaged traces count too (%zu of %zu); --where \"status = 'ok'\" leaves them out",
            damaged, all);
}

void selection_tell(const struct selection *selection, const struct profile_request *asked,
                    const struct profile_choice *chosen)
{
    for (enum profile_side side = 0; side < SIDES; side++)
        tell_of_damage(selection, asked, side);
    if (selection->side_files_left_out)
        profile_tell(asked->target,
                     "the profiles and heap dumps beside its traces are left out (%zu); --where "
                     "can pick them by their format",
                     selection->side_files_left_out);
    if (!asked->choice.kind && selection->other_kinds.count)
        profile_tell(asked->target, "showing its %s%s too", chosen->kind->title,
                     selection->other_kinds.items);
    const bool is_named = asked->choice.source && chosen->counted.name &&
                          !strcmp(asked->choice.source, chosen->counted.name);
    if (selection->other_sources.count && !is_named)
        profile_tell(asked->target, "showing %s; --source picks one of its others: %s",
                     chosen->counted.name, selection->other_sources.items);
}
