/* Gives Java frames their original names once all frames, symbols and packages are known. */
#include "generated/tables/stacks.h"
#include "model/frames.h"
#include "model/packages.h"
#include "parser/stacks/deobfuscation.h"
#include "parser/stacks/java_names.h"

/* Which maps apply to the frames of a mapping. */
struct mapping_package {
    struct bytes name;
    bool malformed;
    bool is_jit_cache; /* It holds compiled code of any package. */
};

/* Fills `packages`, by frame. Each callsite is visited once, as its callers are done with it. */
static void guess_packages(struct import *import, struct bytes *packages)
{
    struct database *db = import->db;
    size_t callsite_count = stack_profile_callsite_row_count(db);
    bool *visited = pool_alloc(callsite_count);
    VEC_FOR_EACH (use, stack_uses_of(import)) {
        struct bytes package = package_of_process(import, use->upid);
        for (int64_t id = use->callsite; package.data && id != NULL_CELL && !visited[id];) {
            const struct stack_profile_callsite_row *callsite =
                stack_profile_callsite_row_at(db, id);
            if (!packages[callsite->frame_id].data)
                packages[callsite->frame_id] = package;
            visited[id] = true;
            id = callsite->parent_id;
        }
    }
    pool_release(visited, callsite_count);
}

/* The first line number among the frame's symbols, or NULL_CELL. */
static int64_t line_of(const struct database *db, const struct stack_profile_frame_row *frame)
{
    if (frame->symbol_set_id == NULL_CELL)
        return NULL_CELL;
    for (int64_t id = frame->symbol_set_id; id < stack_profile_symbol_row_count(db); id++) {
        const struct stack_profile_symbol_row *symbol = stack_profile_symbol_row_at(db, id);
        if (symbol->symbol_set_id != frame->symbol_set_id)
            break;
        if (symbol->line_number != NULL_CELL)
            return symbol->line_number;
    }
    return NULL_CELL;
}

/* Replaces the frame's symbols by the methods that its line came from. False if there are none. */
static bool retrace(struct import *import, struct stack_profile_frame_row *frame,
                    const struct method_origins *origins)
{
    struct database *db = import->db;
    const int64_t line = line_of(db, frame), symbol_set = stack_profile_symbol_row_count(db);
    if (line == NULL_CELL)
        return false;
    struct stack_profile_symbol_row *outermost = NULL;
    VEC_FOR_EACH (origin, &origins->lines) {
        if (line < origin->first_line || line > origin->last_line)
            continue;
        outermost = stack_profile_symbol_row_add(db);
        outermost->symbol_set_id = symbol_set;
        outermost->name = method_origin_name(import, origin);
        outermost->line_number = origin->source_line;
        outermost->inlined = true;
    }
    if (!outermost)
        return false;
    outermost->inlined = false;
    frame->symbol_set_id = symbol_set;
    frame->deobfuscated_name = outermost->name;
    return true;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Every method that the name could stand for: "a.B.c | a.B.d". */
static string_id list_candidates(struct import *import, const struct method_origins *origins)
{
    VEC(const char *) names = {0};
    VEC_FOR_EACH (origin, &origins->lines)
        VEC_PUSH(&names, text_of(import->db, method_origin_name(import, origin)).data);
    VEC_SORT(&names, compare_names);
    struct buffer list = {0};
    for (size_t i = 0; i < names.count; i++)
        if (i == 0 || names.items[i] != names.items[i - 1])
            buffer_printf(&list, "%s%s", i ? " | " : "", names.items[i]);
    string_id text = intern(import->db, buffer_bytes(&list));
    VEC_FREE(&list);
    VEC_FREE(&names);
    return text;
}

static void deobfuscate_frame(struct import *import, struct stack_profile_frame_row *frame,
                              const struct mapping_package *mapping, struct bytes guessed_package)
{
    struct bytes name = text_of(import->db, frame->name);
    if (bytes_find(name, BYTES(".")) < 0)
        return;
    stats_add(import->stats, STAT_deobfuscate_location_parse_error, mapping->malformed);
    struct bytes package = mapping->name;
    if (!package.data && !mapping->is_jit_cache) {
        package = guessed_package;
        if (!package.data)
            return;
    }
    struct method_origins *origins = deobfuscate_method(import, package, name);
    if (!origins || retrace(import, frame, origins))
        return;
    if (!origins->summary)
        origins->summary = list_candidates(import, origins);
    frame->deobfuscated_name = origins->summary;
}

void deobfuscate_frames(struct import *import)
{
    struct database *db = import->db;
    VEC(struct mapping_package) mappings = {0};
    for (int64_t id = 0; id < stack_profile_mapping_row_count(db); id++) {
        struct bytes path = text_of(db, stack_profile_mapping_row_at(db, id)->name);
        struct mapping_package *mapping = VEC_AT(&mappings, id);
        mapping->name = package_of_location(path, &mapping->malformed);
        mapping->is_jit_cache = bytes_start_with(path, BYTES("/memfd:"));
    }
    const int64_t frame_count = stack_profile_frame_row_count(db);
    struct bytes *guesses = pool_alloc(frame_count * sizeof *guesses);
    guess_packages(import, guesses);
    for (int64_t id = 0; id < frame_count; id++) {
        struct stack_profile_frame_row *frame = stack_profile_frame_row_at(db, id);
        deobfuscate_frame(import, frame, &mappings.items[frame->mapping], guesses[id]);
    }
    pool_release(guesses, frame_count * sizeof *guesses);
    VEC_FREE(&mappings);
}
