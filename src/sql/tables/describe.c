/* Works out how each column of a stored table or view is made. Whatever is not understood is left
 * to SQLite, so it is only slower. */
#include "sql/frame/compare.h"
#include "sql/statement.h"
#include "sql/tables/stored.h"
#include "sql/tables/view.h"

#define ALL_FIELDS UINT64_MAX

static bool mentions(struct bytes sql, const char *word)
{
    return token_named(sql, bytes_of(word)).kind != TOKEN_END;
}

static bool has_rowid_named_id(const struct stored *table)
{
    static const char key[] = "id INTEGER PRIMARY KEY";
    const char *sql = table->sql.data, *at = strstr(sql, key);
    return at && strchr(" ,(", at[-1]) && strchr(",\n)", at[sizeof key - 1]) &&
           !strcasestr(sql, "WITHOUT") && !strcasestr(sql, "COLLATE");
}

/* The source of a view whose rows can be asked for a few at a time. A subquery in its condition
 * would run again each time. */
static struct stored *source_of(const struct stored *table, struct view *view)
{
    return !table->root && view_parse(table->sql, view) && !mentions(view->condition, "SELECT")
               ? store_find(table->store, view->source)
               : NULL;
}

const struct stored *stored_guess_base(struct stored *table)
{
    if (table->is_guessed)
        return table->guessed_base;
    table->is_guessed = true; /* At once, in case a view stands on itself. */
    struct view view;
    struct stored *source = source_of(table, &view);
    struct bytes first = source ? view_take_item(&view.items, NULL) : NO_BYTES;
    if (table->root && has_rowid_named_id(table))
        table->guessed_base = table;
    else if (source && (names_equal(first, BYTES("id")) || names_equal(first, BYTES("*"))))
        table->guessed_base = stored_guess_base(source);
    return table->guessed_base;
}

int stored_find_column(const struct stored *table, struct bytes name)
{
    for (size_t i = 0; i < table->columns.count; i++)
        if (names_equal(table->columns.items[i].name, name))
            return (int)i;
    return -1;
}

static int type_of_values(struct bytes declared_type)
{
    if (affinity_of_type(declared_type) == AFFINITY_TEXT)
        return SQLITE_TEXT;
    if (names_equal(declared_type, BYTES("REAL")))
        return SQLITE_FLOAT;
    return names_equal(declared_type, BYTES("INTEGER")) ||
                   names_equal(declared_type, BYTES("BIGINT"))
               ? SQLITE_INTEGER
               : SQLITE_NULL;
}

static void make_of_field(struct stored *table, struct stored_column *column, int field)
{
    column->making = MADE_OF_FIELD;
    column->fields = COLUMN_BIT(field);
    table->reals |= column->type == SQLITE_FLOAT ? column->fields : 0;
    table->texts |= column->type == SQLITE_TEXT ? column->fields : 0;
}

static int list_columns(struct stored *table)
{
    enum { NAME = 1, TYPE, DEFAULT = 4, KEY, HIDDEN, NOT_STORED = 2 };
    struct store *store = table->store;
    char *sql = sqlite3_mprintf("PRAGMA main.table_xinfo(%Q)", table->name.data);
    sqlite3_stmt *row = NULL;
    int code = sql ? sqlite3_prepare_v2(store->connection->db, sql, -1, &row, NULL) : SQLITE_NOMEM;
    sqlite3_free(sql);
    bool has_fields = table->root && has_rowid_named_id(table);
    for (int field = 0; code == SQLITE_OK && statement_next(row);) {
        struct stored_column column = {column_bytes(row, NAME), column_bytes(row, TYPE),
                                       .fields = ALL_FIELDS};
        column.type = type_of_values(column.declared_type);
        bool is_stored = sqlite3_column_int(row, HIDDEN) != NOT_STORED;
        if (has_fields && sqlite3_column_int(row, KEY)) {
            table->id = (int)table->columns.count;
            make_of_field(table, &column, FIELD_ROWID);
        } else if (has_fields && is_stored && field < FIELD_ROWID && column.type != SQLITE_NULL &&
                   sqlite3_column_type(row, DEFAULT) == SQLITE_NULL) {
            make_of_field(table, &column, field);
        }
        field += is_stored;
        if ((code = store_keep(store, &column.name)) == SQLITE_OK &&
            (code = store_keep(store, &column.declared_type)) == SQLITE_OK)
            code = LIST_PUSH(&table->columns, column) ? SQLITE_OK : SQLITE_NOMEM;
    }
    int ending = sqlite3_finalize(row);
    return code == SQLITE_OK ? ending : code;
}

/* What a view's expressions can name. */
struct scope {
    const struct stored *source;
    struct bytes alias;
    char **error;
    int code;
};

static const struct stored_column *column_named(const struct stored *table, struct bytes name)
{
    int column = table ? stored_find_column(table, name) : -1;
    return column < 0 ? NULL : &table->columns.items[column];
}

static const struct stored_column *as_column(const struct scope *scope, struct bytes expression)
{
    struct bytes names[2];
    if (expression_matches(expression, "?", names))
        return column_named(scope->source, names[0]);
    return expression_matches(expression, "?.?", names) && names_equal(names[0], scope->alias)
               ? column_named(scope->source, names[1])
               : NULL;
}

static bool is_integer_field(const struct stored_column *column)
{
    return column && column->making == MADE_OF_FIELD && column->type == SQLITE_INTEGER;
}

/* Any name that could be a column of the source is taken to be one. */
static uint64_t fields_read(const struct scope *scope, struct bytes expression)
{
    uint64_t fields = 0;
    struct token before[2] = {0};
    FOR_EACH_TOKEN (token, expression) {
        bool is_foreign =
            token_is(before[0], ".") && !names_equal(token_name(before[1]), scope->alias);
        const struct stored_column *column =
            token_is_name(token) ? column_named(scope->source, token_name(token)) : NULL;
        if (column && !is_foreign)
            fields |= column->fields;
        if (token_is(token, "rowid") || token_is(token, "oid") || token_is(token, "_rowid_"))
            fields = ALL_FIELDS;
        before[1] = before[0];
        before[0] = token;
    }
    return fields;
}

static struct stored *described(struct scope *scope, struct bytes name)
{
    struct stored *table = store_find(scope->source->store, name);
    if (table && scope->code == SQLITE_OK)
        scope->code = stored_describe(table, scope->error);
    return scope->code == SQLITE_OK ? table : NULL;
}

static bool read_constant(const struct scope *scope, struct bytes term, int64_t *value)
{
    if (!expression_matches(term, VIEW_ORIGIN, NULL))
        return bytes_to_int(term, 10, value);
    sqlite3_stmt *row = connection_statement(scope->source->store->connection,
                                             "SELECT ts FROM main._origin WHERE id = 0");
    bool is_known = statement_next(row) && sqlite3_column_type(row, 0) == SQLITE_INTEGER;
    *value = is_known ? sqlite3_column_int64(row, 0) : 0;
    sqlite3_reset(row);
    return is_known;
}

/* Such as `id - parent_gap`, or `since_origin + dur + 12345`. */
static bool make_of_sum(const struct scope *scope, struct bytes expression,
                        struct stored_column *column)
{
    struct stored_column sum = {column->name, column->declared_type, MADE_OF_SUM, SQLITE_INTEGER};
    char sign = '\0';
    const struct stored_column *field = as_column(scope, expression_take_term(&expression, &sign));
    if (!is_integer_field(field) || !sign)
        return false;
    sum.fields = field->fields;
    sum.first_term = __builtin_ctzll(field->fields);
    struct bytes rest = expression;
    char next_sign = '\0';
    field = as_column(scope, expression_take_term(&rest, &next_sign));
    if (is_integer_field(field) && field->fields != sum.fields) {
        sum.fields |= field->fields;
        sum.is_difference = sign == '-';
        expression = rest;
        sign = next_sign;
    }
    if (sign && (sign == '-' || !read_constant(scope, bytes_trim(expression), &sum.constant)))
        return false;
    *column = sum;
    return true;
}

static void find_lookup(struct scope *scope, struct bytes expression, struct stored_column *column)
{
    enum { VALUE, TABLE, ALIAS, QUALIFIER, KEY, QUALIFIED_KEY, NAMES };
    struct bytes names[NAMES];
    bool is_qualified =
        expression_matches(expression, "(SELECT ? FROM ? ? WHERE ?.id = ?.?)", names);
    if ((!is_qualified &&
         !expression_matches(expression, "(SELECT ? FROM ? ? WHERE ?.id = ?)", names)) ||
        !names_equal(names[ALIAS], names[QUALIFIER]))
        return;
    struct stored *table = described(scope, names[TABLE]);
    bool is_outer =
        is_qualified ? !names_equal(names[KEY], names[ALIAS]) : !column_named(table, names[KEY]);
    if (table && table->root && table->id >= 0 && is_outer && column_named(table, names[VALUE]) &&
        is_integer_field(column_named(scope->source, names[is_qualified ? QUALIFIED_KEY : KEY]))) {
        column->lookup = table;
        column->lookup_column = stored_find_column(table, names[VALUE]);
    }
}

/* SQLite declares no type for an expression, even one that has an affinity. */
static struct bytes infer_type(struct scope *scope, struct bytes expression)
{
    struct token tokens[5] = {token_at(expression, 0)};
    for (size_t i = 1; i < COUNT_OF(tokens); i++)
        tokens[i] = token_at(expression, tokens[i - 1].end);
    if (token_is(tokens[0], "CASE") &&
        token_at(expression, token_named(expression, BYTES("THEN")).end).kind == TOKEN_STRING)
        return BYTES("TEXT");
    if (!token_is(tokens[1], "SELECT") || !token_is(tokens[3], "FROM"))
        return BYTES("");
    const struct stored_column *selected =
        column_named(described(scope, token_name(tokens[4])), token_name(tokens[2]));
    return selected ? selected->declared_type : BYTES("");
}

static void make_of_expression(struct scope *scope, struct bytes expression,
                               struct stored_column *column)
{
    struct bytes cast = expression_take_cast(&expression);
    if (cast.data)
        column->declared_type = cast;
    if ((!cast.data || type_of_values(cast) == SQLITE_INTEGER) &&
        make_of_sum(scope, expression, column)) {
        column->declared_type = cast.data ? cast : BYTES("INTEGER");
        return;
    }
    if (!column->declared_type.size)
        column->declared_type = infer_type(scope, expression);
    column->type = type_of_values(column->declared_type);
    column->fields = fields_read(scope, expression);
    const struct stored *base = scope->source->base;
    if (__builtin_popcountll(column->fields) != 1 || column->type == SQLITE_NULL ||
        column->fields & (base->reals | base->texts | COLUMN_BIT(FIELD_ROWID)))
        return;
    column->making = MADE_OF_KEY;
    if (!cast.data)
        find_lookup(scope, expression, column);
}

static void copy_making(struct stored_column *column, const struct stored_column *from)
{
    struct bytes name = column->name;
    *column = *from;
    column->name = name;
}

static int describe_view(struct stored *table, char **error)
{
    struct view view;
    struct stored *source = source_of(table, &view);
    struct scope scope = {source, view.alias, error,
                          source ? stored_describe(source, error) : SQLITE_OK};
    if (!source || scope.code != SQLITE_OK)
        return scope.code;
    struct stored_column *column = table->columns.items, *end = column + table->columns.count;
    for (struct bytes item; column < end && (item = view_take_item(&view.items, NULL)).size;) {
        const struct stored_column *same = as_column(&scope, item);
        if (same)
            copy_making(column++, same);
        else if (item.data[item.size - 1] != '*')
            make_of_expression(&scope, item, column++);
        else
            for (size_t i = 0; i < source->columns.count && column < end; i++)
                copy_making(column++, &source->columns.items[i]);
    }
    table->base = source->base;
    table->is_filtered = source->is_filtered || view.condition.size;
    const struct stored_column *id = column_named(table, BYTES("id"));
    if (id && stored_column_is_id(id))
        table->id = stored_find_column(table, BYTES("id"));
    return scope.code;
}

/* SQLite refuses to list the columns of a view that stands on itself, so the recursion ends. */
int stored_describe(struct stored *table, char **error)
{
    if (table->base)
        return SQLITE_OK;
    int code = store_begin_reading(table->store, error);
    if (code != SQLITE_OK)
        return code;
    table->base = table;
    table->id = -1;
    code = store_failure(table->store, list_columns(table), error);
    if (code == SQLITE_OK && !table->columns.count) /* This connection has dropped it since. */
        code = store_no_such_table(table->name.data, error);
    if (code == SQLITE_OK)
        code = describe_view(table, error);
    if (code != SQLITE_OK) {
        table->base = NULL;
        table->columns.count = 0;
    }
    store_end_reading(table->store);
    return code;
}
