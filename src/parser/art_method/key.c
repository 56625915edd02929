/* The text of a method trace, which is its first part or, if it was streamed, its last:
 *
 *     *version
 *     3
 *     clock=dual
 *     *threads
 *     ID  NAME
 *     *methods
 *     0xID  CLASS  METHOD  SIGNATURE  FILE  LINE
 *     *end
 *
 * Columns are divided by tabs. Only Dalvik writes the line. */
#include "model/metadata.h"
#include "parser/art_method/method_trace.h"
#include "parser/text.h"

enum column { CLASS, METHOD, SIGNATURE, SOURCE_FILE, LINE, COLUMNS };

static void count_unreadable(const struct method_trace *trace, struct bytes line)
{
    import_count_corrupt(trace->import, trace->import->stats, line);
}

/* Dalvik's classes have slashes, which give the folder of their source. */
static string_id path_of(struct database *db, struct bytes class, struct bytes file)
{
    const char *slash = class.data ? memrchr(class.data, '/', class.size) : NULL;
    if (!slash || !bytes_end_with(file, BYTES(".java")))
        return intern(db, file);
    return intern_printf(db, "%.*s%.*s", (int)(slash + 1 - class.data), class.data,
                         BYTES_FORMAT(file));
}

void method_key_describe(struct method_trace *trace, uint64_t id, struct bytes description)
{
    struct database *db = trace->import->db;
    struct bytes columns[COLUMNS] = {0};
    size_t count = 0;
    for (struct bytes rest = bytes_trim(description); rest.size && count < COLUMNS;) {
        const struct bytes column = bytes_split(&rest, '\t');
        if (column.size)
            columns[count++] = column;
    }
    /* The oldest form has no method and no signature. */
    if (count == 3 && !bytes_start_with(columns[SIGNATURE], BYTES("("))) {
        columns[SOURCE_FILE] = columns[METHOD];
        columns[LINE] = columns[SIGNATURE];
        columns[METHOD] = columns[SIGNATURE] = NO_BYTES;
    }
    int64_t line = 0;
    *method_trace_method(trace, id) = (struct traced_method){
        intern_printf(db, "%.*s.%.*s: %.*s", BYTES_FORMAT(columns[CLASS]),
                      BYTES_FORMAT(columns[METHOD]), BYTES_FORMAT(columns[SIGNATURE])),
        path_of(db, count == COLUMNS ? columns[CLASS] : NO_BYTES, columns[SOURCE_FILE]),
        bytes_to_int(columns[LINE], 10, &line) ? (int64_t)(uint32_t)line : NULL_CELL};
}

void method_key_read_method(struct method_trace *trace, struct bytes line)
{
    struct bytes description = line, digits = bytes_split(&description, '\t');
    if (bytes_start_with(digits, BYTES("0x")))
        digits = bytes_after(digits, 2);
    int64_t id = 0;
    if (description.size && bytes_to_int(digits, 16, &id))
        method_key_describe(trace, (uint32_t)id, description);
    else
        count_unreadable(trace, line);
}

void method_key_name_thread(struct method_trace *trace, uint32_t tid, struct bytes name)
{
    struct traced_thread *thread = method_trace_thread(trace, tid);
    if (!thread->name)
        thread->name = intern(trace->import->db, name);
}

static void read_thread(struct method_trace *trace, struct bytes line)
{
    struct bytes name = line;
    int64_t tid = 0;
    if (bytes_to_int(bytes_split(&name, '\t'), 10, &tid))
        method_key_name_thread(trace, (uint32_t)tid, name);
    else
        count_unreadable(trace, line);
}

static void read_option(struct method_trace *trace, struct bytes line, bool fills_metadata)
{
    struct import *import = trace->import;
    struct bytes value = line;
    const struct bytes name = bytes_split(&value, '=');
    if (!value.data) /* The version, which the binary header has too. */
        return;
    int64_t number = 0;
    const bool is_number = bytes_to_int(value, 10, &number);
    if (bytes_equal(line, BYTES("data-file-overflow=true"))) {
        trace->has_overflowed = true;
        import_count(import, STAT_tracemill_art_buffer_full);
    }
    if (bytes_equal(line, BYTES("clock=thread-cpu")))
        import_count(import, STAT_tracemill_art_no_wall_clock);
    trace->states_microseconds |= bytes_equal(name, BYTES("elapsed-time-usec"));
    if (is_number && bytes_equal(name, BYTES("num-method-calls")))
        trace->stated_event_count = number;
    if (fills_metadata && is_number)
        metadata_put_int(import, METADATA_SET, name, number);
    else if (fills_metadata)
        metadata_put_text(import, METADATA_SET, name, value);
}

struct bytes method_key_read(struct method_trace *trace, struct bytes text, bool fills_metadata)
{
    struct bytes section = METHOD_KEY_START;
    while (text.size) {
        struct bytes line = bytes_split(&text, '\n');
        if (!text.data) /* It is cut off. */
            break;
        line.size -= bytes_end_with(line, BYTES("\r"));
        if (bytes_equal(line, BYTES("*end")))
            return text;
        if (!line.size)
            continue;
        if (text_has_hole(line)) {
            count_unreadable(trace, line);
            continue;
        }
        if (line.data[0] == '*')
            section = line;
        else if (bytes_equal(section, METHOD_KEY_START))
            read_option(trace, line, fills_metadata);
        else if (bytes_equal(section, BYTES("*threads")))
            read_thread(trace, line);
        else if (bytes_equal(section, BYTES("*methods")))
            method_key_read_method(trace, line);
        else
            count_unreadable(trace, line);
    }
    return NO_BYTES;
}
