#include "parser/gecko/table.h"

#include "parser/json_file.h"

struct gecko_table gecko_table_open(struct import *import, struct bytes object,
                                    const char *const *names)
{
    enum { SCHEMA, DATA, COLUMNS };
    struct gecko_table table = {import};
    const char *keys[COLUMNS + GECKO_COLUMNS_MAX + 1] = {"schema", "data"};
    for (; names[table.column_count]; table.column_count++)
        keys[COLUMNS + table.column_count] = names[table.column_count];
    struct bytes members[COLUMNS + GECKO_COLUMNS_MAX] = {0}, positions[GECKO_COLUMNS_MAX] = {0};
    json_object_members(import, object, keys, members);
    json_object_members(import, members[SCHEMA], names, positions);
    table.is_raw = members[SCHEMA].size;
    table.rows = members[DATA];
    take_char(&table.rows, '[');
    for (size_t i = 0; i < table.column_count; i++) {
        table.columns[i] = members[COLUMNS + i];
        table.has[i] = table.is_raw ? take_whole(&positions[i], &table.positions[i])
                                    : take_char(&table.columns[i], '[');
    }
    return table;
}

/* False if it is not JSON. */
static bool read_cell(struct bytes value, struct gecko_cell *cell)
{
    *cell = (struct gecko_cell){0};
    if (!value.size || bytes_equal(value, BYTES("null")))
        return true;
    cell->text = value;
    if (value.data[0] == '"' || value.data[0] == '{' || value.data[0] == '[')
        return true;
    cell->is_number = text_to_number(value, &cell->number);
    return cell->is_number || bytes_equal(value, BYTES("true")) ||
           bytes_equal(value, BYTES("false"));
}

static bool stop_at_damage(const struct gecko_table *table, struct bytes damage)
{
    import_count_corrupt(table->import, table->import->stats, damage);
    return false;
}

static bool next_raw_row(struct gecko_table *table)
{
    struct bytes row = json_take_item(&table->rows);
    if (!row.size || !table->has[0])
        return false;
    if (!take_char(&row, '['))
        return stop_at_damage(table, row);
    memset(table->row, 0, sizeof table->row);
    struct bytes value;
    for (int64_t position = 0; (value = json_take_item(&row)).size; position++)
        for (size_t i = 0; i < table->column_count; i++)
            if (table->has[i] && table->positions[i] == position &&
                !read_cell(value, &table->row[i]))
                return stop_at_damage(table, value);
    return true;
}

bool gecko_table_next(struct gecko_table *table)
{
    if (table->is_raw)
        return next_raw_row(table);
    for (size_t i = 0; i < table->column_count; i++) {
        const struct bytes value = table->has[i] ? json_take_item(&table->columns[i]) : NO_BYTES;
        /* A column that is cut off says nothing of the later rows. */
        if (!value.size &&
            (i == 0 || (table->has[i] && !bytes_start_with(table->columns[i], BYTES("]")))))
            return false;
        if (!read_cell(value, &table->row[i]))
            return stop_at_damage(table, value);
    }
    return true;
}
