#include "parser/gecko/stacks.h"

#include "model/frames.h"
#include "parser/gecko/table.h"
#include "parser/json_outline.h"

typedef VEC(int64_t) id_list;

struct gecko_strings gecko_read_strings(struct bytes array)
{
    struct gecko_strings strings = {0};
    if (take_char(&array, '['))
        for (struct bytes item; (item = json_take_item(&array)).size;)
            VEC_PUSH(&strings, item);
    return strings;
}

static int64_t id_at(const id_list *ids, const struct gecko_cell *index)
{
    const int64_t at = gecko_index(index, ids->count);
    return at == NULL_CELL ? NULL_CELL : ids->items[at];
}

/* A native frame may name its binary: "malloc (in libc.so)". */
static int64_t frame_named(struct import *import, struct bytes name)
{
    const struct bytes marker = BYTES(" (in ");
    const ptrdiff_t at = bytes_find(name, marker);
    const char *binary = "gecko";
    if (at >= 0) {
        struct bytes rest = bytes_after(name, (size_t)at + marker.size);
        binary = text_of(import->db, intern(import->db, bytes_split(&rest, ')'))).data;
        name = bytes_head(name, (size_t)at);
    }
    return frame_of_source(import, mapping_placeholder(import, binary, 0),
                           &(struct frame_source){name, .line = NULL_CELL});
}

/* For each function, the index of its name. */
static id_list read_functions(struct import *import, struct bytes object, size_t string_count)
{
    id_list names = {0};
    struct gecko_table table =
        gecko_table_open(import, object, (const char *const[]){"name", NULL});
    while (gecko_table_next(&table))
        VEC_PUSH(&names, gecko_index(table.row, string_count));
    return names;
}

static id_list read_frames(struct import *import, const struct gecko_stack_tables *tables,
                           const struct gecko_strings *strings)
{
    id_list frames = {0}, names = read_functions(import, tables->functions, strings->count);
    struct map by_string = {0}; /* A frame + 1. */
    struct buffer space = {0};
    const bool has_functions = tables->functions.size;
    struct gecko_table table = gecko_table_open(
        import, tables->frames, (const char *const[]){has_functions ? "func" : "location", NULL});
    while (gecko_table_next(&table)) {
        const int64_t index =
            has_functions ? id_at(&names, table.row) : gecko_index(table.row, strings->count);
        uint64_t *known = map_slot(&by_string, (uint64_t)index);
        if (!*known) {
            const struct bytes name =
                index == NULL_CELL ? NO_BYTES : json_string(strings->items[index], &space);
            *known = (uint64_t)frame_named(import, name.data ? name : BYTES("[unknown]")) + 1;
        }
        if (index == NULL_CELL)
            import_count(import, STAT_tracemill_gecko_frames_unnamed);
        VEC_PUSH(&frames, (int64_t)*known - 1);
    }
    VEC_FREE(&names);
    VEC_FREE(&space);
    map_free(&by_string);
    return frames;
}

enum { FRAME, PREFIX, PREFIX_OFFSET };

/* The callsite of the row's caller, which is NULL_CELL for a root. False if it is missing. */
static bool find_caller(const struct gecko_table *table, const struct gecko_stacks *earlier,
                        int64_t *caller)
{
    int64_t index = gecko_index(&table->row[PREFIX], earlier->count);
    bool is_root = table->has[PREFIX] && !table->row[PREFIX].text.size;
    if (table->has[PREFIX_OFFSET]) {
        const int64_t offset = gecko_index(&table->row[PREFIX_OFFSET], earlier->count + 1);
        is_root = offset == 0;
        index = offset > 0 ? (int64_t)earlier->count - offset : NULL_CELL;
    }
    *caller = index == NULL_CELL ? NULL_CELL : earlier->items[index];
    return is_root || *caller != NULL_CELL;
}

struct gecko_stacks gecko_read_stacks(struct import *import,
                                      const struct gecko_stack_tables *tables,
                                      const struct gecko_strings *strings)
{
    id_list frames = read_frames(import, tables, strings);
    struct gecko_stacks stacks = {0};
    struct gecko_table table = gecko_table_open(
        import, tables->stacks, (const char *const[]){"frame", "prefix", "prefixOffset", NULL});
    while (gecko_table_next(&table)) {
        const int64_t frame = id_at(&frames, &table.row[FRAME]);
        int64_t caller = NULL_CELL;
        const bool is_whole = frame != NULL_CELL && find_caller(&table, &stacks, &caller);
        VEC_PUSH(&stacks, is_whole ? callsite_intern(import, caller, frame) : NULL_CELL);
    }
    VEC_FREE(&frames);
    return stacks;
}
