/* libFuzzer targets. FUZZ_TARGET names one: "input" (compression and archives), "merged" (files
 * with FILE_BREAK between them), "pages" (the page writer, judged by libsqlite3), "sql" (a script),
 * or a trace format, such as "proto" or "json". */
#include "base/file.h"
#include "core/page_check.h"
#include "model/imports.h"
#include "model/model.h"
#include "parser/trace_time.h"
#include "pipeline/scans.h"
#include "sql/language/outline.h"
#include "sql/session.h"
#include "sql/statement.h"

#include <fcntl.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define EXPANSION_ALLOWED (4 * MIB) /* The real limit would only make each run slow. */
#define FILE_BREAK BYTES("\n=====\n")

enum { MERGED_FILES_MAX = 4 };

static void ignore_share(void *context, double share)
{
    (void)context, (void)share;
}

static void ignore_count(void *context, uint64_t done)
{
    (void)context, (void)done;
}

static void import_sources(struct sources *sources)
{
    /* Pages are made and dropped: their content has a target of its own. */
    static int nowhere = -1;
    nowhere = nowhere < 0 ? open("/dev/null", O_WRONLY) : nowhere;
    struct page_file pages = {nowhere, "nowhere"};
    struct helpers helpers = {0};
    const struct scan_host host = {uv_default_loop(), &helpers, SIZE_MAX, .progress = ignore_share};
    struct database db;
    struct error error;
    database_init(&db, &trace_schema, &pages, &helpers);
    struct imports *imports = imports_new(&db, 0, GIB);
    VEC_FOR_EACH (trace, &sources->traces)
        (*trace)->expansion_left = EXPANSION_ALLOWED;
    if (!scan_sources(imports, sources, host, &error))
        return;
    uint32_t rank = 0;
    VEC_FOR_EACH (import, &imports->all)
        VEC_FOR_EACH (task, &(*import)->tasks)
            import_run_task(&(struct decoder){*import, imports->store, (*import)->stats}, task,
                            ++rank);
    imports_end_decoding(imports);
    sorter_merge(imports->sorter, &helpers, ignore_count, NULL);
    imports_run_hook(imports, HOOK_MERGED);
    model_finish(imports);
    trace_time_finish(imports);
    sources_store(sources, &db, imports->all.items[0]->stats);
    database_submit_rest(&db);
}

/* It is not copied, so that the sanitizer sees a read past its end. */
static void import_trace(const struct trace_format *format, struct bytes trace)
{
    struct source source = {"trace", .input = {trace}, .format = format};
    struct sources sources = {0};
    VEC_PUSH(&sources.traces, &source);
    import_sources(&sources);
}

/* They are called 0, 1 and so on, for a manifest to refer to. */
static void import_files(struct bytes content, size_t most)
{
    static char *const names[MERGED_FILES_MAX] = {"0", "1", "2", "3"};
    size_t count = 0;
    for (ptrdiff_t end = 0; end >= 0; count++) {
        end = count + 1 < most ? bytes_find(content, FILE_BREAK) : -1;
        const struct bytes file = bytes_head(content, (size_t)end);
        content = bytes_after(content, file.size + FILE_BREAK.size);
        const int fd = open(names[count], O_WRONLY | O_CREAT | O_TRUNC, 0600);
        if (!file_write(fd, file.data, file.size) || close(fd) != 0)
            abort();
    }
    struct sources sources = {{uv_default_loop(), GIB, ignore_share}};
    const struct convert_options options = {open(names[0], O_RDONLY), names[0], names + 1,
                                            count - 1};
    if (sources_gather(&sources, &options, &(struct error){0}) == CONVERT_WRITTEN && most > 1)
        import_sources(&sources);
    close(options.input);
}

struct choices {
    struct bytes data;
    size_t taken;
};

/* The input decides the first values, and its repeats, stirred, the rest. */
static uint64_t next_choice(void *source)
{
    struct choices *choices = source;
    uint64_t value = 0;
    size_t at = choices->taken++ * sizeof value;
    struct bytes next =
        bytes_head(bytes_after(choices->data, at % choices->data.size), sizeof value);
    memcpy(&value, next.data, next.size);
    return at < choices->data.size ? value : key_mix(value, at);
}

static void rewind_choices(void *source)
{
    ((struct choices *)source)->taken = 0;
}

static void check_pages(struct bytes data)
{
    uint16_t sizes[6];
    if (data.size <= sizeof sizes)
        return;
    memcpy(sizes, data.data, sizeof sizes);
    struct choices choices = {bytes_after(data, sizeof sizes)};
    size_t text_least = sizes[4] % 9000;
    const struct page_check check = {next_choice,
                                     rewind_choices,
                                     &choices,
                                     sizes[0] % 17000,
                                     sizes[1] % 17000,
                                     sizes[2] % 600,
                                     sizes[3] % 4,
                                     text_least,
                                     text_least + sizes[5] % 256,
                                     sizes[5] / 256,
                                     .halvings = sizes[4] / 16384 % 4};
    struct error error;
    if (!page_check_run(&check, "pages.db", &error)) {
        fprintf(stderr, "%s\n", error.message);
        abort();
    }
    unlink("pages.db");
}

/* Pragmas can outlast a connection, and ATTACH makes files. Stored tables need two that only read.
 */
static int keep_inside(void *context, int action, const char *name, const char *b, const char *c,
                       const char *d)
{
    (void)context, (void)b, (void)c, (void)d;
    if (action == SQLITE_PRAGMA && (!strcmp(name, "table_xinfo") || !strcmp(name, "data_version")))
        return SQLITE_OK;
    return action == SQLITE_PRAGMA || action == SQLITE_ATTACH ? SQLITE_IGNORE : SQLITE_OK;
}

static void run_script(struct bytes content)
{
    const struct sql_module module = {.sql = content};
    for (struct outline outline = {&module}; outline_next(&outline);)
        while (outline.comment.data)
            comment_next_line(&outline.comment);
    sqlite3 *db = NULL;
    sqlite3_open(":memory:", &db);
    sqlite3_exec(db, "CREATE TABLE slice AS SELECT 0 AS id, 1 AS ts, 2 AS dur", NULL, NULL, NULL);
    struct error error;
    struct sql_session *session = sql_open(db, &(struct sql_options){.timeout = 0.2}, &error);
    if (!session ||
        !sql_begin(session, "fuzz", content.size ? pool_copy(content).data : "", &error))
        abort();
    sqlite3_limit(db, SQLITE_LIMIT_LENGTH, 100000);
    sqlite3_set_authorizer(db, keep_inside, NULL);
    /* It goes on after a failure, as a prompt does. */
    for (sqlite3_stmt *statement = NULL; sql_has_next(session); sql_finish(session, &error))
        for (sql_next(session, &statement, &error); statement_next(statement);)
            continue;
    sql_close(session);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *target = getenv("FUZZ_TARGET");
    struct bytes content = {(const char *)data, size};
    if (!target)
        fatal("set FUZZ_TARGET");
    pool_begin(SIZE_MAX, ".");
    if (!strcmp(target, "pages")) {
        check_pages(content);
    } else if (!strcmp(target, "sql")) {
        run_script(content);
    } else if (!strcmp(target, "input")) {
        import_files(content, 1);
    } else if (!strcmp(target, "merged")) {
        import_files(content, MERGED_FILES_MAX);
    } else {
        const struct trace_format *format = size ? trace_format_of(content) : NULL;
        if (format && !strcmp(format->name, target))
            import_trace(format, content);
    }
    pool_end();
    return 0;
}
