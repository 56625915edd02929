#include "query/parquet_result.h"

#include "base/alloc.h"
#include "base/file.h"
#include "base/units.h"
#include "parquet/frame_copy.h"
#include "parquet/writer.h"
#include "query/rows.h"
#include "query/spelling.h"

#include <fcntl.h>
#include <unistd.h>

#define NUMBERS (TYPE_BIT(SQLITE_INTEGER) | TYPE_BIT(SQLITE_FLOAT))

struct findings {
    unsigned types;       /* A TYPE_BIT for each but NULL. */
    bool has_wide_number; /* An integer that no real holds. */
    bool is_spelled;
};

struct parquet_result {
    struct connection connection; /* Only for the frame's memory. */
    struct frame *frame;
    int count;
    char **names;
    struct parquet_field *fields;
    struct findings *findings;
    bool is_whole;
};

struct parquet_result *parquet_result_new(const struct sql_options *options)
{
    struct parquet_result *result = xcalloc(1, sizeof *result);
    result->connection = (struct connection){
        .memory_budget = options->memory ? options->memory : CONNECTION_MEMORY_DEFAULT,
        .scratch = options->scratch};
    return result;
}

void parquet_result_free(struct parquet_result *result)
{
    frame_release(result->frame);
    for (int i = 0; i < result->count; i++)
        free(result->names[i]);
    free(result->names);
    free(result->fields);
    free(result->findings);
    free(result);
}

static int declared_type(sqlite3_stmt *statement, int column)
{
    static const struct {
        const char *part;
        int type;
    } rules[] = {{"INT", SQLITE_INTEGER},
                 {"REAL", SQLITE_FLOAT},
                 {"DOUB", SQLITE_FLOAT},
                 {"FLOA", SQLITE_FLOAT},
                 {"BLOB", SQLITE_BLOB}};
    const char *declared = sqlite3_column_decltype(statement, column);
    for (size_t i = 0; declared && i < COUNT_OF(rules); i++)
        if (strcasestr(declared, rules[i].part))
            return rules[i].type;
    return SQLITE_TEXT;
}

void parquet_result_begin(struct parquet_result *result, struct parquet_schema leading,
                          sqlite3_stmt *statement)
{
    int first = (int)leading.count, count = first + sqlite3_column_count(statement);
    result->frame = allocated(frame_new(&result->connection, count));
    result->count = count;
    result->names = xcalloc((size_t)count + 1, sizeof *result->names);
    result->fields = xcalloc((size_t)count + 1, sizeof *result->fields);
    result->findings = xcalloc((size_t)count + 1, sizeof *result->findings);
    for (int i = 0; i < count; i++) {
        struct parquet_field field =
            i < first ? leading.fields[i]
                      : (struct parquet_field){sqlite3_column_name(statement, i - first),
                                               declared_type(statement, i - first)};
        append_unique_name(result->names, i, field.name);
        result->fields[i] = (struct parquet_field){result->names[i], field.type};
    }
}

static void check(const struct parquet_result *result, int code)
{
    if (code != SQLITE_OK)
        fatal("cannot hold the rows in memory or in %s: %s", region_folder(&result->connection),
              sqlite3_errstr(code));
}

void parquet_result_add(struct parquet_result *result, const struct cell *cells)
{
    for (int i = 0; i < result->count; i++) {
        struct findings *found = &result->findings[i];
        found->types |= TYPE_BIT(cells[i].type) & ~TYPE_BIT(SQLITE_NULL);
        found->has_wide_number |=
            cells[i].type == SQLITE_INTEGER && !integer_fits_real(cells[i].integer);
    }
    check(result, frame_append(result->frame, cells));
}

void parquet_result_take(struct parquet_result *result, sqlite3_stmt *statement)
{
    parquet_result_begin(result, (struct parquet_schema){0}, statement);
    struct cell *cells = xcalloc((size_t)result->count + 1, sizeof *cells);
    while (statement_next(statement))
        parquet_result_add(result, cells_of_row(statement, cells));
    free(cells);
}

bool parquet_result_end(struct parquet_result *result, bool is_whole)
{
    return result->is_whole = is_whole;
}

bool parquet_result_is_whole(const struct parquet_result *result)
{
    return result->is_whole;
}

static void settle_type(struct parquet_field *field, struct findings *found)
{
    if (!found->types)
        return;
    if (__builtin_popcount(found->types) == 1) {
        field->type = __builtin_ctz(found->types);
    } else if (found->types == NUMBERS && !found->has_wide_number) {
        field->type = SQLITE_FLOAT;
    } else {
        field->type = SQLITE_TEXT;
        found->is_spelled = true;
        struct error warning;
        fail(&warning, "column %s has values of several types, so it is written as text",
             field->name);
        print_error(warning.message);
    }
}

static void copy_as_text(const struct frame *frame, size_t block, int column,
                         struct parquet_rows *rows)
{
    struct buffer scratch = {0};
    for (size_t i = 0; i < frame_block_rows(frame, block); i++) {
        struct bytes text =
            spell_cell(frame_cell(frame, (block << BLOCK_SHIFT) + i, column), &scratch);
        parquet_rows_add(rows, (size_t)column, text.data ? cell_bytes(text) : CELL_NULL);
    }
    VEC_FREE(&scratch);
}

static void write_rows(const struct parquet_result *result, struct parquet_writer *writer,
                       struct parquet_rows *rows, FILE *out)
{
    struct frame_copier *copier = xcalloc(1, sizeof *copier);
    struct parquet_group group = {0};
    copier->frame = result->frame;
    for (size_t end = frame_blocks(result->frame); copier->end < end && !ferror(out);) {
        copier->first = copier->end++;
        for (int i = 0; i < result->count; i++) {
            if (result->findings[i].is_spelled)
                copy_as_text(result->frame, copier->first, i, rows);
            else
                frame_copy(copier, i, rows, (size_t)i); /* Its type was chosen to fit. */
        }
        if (copier->end == end || parquet_rows_are_full(rows)) {
            parquet_group_encode(&group, rows);
            parquet_write_group(writer, out, &group);
            parquet_rows_clear(rows);
        }
    }
    parquet_group_free(&group);
    free(copier);
}

void parquet_result_write(struct parquet_result *result, FILE *out)
{
    check(result, frame_seal(result->frame));
    for (int i = 0; i < result->count; i++)
        settle_type(&result->fields[i], &result->findings[i]);
    struct parquet_writer writer = {{result->fields, (size_t)result->count}};
    struct parquet_rows rows = parquet_rows_new(writer.schema);
    write_rows(result, &writer, &rows, out);
    parquet_write_end(&writer, out);
    if (rows.mended)
        print_error("some text is not UTF-8, and has U+FFFD in place of those bytes");
    parquet_rows_free(&rows);
    parquet_writer_free(&writer);
}

bool parquet_result_may_replace(const char *path, struct error *error)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0)
        return true;
    char start[sizeof(uint32_t)];
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool is_parquet = fd >= 0 && file_read(fd, start, sizeof start) &&
                      bytes_equal((struct bytes){start, sizeof start}, PARQUET_MAGIC);
    if (fd >= 0)
        close(fd);
    return is_parquet ||
           fail(error, "%s exists and is not a Parquet file, so it is not replaced", path);
}
