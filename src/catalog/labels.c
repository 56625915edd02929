#include "catalog/labels.h"

#include "base/file.h"
#include "base/hash.h"
#include "query/rows.h"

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

/* Like `tag`, it outlives a trace's conversion. */
static const char mended_schema[] =
    "CREATE TABLE IF NOT EXISTS _mended (trace_id INTEGER NOT NULL,"
    " key TEXT NOT NULL, PRIMARY KEY (trace_id, key)) WITHOUT ROWID";

bool tags_add(tag_list *tags, const char *text, struct error *error)
{
    struct tag tag = {.value = bytes_of(text)};
    tag.key = bytes_split(&tag.value, '=');
    if (!tag.key.size || !tag.value.data)
        return fail(error, "a tag is KEY=VALUE, not '%s'", text);
    VEC_FOR_EACH (earlier, tags)
        if (bytes_equal(earlier->key, tag.key))
            return fail(error, "the tag %.*s is given twice", BYTES_FORMAT(tag.key));
    VEC_PUSH(tags, tag);
    return true;
}

bool labels_add_tag(struct labels *labels, const char *text, struct error *error)
{
    const char *sign = strchr(text, '=');
    if (!sign || sign == text || !sign[1])
        return fail(error, "--tag takes KEY=VALUE, not '%s'", text);
    return tags_add(&labels->tags, text, error);
}

/* Returns how many groups it made, or 0 if the pattern is malformed. */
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
        } else if (strncmp(at, "**/", 3) == 0 && *VEC_LAST(expression) == '/' &&
                   count < PATTERN_KEYS_MAX) {
            keys[count++] = NO_BYTES;
            buffer_append(expression, BYTES("(.*/)?"));
            at += 2;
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
    labels->stays_below = strstr(pattern, "**") && strcspn(pattern, "{*") < strcspn(pattern, "/");
    labels->would_start_at_root =
        labels->stays_below && *pattern == '{' && strstr(pattern, "}/") == strchr(pattern, '}');
    if (count && strchr(pattern, '{') &&
        regcomp(&labels->pattern, expression.items, REG_EXTENDED) == 0)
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
                        CELLS(cell_integer(id), tag.value.size ? cell_bytes(tag.value) : CELL_NULL,
                              cell_integer(overwrite)));
            return true;
        }
    }
    return false;
}

static void insert_tag(struct catalog *catalog, int64_t id, struct tag tag)
{
    catalog_run(catalog, "INSERT OR IGNORE INTO tag VALUES (?, ?, ?)",
                CELLS(cell_integer(id), cell_bytes(tag.key), cell_bytes(tag.value)));
}

static bool is_mended(struct catalog *catalog, int64_t id, struct bytes key)
{
    return catalog_run(catalog, "SELECT 1 FROM _mended WHERE trace_id = ? AND key = ?",
                       CELLS(cell_integer(id), cell_bytes(key)));
}

static void fill(struct catalog *catalog, int64_t id, struct tag tag)
{
    if (catalog_run(catalog, "SELECT 1 FROM tag WHERE trace_id = ? AND key = ?",
                    CELLS(cell_integer(id), cell_bytes(tag.key))) ||
        is_mended(catalog, id, tag.key))
        return;
    set_column(catalog, id, tag, false);
    insert_tag(catalog, id, tag);
}

/* A folder, on disk or in an archive, with traces of a known layout. */
struct trace_folder {
    bool is_read;
    tag_list tags;      /* Of its sidecars on disk. */
    int64_t sidecar_id; /* The row of a sidecar, which has its tags even if it is in an archive. */
    VEC(int64_t) waiting; /* The traces that found no sidecar on disk. */
};

struct labeller labeller_begin(const struct labels *labels, struct catalog *catalog)
{
    catalog_execute(catalog, "%s", mended_schema);
    return (struct labeller){labels, catalog};
}

void labeller_add_input_folder(struct labeller *labeller, struct bytes folder)
{
    map_slot(&labeller->input_folders, hash_bytes(folder, 0));
}

void labeller_take_fact(const struct labeller *labeller, int64_t trace_id, const char *key,
                        const char *value)
{
    struct tag tag = {bytes_of(key), bytes_of(value)};
    if (!is_mended(labeller->catalog, trace_id, tag.key) &&
        !set_column(labeller->catalog, trace_id, tag, true))
        insert_tag(labeller->catalog, trace_id, tag);
}

/* From the slash after the input folder, or NULL. */
static const char *below_input(const struct labeller *labeller, const char *source)
{
    for (const char *slash = strchr(source, '/'); slash; slash = strchr(slash + 1, '/'))
        if (map_find(&labeller->input_folders,
                     hash_bytes((struct bytes){source, (size_t)(slash - source)}, 0)))
            return slash;
    return NULL;
}

/* The part of a source that the pattern may match. */
static const char *pattern_reach(const struct labeller *labeller, int64_t id, const char *source,
                                 const char *below)
{
    if (below && labeller->labels->stays_below)
        return below;
    if (!labeller->labels->would_start_at_root)
        return source;
    /* The file was named by itself, so it has no input folder. It may be an archive. */
    int64_t file_size =
        catalog_run(labeller->catalog, "SELECT length(CAST(file AS BLOB)) FROM trace WHERE id = ?",
                    CELLS(cell_integer(id)));
    const char *slash = memrchr(source, '/', strnlen(source, (size_t)file_size));
    return slash ? slash : source;
}

static void apply_pattern(const struct labeller *labeller, int64_t id, const char *path)
{
    const struct labels *labels = labeller->labels;
    regmatch_t found[PATTERN_KEYS_MAX + 1];
    size_t count = labels->pattern_key_count;
    if (!count || regexec(&labels->pattern, path, count + 1, found, 0) != 0)
        return;
    for (size_t i = 0; i < count; i++) {
        const regmatch_t *part = &found[i + 1];
        if (labels->pattern_keys[i].data)
            fill(labeller->catalog, id,
                 (struct tag){labels->pattern_keys[i],
                              {path + part->rm_so, (size_t)(part->rm_eo - part->rm_so)}});
    }
}

static struct trace_folder *folder_of(struct labeller *labeller, const char *source)
{
    struct bytes name = {source, (size_t)(path_name(source) - source)};
    return map_object(&labeller->trace_folders, hash_bytes(name, 0), sizeof(struct trace_folder));
}

static void apply_sidecars(struct labeller *labeller, int64_t id, const char *source)
{
    struct trace_folder *folder = folder_of(labeller, source);
    if (!folder->is_read) {
        char *path = path_folder(source);
        layout_read_sidecars(path, &folder->tags);
        folder->is_read = true;
        free(path);
    }
    VEC_FOR_EACH (tag, &folder->tags)
        fill(labeller->catalog, id, *tag);
    if (folder->tags.count == 0)
        VEC_PUSH(&folder->waiting, id);
}

static void apply_layout(struct labeller *labeller, int64_t id, const char *source,
                         const char *below)
{
    tag_list tags = {0};
    if (!layout_read_path(source, below, &tags))
        return;
    /* A user who names the stories, or has a pattern, keeps the say in those. */
    bool has_story = catalog_run(labeller->catalog, "SELECT story NOT NULL FROM trace WHERE id = ?",
                                 CELLS(cell_integer(id)));
    VEC_FOR_EACH (tag, &tags)
        if (!(has_story && bytes_equal(tag->key, BYTES("benchmark"))) &&
            !(labeller->labels->pattern_key_count && bytes_equal(tag->key, BYTES("label"))))
            fill(labeller->catalog, id, *tag);
    VEC_FREE(&tags);
    apply_sidecars(labeller, id, source);
}

void labeller_apply(struct labeller *labeller, int64_t trace_id, const char *source)
{
    const char *below = below_input(labeller, source);
    apply_pattern(labeller, trace_id, pattern_reach(labeller, trace_id, source, below));
    VEC_FOR_EACH (tag, &labeller->labels->tags)
        fill(labeller->catalog, trace_id, *tag);
    if (layout_is_sidecar(source))
        folder_of(labeller, source)->sidecar_id = trace_id;
    else
        apply_layout(labeller, trace_id, source, below);
}

static void pass_on_sidecar(struct catalog *catalog, const struct trace_folder *folder)
{
    tag_list tags = {0};
    for (sqlite3_stmt *row =
             catalog_query(catalog,
                           "SELECT key, value FROM tag WHERE trace_id = ?1 UNION ALL "
                           "SELECT 'had_failures', 1 FROM trace WHERE id = ?1 AND had_failures",
                           CELLS(cell_integer(folder->sidecar_id)));
         catalog_step(catalog, row);)
        if (layout_sidecar_gives(column_bytes(row, 0)))
            VEC_PUSH(&tags,
                     (struct tag){bytes_of(column_copy(row, 0)), bytes_of(column_copy(row, 1))});
    VEC_FOR_EACH (id, &folder->waiting)
        VEC_FOR_EACH (tag, &tags)
            fill(catalog, *id, *tag);
    VEC_FREE(&tags);
}

void labeller_end(struct labeller *labeller)
{
    MAP_FOR_EACH (entry, &labeller->trace_folders)
        pass_on_sidecar(labeller->catalog, map_find_object(&labeller->trace_folders, entry->key));
    map_free(&labeller->trace_folders);
    map_free(&labeller->input_folders);
}

static void mend(struct catalog *catalog, int64_t id, struct tag tag)
{
    const struct cell owner[] = {cell_integer(id), cell_bytes(tag.key)};
    catalog_run(catalog, "DELETE FROM tag WHERE trace_id = ? AND key = ?", owner, 2);
    catalog_run(catalog, "INSERT OR IGNORE INTO _mended VALUES (?, ?)", owner, 2);
    set_column(catalog, id, tag, true);
    if (tag.value.size)
        insert_tag(catalog, id, tag);
}

/* A tag with the name of such a column would be hidden by it, and change nothing. */
static bool is_fixed_column(struct catalog *catalog, struct bytes key)
{
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        if (bytes_equal(key, bytes_of(columns[i].name)))
            return false;
    return catalog_run(catalog,
                       "SELECT 1 FROM pragma_table_info('trace') WHERE name = ? COLLATE NOCASE",
                       CELLS(cell_bytes(key)));
}

bool labels_can_mend(struct catalog *catalog, const tag_list *tags, struct error *error)
{
    VEC_FOR_EACH (tag, tags)
        if (is_fixed_column(catalog, tag->key))
            return fail(error, "cannot set '%.*s': the catalog has a column of that name",
                        BYTES_FORMAT(tag->key));
    return true;
}

bool labels_mend(struct catalog *catalog, const char *condition, const tag_list *tags,
                 size_t *count, struct error *error)
{
    VEC(int64_t) ids = {0};
    sqlite3_stmt *row = catalog_prepare_where(catalog, "id", condition);
    while (statement_next(row))
        VEC_PUSH(&ids, sqlite3_column_int64(row, 0));
    if (!row || sqlite3_finalize(row) != SQLITE_OK)
        return fail(error, "--where: %s", sqlite3_errmsg(catalog->db));
    *count = ids.count;
    if (ids.count == 0 || !tags)
        return ids.count || fail(error, "--where picks no trace");
    catalog_execute(catalog, "BEGIN IMMEDIATE; %s", mended_schema);
    VEC_FOR_EACH (id, &ids)
        VEC_FOR_EACH (tag, tags)
            mend(catalog, *id, *tag);
    catalog_execute(catalog, "COMMIT");
    VEC_FREE(&ids);
    return true;
}
