#include "catalog/metric_store.h"

#include "base/hash.h"
#include "query/rows.h"

#include <inttypes.h>

enum {
    ARGUMENTS_MAX = 4,  /* The view has that many. */
    KINDS_MAX = 16,     /* SQLite finds a line's nth value in time n. */
    HEX_DIGITS_MIN = 6, /* A shorter run is more likely part of a word. */
};

#define PACKABLE                                                                          \
    "(typeof(value) = 'integer' AND typeof(name) = 'text' AND typeof(unit) = 'text' AND " \
    "typeof(subject) = 'text' AND NOT instr(CAST(name || subject || unit AS BLOB), x'00'))"

#define UNPACK_AND_DELETE_OLD                                                                   \
    "  INSERT INTO _metric_row SELECT * FROM _metric_unpacked WHERE trace_id = old.trace_id;\n" \
    "  DELETE FROM _metric_sheet WHERE trace_id = old.trace_id;\n"                              \
    "  DELETE FROM _metric_row WHERE rowid = (SELECT rowid FROM _metric_row\n"                  \
    "    WHERE trace_id = old.trace_id AND name = old.name\n"                                   \
    "      AND (subject, value, unit) IS (old.subject, old.value, old.unit));\n"

#define INSERT_NEW                                                                       \
    "  INSERT INTO _metric_row VALUES (new.trace_id, new.name, new.subject, new.value, " \
    "new.unit);\n"

#define ARGUMENT(n) \
    ",\n    trim(ifnull(CAST(json_extract(line.value, '$[#-" #n "]') AS TEXT), ''), '\"')"

/* json_extract() stands for ->>, which would make the whole file unreadable before SQLite 3.38.
 * The casts and trim() are for DuckDB, which runs a view's SQL itself and gets JSON from it. */
/* clang-format off */
static const char definitions[] =
    "CREATE TABLE IF NOT EXISTS _metric_row (\n"
    "  trace_id INTEGER NOT NULL REFERENCES trace,\n"
    "  name TEXT NOT NULL,\n"
    "  subject TEXT,\n"
    "  value NUMERIC,\n"
    "  unit TEXT\n"
    ");\n"
    "CREATE INDEX IF NOT EXISTS metric_by_trace ON _metric_row (trace_id, name);\n"
    "CREATE TABLE _metric_text (id INTEGER PRIMARY KEY, text TEXT NOT NULL);\n"
    "CREATE TABLE _metric_sheet (\n"
    "  trace_id INTEGER NOT NULL REFERENCES trace,\n"
    "  kinds TEXT NOT NULL,\n"
    "  lines TEXT NOT NULL\n"
    ");\n"
    "CREATE INDEX _metric_sheet_by_trace ON _metric_sheet (trace_id);\n"
    "CREATE VIEW _metric_unpacked (trace_id, name, subject, value, unit) AS\n"
    "SELECT trace_id, name.text,\n"
    "  CAST(ifnull(printf((SELECT text FROM _metric_text\n"
    "                      WHERE id = CAST(json_extract(line.value, '$[0]') AS BIGINT))"
    ARGUMENT(1) ARGUMENT(2) ARGUMENT(3) ARGUMENT(4) "), '') AS TEXT),\n"
    "  CAST(json_extract(line.value, '$[' || (CAST(kind.key AS BIGINT) + 1) || ']') AS BIGINT),\n"
    "  unit.text\n"
    "FROM _metric_sheet CROSS JOIN json_each(kinds) AS kind\n"
    "JOIN _metric_text AS name ON name.id = CAST(json_extract(kind.value, '$[0]') AS BIGINT)\n"
    "JOIN _metric_text AS unit ON unit.id = CAST(json_extract(kind.value, '$[1]') AS BIGINT)\n"
    "CROSS JOIN json_each(lines) AS line;\n"
    "CREATE VIEW metric AS SELECT trace_id, name, subject, value, unit FROM _metric_row\n"
    "UNION ALL SELECT * FROM _metric_unpacked;\n"
    "CREATE TRIGGER _metric_insert INSTEAD OF INSERT ON metric BEGIN\n" INSERT_NEW "END;\n"
    "CREATE TRIGGER _metric_delete INSTEAD OF DELETE ON metric BEGIN\n" UNPACK_AND_DELETE_OLD
    "END;\n"
    "CREATE TRIGGER _metric_update INSTEAD OF UPDATE ON metric BEGIN\n" UNPACK_AND_DELETE_OLD
        INSERT_NEW "END;";
/* clang-format on */

bool metric_store_exists(const struct catalog *catalog, const char *schema)
{
    sqlite3_stmt *row = catalog_prepare(catalog, "SELECT 1 FROM pragma_table_info('metric', ?)");
    cells_bind(row, CELLS(cell_text(schema)));
    bool exists = catalog_step(catalog, row);
    sqlite3_finalize(row);
    return exists;
}

struct metric_writer metric_writer_open(struct catalog *catalog)
{
    struct metric_writer writer = {catalog};
    catalog_execute(catalog,
                    "%s CREATE TEMP TABLE IF NOT EXISTS staged_metric "
                    "(name TEXT, subject TEXT, value NUMERIC, unit TEXT)",
                    metric_store_exists(catalog, "main") ? "" : definitions);
    for (sqlite3_stmt *row = catalog_query(catalog, "SELECT id, text FROM _metric_text", NULL, 0);
         catalog_step(catalog, row);)
        *map_slot(&writer.text_ids, hash_bytes(column_bytes(row, 1), 0)) =
            (uint64_t)sqlite3_column_int64(row, 0);
    return writer;
}

void metric_writer_close(struct metric_writer *writer)
{
    map_free(&writer->text_ids);
}

void metric_writer_stage(const struct metric_writer *writer, const char *schema, int64_t trace_id)
{
    catalog_execute(writer->catalog,
                    "DELETE FROM staged_metric; INSERT INTO staged_metric "
                    "SELECT name, subject, value, unit FROM %s.metric WHERE trace_id = %lld",
                    schema, (long long)trace_id);
}

static uint64_t text_id(struct metric_writer *writer, struct bytes text)
{
    uint64_t *id = map_slot(&writer->text_ids, hash_bytes(text, 0));
    if (!*id)
        *id = (uint64_t)catalog_run(writer->catalog,
                                    "INSERT INTO _metric_text (text) VALUES (?) RETURNING id",
                                    CELLS(cell_bytes(text)));
    return *id;
}

/* The size of the number or hexadecimal id that the text starts with, or 0. */
static size_t argument_size(const char *text)
{
    size_t hex = strspn(text, "0123456789abcdef"), digits = strspn(text, "0123456789");
    return hex >= HEX_DIGITS_MIN ? hex : digits > 1 ? digits : 0;
}

/* The values of one subject, on their way into a sheet. */
struct line {
    struct buffer subject, kinds, values;
    size_t count;
};

struct sheet {
    struct buffer kinds, lines;
};

struct packing {
    struct metric_writer *writer;
    struct line line;
    struct buffer format;
    VEC(struct sheet) sheets;
    struct map sheet_numbers; /* From 1, by the hash of their kinds. */
};

static void append_line(struct packing *packing, struct buffer *lines)
{
    enum { INTEGER_DIGITS_MAX = 18 };
    struct bytes arguments[ARGUMENTS_MAX] = {0};
    size_t count = 0;
    packing->format.count = 0;
    for (const char *at = packing->line.subject.items; *at;) {
        size_t size = count < ARGUMENTS_MAX ? argument_size(at) : 0;
        if (size)
            arguments[count++] = (struct bytes){at, size};
        buffer_append(&packing->format, size         ? BYTES("%s")
                                        : *at == '%' ? BYTES("%%")
                                                     : (struct bytes){at, 1});
        at += MAX(size, 1);
    }
    buffer_printf(lines, "%c[%" PRIu64 "%s", lines->count ? ',' : '[',
                  text_id(packing->writer, buffer_bytes(&packing->format)),
                  packing->line.values.items);
    while (count--) {
        struct bytes argument = arguments[count];
        bool is_integer = *argument.data != '0' && argument.size <= INTEGER_DIGITS_MAX &&
                          strspn(argument.data, "0123456789") >= argument.size;
        buffer_printf(lines, is_integer ? ",%.*s" : ",\"%.*s\"", BYTES_FORMAT(argument));
    }
    buffer_append(lines, BYTES("]"));
}

static void end_line(struct packing *packing)
{
    struct line *line = &packing->line;
    if (line->count == 0)
        return;
    uint64_t *number = map_slot(&packing->sheet_numbers, hash_bytes(buffer_bytes(&line->kinds), 0));
    if (!*number) {
        VEC_PUSH(&packing->sheets, (struct sheet){0});
        buffer_append(&VEC_LAST(&packing->sheets)->kinds, buffer_bytes(&line->kinds));
        *number = packing->sheets.count;
    }
    append_line(packing, &packing->sheets.items[*number - 1].lines);
    line->count = line->subject.count = line->kinds.count = line->values.count = 0;
}

static void pack_row(struct packing *packing, sqlite3_stmt *row)
{
    enum { SUBJECT, NAME, UNIT, VALUE };
    struct line *line = &packing->line;
    struct bytes subject = column_bytes(row, SUBJECT);
    if (line->count == KINDS_MAX || !bytes_equal(subject, buffer_bytes(&line->subject)))
        end_line(packing);
    if (line->count++ == 0)
        buffer_append(&line->subject, subject);
    uint64_t name = text_id(packing->writer, column_bytes(row, NAME));
    uint64_t unit = text_id(packing->writer, column_bytes(row, UNIT));
    buffer_printf(&line->kinds, "%c[%" PRIu64 ",%" PRIu64 "]", line->kinds.count ? ',' : '[', name,
                  unit);
    buffer_printf(&line->values, ",%lld", sqlite3_column_int64(row, VALUE));
}

void metric_writer_store(struct metric_writer *writer, int64_t trace_id)
{
    struct catalog *catalog = writer->catalog;
    struct cell id = cell_integer(trace_id);
    catalog_run(catalog, "DELETE FROM main._metric_sheet WHERE trace_id = ?", CELLS(id));
    catalog_run(catalog, "DELETE FROM main._metric_row WHERE trace_id = ?", CELLS(id));
    catalog_run(catalog,
                "INSERT INTO main._metric_row (trace_id, name, subject, value, unit) "
                "SELECT ?, * FROM staged_metric WHERE NOT " PACKABLE,
                CELLS(id));
    struct packing packing = {writer};
    for (sqlite3_stmt *row = catalog_query(catalog,
                                           "SELECT subject, name, unit, value FROM staged_metric "
                                           "WHERE " PACKABLE " ORDER BY subject, name",
                                           NULL, 0);
         catalog_step(catalog, row);)
        pack_row(&packing, row);
    end_line(&packing);
    VEC_FOR_EACH (sheet, &packing.sheets) {
        catalog_run(catalog, "INSERT INTO main._metric_sheet VALUES (?, ? || ']', ? || ']')",
                    CELLS(id, cell_text(sheet->kinds.items), cell_text(sheet->lines.items)));
        VEC_FREE(&sheet->kinds);
        VEC_FREE(&sheet->lines);
    }
    VEC_FREE(&packing.line.subject);
    VEC_FREE(&packing.line.kinds);
    VEC_FREE(&packing.line.values);
    VEC_FREE(&packing.format);
    VEC_FREE(&packing.sheets);
    map_free(&packing.sheet_numbers);
}

void metric_store_pack(struct catalog *catalog)
{
    struct metric_writer writer = metric_writer_open(catalog);
    for (int64_t id = 0; (id = catalog_run(catalog,
                                           "SELECT trace_id FROM _metric_row WHERE trace_id > ? "
                                           "AND " PACKABLE " ORDER BY trace_id LIMIT 1",
                                           CELLS(cell_integer(id))));) {
        metric_writer_stage(&writer, "main", id);
        metric_writer_store(&writer, id);
    }
    metric_writer_close(&writer);
}

void metric_store_migrate(struct catalog *catalog)
{
    /* The legacy way leaves users' views pointing at `metric`. */
    catalog_execute(catalog, "PRAGMA legacy_alter_table = ON;"
                             "ALTER TABLE metric RENAME TO _metric_row;"
                             "PRAGMA legacy_alter_table = OFF");
    metric_store_pack(catalog);
}
