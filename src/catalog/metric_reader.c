#include "catalog/metric_reader.h"

#include "base/alloc.h"
#include "query/rows.h"

struct metric_reader {
    const struct catalog *catalog;
    sqlite3_stmt *rows, *sheets, *text;
    char **texts; /* By id, as far as they have been needed. */
    size_t text_count;
};

struct metric_reader *metric_reader_open(const struct catalog *catalog)
{
    struct metric_reader *reader = xmalloc(sizeof *reader);
    *reader = (struct metric_reader){
        catalog,
        catalog_prepare(catalog,
                        "SELECT name, ifnull(subject, ''), ifnull(unit, ''), value "
                        "FROM _metric_row WHERE trace_id = ? AND value BETWEEN -1e300 AND 1e300"),
        catalog_prepare(catalog, "SELECT kinds, lines FROM _metric_sheet WHERE trace_id = ?"),
        catalog_prepare(catalog, "SELECT text FROM _metric_text WHERE id = ?")};
    return reader;
}

void metric_reader_close(struct metric_reader *reader)
{
    sqlite3_finalize(reader->rows);
    sqlite3_finalize(reader->sheets);
    sqlite3_finalize(reader->text);
    for (size_t id = 0; id < reader->text_count; id++)
        free(reader->texts[id]);
    free(reader->texts);
    free(reader);
}

static const char *text_of(struct metric_reader *reader, struct bytes digits)
{
    size_t id = digits.size ? strtoul(digits.data, NULL, 10) : 0;
    if (id < reader->text_count && reader->texts[id])
        return reader->texts[id];
    cells_bind(reader->text, CELLS(cell_integer((int64_t)id)));
    if (!catalog_step(reader->catalog, reader->text))
        fatal("%s/" CATALOG_NAME " is damaged: a metric's name is missing",
              reader->catalog->folder);
    if (id >= reader->text_count) {
        reader->texts = xrealloc(reader->texts, 2 * (id + 1) * sizeof *reader->texts);
        while (reader->text_count < 2 * (id + 1))
            reader->texts[reader->text_count++] = NULL;
    }
    reader->texts[id] = xstrdup(column_text(reader->text, 0));
    sqlite3_reset(reader->text);
    return reader->texts[id];
}

typedef VEC(struct bytes) item_list;

/* Takes the next inner array of a sheet's JSON, which holds only digits, signs and letters. */
static bool next_array(const char **at, item_list *items)
{
    items->count = 0;
    for (*at += strspn(*at, "[],"); **at && **at != ']'; *at += strspn(*at, "\",")) {
        *at += **at == '"';
        VEC_PUSH(items, (struct bytes){*at, strcspn(*at, "\",]")});
        *at += VEC_LAST(items)->size;
    }
    return items->count > 0;
}

static void spell_subject(struct buffer *subject, const char *format, item_list line)
{
    subject->count = 0;
    for (const char *mark; (mark = strchr(format, '%')) && mark[1]; format = mark + 2) {
        buffer_append(subject, (struct bytes){format, (size_t)(mark - format) + (mark[1] == '%')});
        if (mark[1] == 's' && line.count)
            buffer_append(subject, line.items[--line.count]);
    }
    buffer_append(subject, bytes_of(format));
}

static void visit_sheet(struct metric_reader *reader, metric_visitor *visit, void *context)
{
    VEC(struct metric_value) kinds = {0};
    item_list items = {0};
    struct buffer subject = {0};
    for (const char *at = column_text(reader->sheets, 0); next_array(&at, &items);)
        VEC_PUSH(&kinds, (struct metric_value){.name = text_of(reader, items.items[0]),
                                               .unit = text_of(reader, *VEC_LAST(&items))});
    for (const char *at = column_text(reader->sheets, 1); next_array(&at, &items);) {
        spell_subject(&subject, text_of(reader, items.items[0]), items);
        for (size_t i = 0; i < MIN(kinds.count, items.count - 1); i++) {
            kinds.items[i].subject = subject.items;
            kinds.items[i].value = (double)strtoll(items.items[i + 1].data, NULL, 10);
            visit(context, &kinds.items[i]);
        }
    }
    VEC_FREE(&kinds);
    VEC_FREE(&items);
    VEC_FREE(&subject);
}

void metric_reader_visit(struct metric_reader *reader, int64_t trace_id, metric_visitor *visit,
                         void *context)
{
    sqlite3_stmt *row = reader->rows;
    cells_bind(row, CELLS(cell_integer(trace_id)));
    while (catalog_step(reader->catalog, row))
        visit(context, &(struct metric_value){column_text(row, 0), column_text(row, 1),
                                              column_text(row, 2), sqlite3_column_double(row, 3)});
    sqlite3_reset(row);
    cells_bind(reader->sheets, CELLS(cell_integer(trace_id)));
    while (catalog_step(reader->catalog, reader->sheets))
        visit_sheet(reader, visit, context);
    sqlite3_reset(reader->sheets);
}
