#include "query/output.h"

#include "base/alloc.h"
#include "base/units.h"
#include "query/json.h"
#include "query/rows.h"
#include "query/spelling.h"
#include "sql/statement.h"

#include <unistd.h>

/* A table's columns are sized by its first rows; later ones are printed as they come. */
enum { MEASURED_ROWS = 1000, PADDED_WIDTH_MAX = 120 };

struct table_cell {
    char *text; /* Safe for a terminal. */
    size_t width;
    bool is_number;
};

struct table_column {
    size_t width;
    bool has_numbers;
};

struct output {
    FILE *out;
    const struct printer *printer;
    const char *const *names;
    int count;
    size_t rows;
    struct buffer scratch;
    bool to_terminal, guards_formulas;
    yajl_gen json;
    struct table_column *columns;
    VEC(struct table_cell) held; /* The header, then the rows that are not printed yet. */
};

static void table_hold(struct output *output, int column, struct cell value)
{
    struct bytes text = spell_cell(value, &output->scratch);
    struct table_cell cell = {.text = spell_printable(text.data ? text : BYTES("NULL")),
                              .is_number = cell_is_number(value)};
    for (const char *at = cell.text; *at; at++)
        cell.width += (*at & 0xc0) != 0x80;
    VEC_PUSH(&output->held, cell);
    struct table_column *layout = &output->columns[column];
    if (output->rows < MEASURED_ROWS) {
        layout->width = MAX(layout->width, MIN(cell.width, PADDED_WIDTH_MAX));
        layout->has_numbers |= cell.is_number;
    }
}

static void table_print_line(const struct output *output, const struct table_cell *cells)
{
    for (int i = 0; i < output->count; i++) {
        const struct table_column *column = &output->columns[i];
        int padding = (int)(column->width - MIN(column->width, cells[i].width));
        bool last = i + 1 == output->count;
        fprintf(output->out, "%*s%s%*s", column->has_numbers ? padding : 0, "", cells[i].text,
                last ? 0 : 2 + (column->has_numbers ? 0 : padding), "");
    }
    fputc('\n', output->out);
}

static void table_print_rule(const struct output *output)
{
    for (int i = 0; i < output->count; i++) {
        for (size_t dash = 0; dash < output->columns[i].width; dash++)
            fputc('-', output->out);
        fputs(i + 1 < output->count ? "  " : "\n", output->out);
    }
}

static void table_flush(struct output *output)
{
    for (size_t at = 0; at < output->held.count; at += (size_t)output->count) {
        table_print_line(output, &output->held.items[at]);
        if (at == 0 && output->rows <= MEASURED_ROWS)
            table_print_rule(output);
    }
    VEC_FOR_EACH (cell, &output->held)
        free(cell->text);
    output->held.count = 0;
}

static void table_begin(struct output *output)
{
    output->columns = xcalloc((size_t)output->count, sizeof *output->columns);
    for (int i = 0; i < output->count; i++)
        table_hold(output, i, cell_text(output->names[i]));
}

static void table_row(struct output *output, const struct cell *cells)
{
    if (output->rows >= MEASURED_ROWS)
        table_flush(output);
    for (int i = 0; i < output->count; i++)
        table_hold(output, i, cells[i]);
}

static bool starts_formula(struct bytes text)
{
    double number = 0;
    return bytes_have_any(bytes_head(text, 1), "=+-@\t\r") && !bytes_to_double(text, &number);
}

static void csv_field(struct output *output, int column, struct cell cell)
{
    struct bytes text = spell_cell(cell, &output->scratch);
    /* Readers drop a line that is empty or holds only spaces. */
    bool is_blank_line = output->count == 1 && bytes_trim(text).size == 0;
    bool quoted =
        is_blank_line || (text.data && (text.size == 0 || bytes_have_any(text, ",\"\r\n")));
    if (quoted)
        fputc('"', output->out);
    if (output->guards_formulas && cell.type == SQLITE_TEXT && starts_formula(text))
        fputc('\'', output->out);
    while (text.data) {
        struct bytes piece = bytes_split(&text, '"');
        if (output->to_terminal)
            print_printable(output->out, piece);
        else
            fwrite(piece.data, 1, piece.size, output->out);
        if (text.data)
            fputs("\"\"", output->out);
    }
    if (quoted)
        fputc('"', output->out);
    fputc(column + 1 < output->count ? ',' : '\n', output->out);
}

static void raw_csv_begin(struct output *output)
{
    output->to_terminal = isatty(fileno(output->out));
    for (int i = 0; i < output->count; i++)
        csv_field(output, i, cell_text(output->names[i]));
}

static void csv_begin(struct output *output)
{
    output->guards_formulas = true;
    raw_csv_begin(output);
}

static void csv_row(struct output *output, const struct cell *cells)
{
    for (int i = 0; i < output->count; i++)
        csv_field(output, i, cells[i]);
}

static void json_begin(struct output *output)
{
    output->json = json_open(output->out);
    yajl_gen_array_open(output->json);
}

static void json_row(struct output *output, const struct cell *cells)
{
    yajl_gen_map_open(output->json);
    for (int i = 0; i < output->count; i++)
        json_field(output->json, output->names[i], cells[i]);
    yajl_gen_map_close(output->json);
}

static void json_end(struct output *output)
{
    yajl_gen_array_close(output->json);
    yajl_gen_free(output->json);
}

static const struct printer {
    const char *name;
    void (*begin)(struct output *output);
    void (*row)(struct output *output, const struct cell *cells);
    void (*end)(struct output *output);
} printers[] = {
    [OUTPUT_TABLE] = {"table", table_begin, table_row, table_flush},
    [OUTPUT_CSV] = {"csv", csv_begin, csv_row, NULL},
    [OUTPUT_JSON] = {"json", json_begin, json_row, json_end},
    [OUTPUT_RAW_CSV] = {NULL, raw_csv_begin, csv_row, NULL},
};

bool output_format_named(const char *name, enum output_format *format)
{
    for (size_t i = 0; i < COUNT_OF(printers); i++) {
        if (printers[i].name && strcmp(name, printers[i].name) == 0) {
            *format = (enum output_format)i;
            return true;
        }
    }
    return false;
}

bool output_format_make_raw(enum output_format *format)
{
    if (*format != OUTPUT_CSV)
        return false;
    *format = OUTPUT_RAW_CSV;
    return true;
}

struct output *output_open(FILE *out, enum output_format format, const char *const *columns,
                           int count)
{
    struct output *output = xmalloc(sizeof *output);
    *output =
        (struct output){.out = out, .printer = &printers[format], .names = columns, .count = count};
    output->printer->begin(output);
    return output;
}

void output_row(struct output *output, const struct cell *cells)
{
    output->printer->row(output, cells);
    output->rows++;
}

void output_close(struct output *output)
{
    if (output->printer->end)
        output->printer->end(output);
    VEC_FREE(&output->scratch);
    VEC_FREE(&output->held);
    free(output->columns);
    free(output);
}

static int print_rows(FILE *out, enum output_format format, sqlite3_stmt *statement, int code)
{
    int count = sqlite3_column_count(statement);
    char **names = xcalloc((size_t)count, sizeof *names);
    struct cell *cells = xcalloc((size_t)count, sizeof *cells);
    for (int i = 0; i < count; i++)
        append_unique_name(names, i, sqlite3_column_name(statement, i));
    struct output *output = output_open(out, format, (const char *const *)names, count);
    for (; code == SQLITE_ROW && !ferror(out); code = sqlite3_step(statement))
        output_row(output, cells_of_row(statement, cells));
    output_close(output);
    for (int i = 0; i < count; i++)
        free(names[i]);
    free(names);
    free(cells);
    return code;
}

bool output_statement(FILE *out, enum output_format format, sqlite3_stmt *statement,
                      struct error *error)
{
    int code = sqlite3_step(statement);
    if ((code == SQLITE_ROW || code == SQLITE_DONE) && sqlite3_column_count(statement) > 0)
        code = print_rows(out, format, statement, code);
    return code == SQLITE_ROW || code == SQLITE_DONE || fail_statement(error, statement);
}
