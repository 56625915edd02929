#include "storage/arg_sets.h"

#include "base/invariant.h"
#include "generated/tables/core.h"

enum { REMEMBERED_SETS_MAX = 1 << 17 }; /* Their map then stays in the processor's cache. */

static uint32_t add_text(void *db, struct bytes text)
{
    return intern(db, text);
}

struct arg_list args_new(struct database *db)
{
    return (struct arg_list){.add_text = add_text, .owner = db};
}

/* The start of the first block from `id` on that is theirs. */
static int64_t own_block_from(const struct arg_sets *sets, int64_t id)
{
    int64_t block = ROUND_UP(id, ARG_BLOCK_SETS) / ARG_BLOCK_SETS;
    while (sets->is_sharing && block % (ARG_BRANCHES_MAX + 1) != sets->number)
        block++;
    return block * ARG_BLOCK_SETS;
}

struct arg_sets *arg_sets_branch(struct database *db)
{
    unsigned place = 0;
    while (place + 1 < ARG_BRANCHES_MAX && db->arg_branches[place])
        place++;
    INVARIANT(!db->arg_branches[place]);
    struct arg_sets *sets = db->arg_branches[place] = pool_alloc_buffer(sizeof *sets);
    *sets = (struct arg_sets){db, .number = place + 1, .is_sharing = true};
    sets->next_id = sets->first_remembered = own_block_from(sets, db->arg_sets.next_id);
    db->arg_sets.is_sharing = true;
    return sets;
}

static COLD void start_block(struct arg_sets *sets)
{
    INVARIANT(sets->number || !helpers_are_in_job());
    if (sets->block)
        arg_block_submit(sets->block);
    sets->next_id = own_block_from(sets, sets->next_id);
    if (sets->next_id + ARG_BLOCK_SETS > UINT32_MAX) /* A memo has 32 bits. */
        fatal("the trace has too many distinct sets of arguments");
    sets->block = sets->spare_blocks.count ? sets->spare_blocks.items[--sets->spare_blocks.count]
                                           : pool_alloc(sizeof *sets->block);
    sets->block->sets = sets;
    sets->block->first_id = sets->next_id;
}

int64_t arg_sets_add(struct arg_sets *sets, uint64_t hash, arg_speller *spell, const void *first,
                     const void *second)
{
    if (UNLIKELY(sets->ids.count == REMEMBERED_SETS_MAX)) {
        map_clear(&sets->ids);
        sets->first_remembered = sets->next_id;
    }
    if (UNLIKELY(sets->next_id % ARG_BLOCK_SETS == 0))
        start_block(sets);
    VEC_PUSH(&sets->block->sources, (struct arg_source){spell, first, {second}});
    PREFETCH_TO_WRITE(VEC_LAST(&sets->block->sources), 256);
    *map_add(&sets->ids, hash) = (uint64_t)sets->next_id;
    return sets->next_id++;
}

/* The caller then appends so many arguments to the block's `kept`. */
static int64_t add_kept_set(struct arg_sets *sets, uint64_t hash, size_t count)
{
    const int64_t id = arg_sets_add(sets, hash, NULL, NULL, NULL);
    VEC_LAST(&sets->block->sources)->kept_count = count;
    return id;
}

uint64_t spelled_args_hash(const struct spelled_arg *args, size_t count)
{
    uint64_t hash = count;
    for (const struct spelled_arg *arg = args; arg < args + count; arg++)
        hash = args_hash_add(hash, spelled_arg_keys(arg), arg->type, (uint64_t)arg->value);
    return hash;
}

int64_t arg_sets_keep(struct arg_sets *sets, uint64_t hash, const struct spelled_arg *args,
                      size_t count)
{
    const uint64_t *known = map_find(&sets->ids, hash);
    if (known)
        return (int64_t)*known;
    int64_t id = add_kept_set(sets, hash, count);
    for (size_t i = 0; i < count; i++)
        VEC_PUSH(&sets->block->kept, args[i]);
    return id;
}

int64_t arg_sets_store(struct arg_sets *sets, const struct arg *args, size_t count)
{
    if (!count)
        return NULL_CELL;
    uint64_t hash = count;
    for (const struct arg *arg = args; arg < args + count; arg++)
        hash = args_hash_add(hash, (uint64_t)arg->key << 32 | arg->flat_key, arg->type,
                             (uint64_t)arg->value);
    const uint64_t *known = map_find(&sets->ids, hash);
    if (known)
        return (int64_t)*known;
    int64_t id = add_kept_set(sets, hash, count);
    for (size_t i = 0; i < count; i++)
        spelled_args_add(&sets->block->kept, &sets->db->strings, &args[i]);
    return id;
}

/* A block before the last needs two rows, so a lone set is stored a second time. */
static void repeat_lone_set(struct arg_block *block)
{
    if (block->is_last || block->sources.count > 1)
        return;
    const struct arg_source source = block->sources.items[0];
    VEC_PUSH(&block->sources, source);
    for (size_t i = 0; !source.spell && i < source.kept_count; i++) {
        const struct spelled_arg arg = block->kept.items[i];
        VEC_PUSH(&block->kept, arg);
    }
}

static int by_first_id(const void *a, const void *b)
{
    return COMPARE(((const struct arg_pages *)a)->first_id,
                   ((const struct arg_pages *)b)->first_id);
}

static void give_pages_to_tables(struct database *db)
{
    const unsigned indexes[ARG_TABLES] = {arg_table, arg_key_table, arg_text_table};
    VEC_SORT(&db->arg_sets.written, by_first_id);
    VEC_FOR_EACH (pages, &db->arg_sets.written) {
        for (size_t i = 0; i < ARG_TABLES; i++)
            table_accept_rows(&db->tables[indexes[i]], pages->of[i].leaves, pages->of[i].row_count);
        db->strings.replaced_bytes += pages->replaced_bytes;
    }
    VEC_FREE(&db->arg_sets.written);
}

void arg_sets_write_all(struct database *db)
{
    struct arg_sets *all[ARG_BRANCHES_MAX + 1];
    size_t count = 0;
    int64_t last_first_id = 0;
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        struct arg_sets *sets = i ? db->arg_branches[i - 1] : &db->arg_sets;
        if (sets && sets->block) {
            all[count++] = sets;
            last_first_id = MAX(last_first_id, sets->block->first_id);
        }
    }
    for (size_t i = 0; i < count; i++) {
        all[i]->block->is_last = all[i]->block->first_id == last_first_id;
        repeat_lone_set(all[i]->block);
        arg_block_submit(all[i]->block);
        all[i]->block = NULL;
    }
    for (size_t i = 0; i < count; i++) {
        page_jobs_drain(&db->jobs, &all[i]->queue);
        for (size_t at = 0; all[i]->number && at < all[i]->written.count; at++)
            VEC_PUSH(&db->arg_sets.written, all[i]->written.items[at]);
    }
    give_pages_to_tables(db);
}
