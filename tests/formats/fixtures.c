#include "formats/fixtures.h"

const char *convert_string(const char *trace)
{
    return convert_bytes(bytes_of(trace));
}

const char *convert_json(const char *trace)
{
    struct buffer json = {0};
    for (const char *c = trace; *c; c++)
        buffer_append(&json, (struct bytes){*c == '\'' ? "\"" : c, 1});
    const char *database = convert_bytes(buffer_bytes(&json));
    VEC_FREE(&json);
    return database;
}

struct bytes as_saved_on_windows(const char *text)
{
    static struct buffer saved;
    saved.count = 0;
    buffer_append(&saved, BYTES("\xef\xbb\xbf"));
    for (const char *c = text; *c; c++)
        buffer_append(&saved, *c == '\n' ? BYTES("\r\n") : (struct bytes){c, 1});
    return buffer_bytes(&saved);
}

int64_t stat_of(const char *database, const char *name)
{
    return strtoll(query(database, "SELECT total(value) FROM stats WHERE name = '%s'", name), NULL,
                   10);
}

const char *convert_both_ways(const char *path)
{
    run_ok("tracemill convert -j 1 %s -o one.db && tracemill convert -j 8 %s -o eight.db", path,
           path);
    cr_expect_eq(database_digest("one.db"), database_digest("eight.db"));
    return "eight.db";
}

void expect_refused(struct bytes content, const char *message)
{
    write_file("refused", content);
    struct run result = run("tracemill convert refused -o refused.db");
    cr_expect_neq(result.status, 0);
    expect_contains(result.err, message);
}
