#include "export/tables.h"

#include "amend/module_store.h"
#include "base/alloc.h"
#include "base/nearest.h"
#include "catalog/catalog.h"
#include "catalog/metric_store.h"
#include "export/label.h"
#include "query/open.h"
#include "query/rows.h"
#include "query/spelling.h"
#include "sql/language/outline.h"
#include "sql/tables/stored.h"
#include "storage/schema.h"

#include <ctype.h>
#include <fnmatch.h>

/* Perfetto's old names for the same rows and columns. */
static const struct {
    const char *table, *alias;
} aliases[] = {{"slice", "slices"}, {"ftrace_event", "raw"}};

/* These are not Perfetto's tables, and would repeat every slice, so they must be named in full. */
static const char *const joins[] = {"thread_slice", "process_slice", "thread_or_process_slice"};

static const char *const catalog_tables[ORIGINS] = {
    [FROM_METRIC] = "metric", [FROM_TAG] = "tag", [FROM_TRACE] = "trace"};

struct export_table *export_tables_find(const struct export_tables *tables, struct bytes name)
{
    VEC_FOR_EACH (table, tables)
        if (names_equal(bytes_of(table->name), name) ||
            (table->alias && names_equal(bytes_of(table->alias), name)))
            return table;
    return NULL;
}

const char *export_table_columns(const struct export_table *table)
{
    struct buffer text = {0};
    VEC_FOR_EACH (field, &table->fields)
        buffer_printf(&text, "%s%s %s", text.count ? ", " : "", field->name,
                      type_name(field->type));
    return text.items;
}

struct bytes export_table_lacks(const struct export_table *table, struct bytes columns)
{
    while (columns.data) {
        const struct bytes column = bytes_trim(bytes_split(&columns, ','));
        bool is_there = false;
        VEC_FOR_EACH (field, &table->fields) {
            char *spelled = xasprintf("%s %s", field->name, type_name(field->type));
            is_there |= bytes_equal(column, bytes_of(spelled));
            free(spelled);
        }
        if (!is_there)
            return column;
    }
    return NO_BYTES;
}

static struct export_table *add_table(struct export_tables *tables, struct bytes name,
                                      enum origin origin)
{
    VEC_PUSH(tables, (struct export_table){pool_copy(name).data, origin});
    VEC_PUSH(&VEC_LAST(tables)->fields, (struct parquet_field){"trace_id", SQLITE_INTEGER});
    return VEC_LAST(tables);
}

static void add_column(struct export_table *table, struct bytes name, int type)
{
    VEC_PUSH(&table->column_names, pool_copy(name).data);
    VEC_PUSH(&table->fields, (struct parquet_field){*VEC_LAST(&table->column_names), type});
}

/* A column gives way to trace_id, and to the one that readers make of the folders. */
static void make_names_unique(struct export_table *table)
{
    char **names = xcalloc(table->fields.count + 1, sizeof *names);
    int count = 0;
    append_unique_name(names, count++, LABEL_COLUMN);
    VEC_FOR_EACH (field, &table->fields) {
        append_unique_name(names, count, field->name);
        field->name = pool_copy(bytes_of(names[count++])).data;
    }
    while (count)
        free(names[--count]);
    free(names);
}

static bool is_large(struct stored *stored)
{
    const struct stored *base = stored_guess_base(stored);
    for (size_t i = 0; base && i < trace_schema.table_count; i++)
        if (names_equal(base->name, bytes_of(trace_schema.tables[i]->name)))
            return trace_schema.tables[i]->streamed;
    return names_equal(stored->name, BYTES("args"));
}

/* For `(SELECT x FROM ...) AS name` it is x, and otherwise the name itself. */
static struct bytes selected_name(struct bytes sql, struct bytes name)
{
    struct token selected = {0}, before = {0};
    FOR_EACH_TOKEN (token, sql) {
        if (token_is(before, "SELECT"))
            selected = token;
        if (token_is(before, "AS") && names_equal(token_name(token), name))
            return token_name(selected);
        before = token;
    }
    return name;
}

/* A view that joins has no declared type for what it takes from a computed column of these. */
static int declared_type(const struct export_tables *tables, const struct stored *view,
                         const struct stored_column *column)
{
    static const char *const sources[] = {"args", "slice"};
    if (column->type != SQLITE_NULL)
        return column->type;
    struct bytes name = selected_name(view->sql, column->name);
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        const struct export_table *source = export_tables_find(tables, bytes_of(sources[i]));
        for (size_t at = 0; source && at < source->column_names.count; at++)
            if (names_equal(name, bytes_of(source->column_names.items[at])))
                return source->fields.items[at + 1].type;
    }
    fatal("%s.%s has no declared type", view->name.data, column->name.data);
}

static void add_stored(struct export_tables *tables, struct stored *stored)
{
    const char *alias = NULL;
    for (size_t i = 0; i < COUNT_OF(aliases); i++) {
        if (names_equal(stored->name, bytes_of(aliases[i].alias)))
            return;
        alias = names_equal(stored->name, bytes_of(aliases[i].table)) ? aliases[i].alias : alias;
    }
    char *why = NULL;
    if (stored_describe(stored, &why) != SQLITE_OK)
        fatal("cannot list the columns of %s: %s", stored->name.data, why ? why : "out of memory");
    struct export_table *table = add_table(tables, stored->name, FROM_DATABASE);
    table->alias = alias;
    table->is_large = is_large(stored);
    LIST_FOR_EACH (column, &stored->columns)
        add_column(table, column->name, declared_type(tables, stored, column));
    make_names_unique(table);
}

static bool add_built_in(struct export_tables *tables, struct error *error)
{
    struct sql_session *session = query_open_empty(NULL, error);
    struct store *store = NULL;
    char *why = NULL;
    if (!session)
        return false;
    if (store_current(sql_connection(session), &store, &why) != SQLITE_OK)
        fatal("cannot list the tables: %s", why ? why : "out of memory");
    LIST_FOR_EACH (stored, &store->tables)
        if (stored->name.data[0] != '_')
            add_stored(tables, stored);
    sql_close(session);
    return true;
}

/* A metric's value is NUMERIC, which only a real can stand for. */
static void add_catalog(struct export_tables *tables)
{
    struct catalog *catalog = catalog_open_temporary(".");
    struct metric_writer writer = metric_writer_open(catalog);
    metric_writer_close(&writer);
    for (enum origin origin = FROM_METRIC; origin < ORIGINS; origin++) {
        struct export_table *table = add_table(tables, bytes_of(catalog_tables[origin]), origin);
        table->is_asked = true;
        for (sqlite3_stmt *row = catalog_query(
                 catalog,
                 "SELECT name, CASE type WHEN 'INTEGER' THEN ?2 WHEN 'TEXT' THEN ?3 ELSE ?4 END "
                 "FROM pragma_table_info(?1) WHERE name != 'trace_id'",
                 CELLS(cell_text(origin == FROM_METRIC ? "_metric_row" : table->name),
                       cell_integer(SQLITE_INTEGER), cell_integer(SQLITE_TEXT),
                       cell_integer(SQLITE_FLOAT)));
             catalog_step(catalog, row);)
            add_column(table, column_bytes(row, 0), sqlite3_column_int(row, 1));
    }
    catalog_close(catalog);
}

static bool is_plain_name(struct bytes name)
{
    for (size_t i = 0; i < name.size; i++)
        if (!isalnum((unsigned char)name.data[i]) && name.data[i] != '_')
            return false;
    return name.size;
}

static bool add_of_module(struct export_tables *tables, const struct outline *outline,
                          int64_t fingerprint, struct error *error)
{
    const char *module = outline->module->name;
    struct bytes name = token_name(outline->head.name);
    struct export_table *other = export_tables_find(tables, name);
    if (other && !other->module && outline->module->is_built_in) /* A view of the stored table. */
        return other->is_asked = true;
    if (other && other->module == module)
        return true;
    if (other || !is_plain_name(name))
        return fail(error, "cannot export %.*s of %s: %s", BYTES_FORMAT(name), module,
                    other ? "another table has that name"
                          : "a folder's name needs letters, digits and _ only");
    struct export_table *table = add_table(tables, name, FROM_DATABASE);
    table->module = module;
    table->fingerprint = fingerprint;
    bool is_typed = outline->head.columns.count;
    LIST_FOR_EACH (field, &outline->head.columns) {
        add_column(table, token_name(field->name), field->storage);
        is_typed &= field->storage != 0;
    }
    make_names_unique(table);
    return is_typed ||
           fail(error, "cannot export %s of %s: it must declare its columns and their types",
                table->name, module);
}

static bool add_modules(struct export_tables *tables, const struct export_options *options,
                        struct error *error)
{
    struct module_store chosen = {options->sql};
    bool is_done = true;
    VEC_FOR_EACH (pattern, &options->module_patterns)
        is_done = is_done && module_store_choose(&chosen, *pattern, error);
    VEC_FOR_EACH (module, &chosen.modules) {
        int64_t fingerprint = outline_fingerprint(options->sql.library, *module);
        for (struct outline outline = {*module}; outline_next(&outline);)
            is_done = is_done && (!module_table_is_storable(&outline) ||
                                  add_of_module(tables, &outline, fingerprint, error));
    }
    return is_done;
}

static bool matches(const char *pattern, const struct export_table *table)
{
    for (size_t i = 0; i < COUNT_OF(joins); i++)
        if (strcmp(table->name, joins[i]) == 0)
            return strcasecmp(pattern, table->name) == 0;
    return fnmatch(pattern, table->name, FNM_CASEFOLD) == 0 ||
           (table->alias && fnmatch(pattern, table->alias, FNM_CASEFOLD) == 0);
}

static bool ask_for(struct export_tables *tables, const char *pattern, struct error *error)
{
    struct nearest nearest = {bytes_of(pattern)};
    bool has_match = false;
    VEC_FOR_EACH (table, tables) {
        bool is_match = matches(pattern, table);
        table->is_asked |= is_match;
        has_match |= is_match;
        nearest_consider(&nearest, bytes_of(table->name));
    }
    if (has_match)
        return true;
    return nearest.name.data ? fail(error, "--tables: no table matches %s; did you mean %.*s?",
                                    pattern, BYTES_FORMAT(nearest.name))
                             : fail(error, "--tables: no table matches %s", pattern);
}

static bool is_of_modules(const struct export_table *table, const char *pattern)
{
    return table->module && sql_module_matches(bytes_of(pattern), bytes_of(table->module));
}

/* A --module of which --tables names no table is wanted whole. They may overlap, so all are judged
 * before any table is added. */
static void ask_for_modules(struct export_tables *tables, const struct export_options *options)
{
    VEC(const char *) whole = {0};
    VEC_FOR_EACH (pattern, &options->module_patterns) {
        bool is_narrowed = false;
        VEC_FOR_EACH (table, tables)
            is_narrowed |= table->is_asked && is_of_modules(table, *pattern);
        if (!is_narrowed)
            VEC_PUSH(&whole, *pattern);
    }
    VEC_FOR_EACH (pattern, &whole)
        VEC_FOR_EACH (table, tables)
            table->is_asked |= is_of_modules(table, *pattern);
    VEC_FREE(&whole);
}

bool export_tables_list(struct export_tables *tables, const struct export_options *options,
                        struct error *error)
{
    add_catalog(tables);
    if (!add_built_in(tables, error) || !add_modules(tables, options, error))
        return false;
    VEC_FOR_EACH (patterns, &options->table_patterns)
        for (struct bytes rest = bytes_of(*patterns); rest.data;)
            if (!ask_for(tables, pool_copy(bytes_trim(bytes_split(&rest, ','))).data, error))
                return false;
    if (!options->table_patterns.count)
        ask_for(tables, "*", error);
    ask_for_modules(tables, options);
    return true;
}
