/* The JSON that Android Studio saves as a .logcat file:
 *
 *   {"metadata": {...}, "logcatMessages": [{"header": {"logLevel": "WARN", "pid": 1, "tid": 2,
 *    "processName": "app", "tag": "t", "timestamp": {"seconds": 3, "nanos": 4}}, "message": "m"}]}
 *
 * No key occurs twice in an entry, so its nesting need not be followed. */
#include "base/alloc.h"
#include "base/time_units.h"
#include "parser/format.h"
#include "parser/logcat/entries.h"
#include "parser/text.h"

#include <yajl/yajl_parse.h>

#define ENTRIES_KEY "logcatMessages"

enum { HEAD_BYTES = 64 * 1024, ENTRY_DEPTH = 2 };

enum member { LEVEL, PID, TID, PROCESS, TAG, SECONDS, NANOS, MESSAGE, MEMBERS };

static const char *const keys[MEMBERS] = {"logLevel", "pid",     "tid",   "processName",
                                          "tag",      "seconds", "nanos", "message"};

struct export_reader {
    struct log_entries *log;
    yajl_handle parser;
    struct bytes text;
    size_t depth; /* Of objects. */
    bool is_in_entries;
    enum member next; /* MEMBERS if the next value is not wanted. */
    struct buffer values[MEMBERS];
};

static bool read_whole(const struct buffer *value, int64_t most, int64_t *number)
{
    return bytes_to_int(buffer_bytes(value), 10, number) && *number >= 0 && *number <= most;
}

static void add_entry(struct export_reader *reader)
{
    const struct buffer *values = reader->values;
    int64_t pid = 0, tid = 0, seconds = 0, nanos = 0;
    if (!read_whole(&values[PID], INT32_MAX, &pid) || !read_whole(&values[TID], INT32_MAX, &tid) ||
        !read_whole(&values[SECONDS], INT64_MAX / NS_PER_SECOND - 1, &seconds) ||
        !read_whole(&values[NANOS], NS_PER_SECOND, &nanos)) {
        import_count(reader->log->import, STAT_tracemill_log_lines_skipped);
        tally_event(&reader->log->tally, SKIPPED_VALUE,
                    bytes_after(reader->text, yajl_get_bytes_consumed(reader->parser)));
        return;
    }
    const struct log_line line = {{seconds * NS_PER_SECOND + nanos, .kind = STAMP_EPOCH},
                                  (int32_t)pid,
                                  (int32_t)tid,
                                  log_priority_of(buffer_bytes(&values[LEVEL]).data[0]),
                                  buffer_bytes(&values[TAG]),
                                  buffer_bytes(&values[MESSAGE])};
    if (!line.stamp.ns && log_line_is_remark(line.message))
        return;
    struct log_entry *entry = log_entries_add(reader->log, &line);
    const struct bytes process = buffer_bytes(&values[PROCESS]);
    if (process.size && !bytes_start_with(process, BYTES("pid-")))
        entry->process_name = intern(reader->log->import->db, process);
}

static int on_key(void *context, const unsigned char *data, size_t size)
{
    struct export_reader *reader = context;
    const struct bytes key = {(const char *)data, size};
    if (reader->depth < ENTRY_DEPTH)
        reader->is_in_entries = bytes_equal(key, BYTES(ENTRIES_KEY));
    for (reader->next = 0; reader->next < MEMBERS; reader->next++)
        if (bytes_equal(key, bytes_of(keys[reader->next])))
            break;
    return true;
}

static int on_number(void *context, const char *data, size_t size)
{
    struct export_reader *reader = context;
    if (reader->next < MEMBERS)
        buffer_append(&reader->values[reader->next], (struct bytes){data, size});
    reader->next = MEMBERS;
    return true;
}

static int on_string(void *context, const unsigned char *data, size_t size)
{
    return on_number(context, (const char *)data, size);
}

static int on_object(void *context)
{
    struct export_reader *reader = context;
    if (++reader->depth == ENTRY_DEPTH)
        for (size_t i = 0; i < MEMBERS; i++) {
            reader->values[i].count = 0;
            buffer_append(&reader->values[i], NO_BYTES);
        }
    return true;
}

static int on_object_end(void *context)
{
    struct export_reader *reader = context;
    if (reader->depth-- == ENTRY_DEPTH && reader->is_in_entries)
        add_entry(reader);
    return true;
}

static bool scan_export(struct import *import, struct bytes trace, struct error *error)
{
    static const yajl_callbacks callbacks = {.yajl_number = on_number,
                                             .yajl_string = on_string,
                                             .yajl_start_map = on_object,
                                             .yajl_map_key = on_key,
                                             .yajl_end_map = on_object_end};
    (void)error;
    struct export_reader reader = {log_entries_begin(import, trace), .text = bytes_skip_bom(trace),
                                   .next = MEMBERS};
    reader.parser = allocated(yajl_alloc(&callbacks, NULL, &reader));
    yajl_config(reader.parser, yajl_dont_validate_strings, true);
    if (yajl_parse(reader.parser, (const unsigned char *)reader.text.data, reader.text.size))
        import_count_corrupt(
            import, import->stats,
            bytes_after(reader.text, MAX(yajl_get_bytes_consumed(reader.parser), 1) - 1));
    else if (reader.depth)
        mark_truncated(import, import->stats, trace.data + trace.size);
    yajl_free(reader.parser);
    log_entries_finish(reader.log);
    return true;
}

static bool is_export(struct bytes trace)
{
    struct bytes text = skip_spaces(bytes_head(bytes_skip_bom(trace), HEAD_BYTES));
    if (!take_char(&text, '{'))
        return false;
    text = skip_spaces(text);
    return (bytes_start_with(text, BYTES("\"metadata\"")) ||
            bytes_start_with(text, BYTES("\"" ENTRIES_KEY "\""))) &&
           text_contains(text, BYTES("\"" ENTRIES_KEY "\""));
}

const struct trace_format studio_export_format = {"android_logcat", is_export, scan_export,
                                                  FILE_LOG};
