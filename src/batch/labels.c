#include "batch/labels.h"

/* clang-format off */
#define COLUMN(name) \
    {#name, "UPDATE trace SET " #name " = ?2 WHERE id = ?1 AND (?3 OR " #name " IS NULL)"}
/* clang-format on */

static const struct {
    const char *name, *update;
} columns[] = {
    COLUMN(benchmark), COLUMN(benchmark_description), COLUMN(story), COLUMN(label),
    COLUMN(run_index), COLUMN(had_failures),
};

bool labels_add_tag(struct labels *labels, const char *text, struct error *error)
{
    struct tag tag = {.value = bytes_of(text)};
    tag.key = bytes_split(&tag.value, '=');
    if (!tag.key.size || !tag.value.size)
        return fail(error, "--tag takes KEY=VALUE, not '%s'", text);
    VEC_FOR_EACH (earlier, &labels->tags)
        if (bytes_equal(earlier->key, tag.key))
            return fail(error, "--tag %.*s is given twice", BYTES_FORMAT(tag.key));
    VEC_PUSH(&labels->tags, tag);
    return true;
}

/* Returns how many keys it found, or 0 if the pattern is malformed. */
static size_t translate(const char *at, struct buffer *expression, struct bytes *keys)
{
    size_t count = 0;
    buffer_append(expression, *at == '/' ? BYTES("^") : BYTES("/"));
    for (; *at; at++) {
        if (*at == '{') {
            size_t size = strcspn(at + 1, "{}/");
            if (size == 0 || at[size + 1] != '}' || count == PATTERN_KEYS_MAX)
                return 0;
            keys[count++] = (struct bytes){at + 1, size};
            buffer_append(expression, BYTES("([^/]+)"));
            at += size + 1;
        } else if (*at == '*') {
            buffer_append(expression, at[1] == '*' ? BYTES(".*") : BYTES("[^/]*"));
            at += at[1] == '*';
        } else {
            buffer_printf(expression, "%s%c", strchr(".[]()|+?^$}\\", *at) ? "\\" : "", *at);
        }
    }
    buffer_append(expression, BYTES("$"));
    return count;
}

bool labels_set_pattern(struct labels *labels, const char *pattern, struct error *error)
{
    if (labels->pattern_key_count)
        return fail(error, "--path-pattern is given twice");
    struct buffer expression = {0};
    size_t count = translate(pattern, &expression, labels->pattern_keys);
    if (count && regcomp(&labels->pattern, expression.items, REG_EXTENDED) == 0)
        labels->pattern_key_count = count;
    VEC_FREE(&expression);
    return labels->pattern_key_count ||
           fail(error, "--path-pattern takes a path with 1 to %d {KEY} in it, not '%s'",
                PATTERN_KEYS_MAX, pattern);
}

void labels_free(struct labels *labels)
{
    if (labels->pattern_key_count)
        regfree(&labels->pattern);
    VEC_FREE(&labels->tags);
}

static bool set_column(struct catalog *catalog, int64_t id, struct tag tag, bool overwrite)
{
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        if (bytes_equal(tag.key, bytes_of(columns[i].name))) {
            catalog_run(catalog, columns[i].update,
                        CELLS(cell_integer(id), cell_bytes(tag.value), cell_integer(overwrite)));
            return true;
        }
    }
    return false;
}

void label_from_trace(struct catalog *catalog, int64_t trace_id, const char *key, const char *value)
{
    if (!set_column(catalog, trace_id, (struct tag){bytes_of(key), bytes_of(value)}, true))
        catalog_run(catalog, "INSERT OR IGNORE INTO tag VALUES (?, ?, ?)",
                    CELLS(cell_integer(trace_id), cell_text(key), cell_text(value)));
}

static void fill(struct catalog *catalog, int64_t id, struct tag tag)
{
    struct cell key = cell_bytes(tag.key);
    if (catalog_run(catalog, "SELECT 1 FROM tag WHERE trace_id = ? AND key = ?",
                    CELLS(cell_integer(id), key)))
        return;
    set_column(catalog, id, tag, false);
    catalog_run(catalog, "INSERT INTO tag VALUES (?, ?, ?)",
                CELLS(cell_integer(id), key, cell_bytes(tag.value)));
}

void labels_apply(const struct labels *labels, struct catalog *catalog, int64_t trace_id,
                  const char *source)
{
    regmatch_t found[PATTERN_KEYS_MAX + 1];
    size_t count = labels->pattern_key_count;
    if (count && regexec(&labels->pattern, source, count + 1, found, 0) == 0) {
        for (size_t i = 0; i < count; i++) {
            const regmatch_t *part = &found[i + 1];
            struct bytes value = {source + part->rm_so, (size_t)(part->rm_eo - part->rm_so)};
            fill(catalog, trace_id, (struct tag){labels->pattern_keys[i], value});
        }
    }
    VEC_FOR_EACH (tag, &labels->tags)
        fill(catalog, trace_id, *tag);
}
