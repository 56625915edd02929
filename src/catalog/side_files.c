#include "catalog/side_files.h"

#include "base/file.h"
#include "base/units.h"
#include "parser/format.h"

#include <fnmatch.h>

enum { PATTERNS_MAX = 12 };

static const struct {
    const char *name;
    const char *file_names[PATTERNS_MAX];
    const char *refusals[PATTERNS_MAX]; /* What some release says of a format that it lacks. */
} kinds[FILE_KINDS] = {
    [FILE_TRACE] = {"trace", {"*.pftrace*", "*.perfetto[-_]trace*", "*.ctrace*", "*.fxt*"}},
    [FILE_PROFILE] = {"profile",
                      {"*perf.data*", "*.perf", "*.perf.*", "*.pprof*", "*.prof", "*.prof.*",
                       "*.cpuprofile*", "*.folded*", "*.collapsed*", "*.jfr*", "*methodTracing*"},
                      {"*it is Linux perf data", "*it is a simpleperf report",
                       "*it is a pprof profile", "*it is an ART method trace",
                       "*it is a Java Flight Recorder file", "*it is a gperftools profile*",
                       "*it is a V8 CPU profile", "*it is a Firefox profile*",
                       "*it is the output of 'perf script'", "*it is collapsed stacks"}},
    [FILE_HEAP_DUMP] = {"heap dump",
                        {"*.hprof*", "*.heapprofile*", "*.heapsnapshot*"},
                        {"*it is an HPROF heap dump", "*it is a V8 heap snapshot"}},
    [FILE_LOG] = {"log",
                  {"*logcat*", "*.log", "*.log.*", "*bugreport*"},
                  {"*it is logcat text", "*it is an Android bug report"}},
};

const char *file_kind_name(enum file_kind kind)
{
    return kinds[kind].name;
}

static bool matches_any(const char *const patterns[PATTERNS_MAX], const char *text)
{
    for (size_t i = 0; text && i < PATTERNS_MAX && patterns[i]; i++)
        if (fnmatch(patterns[i], text, FNM_CASEFOLD) == 0)
            return true;
    return false;
}

/* FILE_KINDS if nothing tells. */
static enum file_kind known_kind(const char *format, const char *error, const char *source)
{
    if (format && *format) {
        const struct trace_format *known = trace_format_named(format);
        return known ? known->kind : FILE_TRACE;
    }
    for (enum file_kind kind = 0; kind < FILE_KINDS; kind++)
        if (matches_any(kinds[kind].refusals, error))
            return kind;
    for (enum file_kind kind = 0; error && kind < FILE_KINDS; kind++)
        if (matches_any(kinds[kind].file_names, path_name(source)))
            return kind;
    return error ? FILE_KINDS : FILE_TRACE;
}

enum file_kind file_kind_of(const char *format, const char *error, const char *source)
{
    const enum file_kind kind = known_kind(format, error, source);
    return kind == FILE_KINDS ? FILE_TRACE : kind;
}

/* A stray unreadable file among profiles is no trace. Many of them may be traces that all failed,
 * and a gate must not then pass on what lay beside them. */
static enum file_kind kind_of_runs(const int64_t counts[FILE_KINDS + 1])
{
    for (enum file_kind kind = 0; kind < FILE_KINDS; kind++)
        if (counts[kind])
            return 4 * counts[FILE_KINDS] < counts[kind] ? kind : FILE_TRACE;
    return FILE_TRACE;
}

enum file_kind side_files_find(struct catalog *catalog, const char *condition)
{
    enum { ID, FORMAT, ERROR, SOURCE, IS_SKIPPED };
    struct other_file {
        int64_t id;
        enum file_kind kind;
    };
    VEC(struct other_file) others = {0};
    int64_t counts[FILE_KINDS + 1] = {0};
    sqlite3_stmt *row =
        catalog_prepare_where(catalog, "id, format, error, source, status = 'skipped'", condition);
    while (statement_next(row)) {
        if (sqlite3_column_int(row, IS_SKIPPED))
            continue;
        const enum file_kind kind =
            known_kind(column_text(row, FORMAT), column_text(row, ERROR), column_text(row, SOURCE));
        counts[kind]++;
        if (kind != FILE_TRACE && kind != FILE_KINDS)
            VEC_PUSH(&others, (struct other_file){sqlite3_column_int64(row, ID), kind});
    }
    sqlite3_finalize(row);
    const enum file_kind runs = kind_of_runs(counts);
    catalog_execute(catalog, "SAVEPOINT side; CREATE TEMP TABLE IF NOT EXISTS side_file "
                             "(id INTEGER PRIMARY KEY, kind TEXT); DELETE FROM side_file");
    VEC_FOR_EACH (file, &others)
        if (file->kind > runs)
            catalog_run(catalog, "INSERT INTO side_file VALUES (?, ?)",
                        CELLS(cell_integer(file->id), cell_text(file_kind_name(file->kind))));
    catalog_execute(catalog, "RELEASE side");
    VEC_FREE(&others);
    return runs;
}

const char *file_kinds_spell(const int64_t counts[FILE_KINDS])
{
    enum file_kind last = FILE_KINDS - 1;
    while (last > FILE_TRACE && !counts[last])
        last--;
    struct buffer text = {0};
    for (enum file_kind kind = 0; kind <= last && last != FILE_TRACE; kind++)
        if (counts[kind])
            buffer_printf(&text, "%s%s %s%s",
                          !text.count    ? ""
                          : kind == last ? " and "
                                         : ", ",
                          format_count(counts[kind]).text, file_kind_name(kind),
                          counts[kind] == 1 ? "" : "s");
    return text.items;
}
