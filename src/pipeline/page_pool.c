#include "pipeline/page_pool.h"

#include "base/alloc.h"

enum {
    BLOCKS_PER_WORKER = 12,
    BLOCKS_OUT_MAX = 32, /* The merge cannot keep more than a few workers busy. */
};

static int64_t *acquire(void *context)
{
    struct page_pool *pool = context;
    size_t slot = pool->free_slots.count ? pool->free_slots.items[--pool->free_slots.count]
                                         : pool->slots_used++;
    return work_slot(pool->work, slot);
}

static size_t slot_of(const struct page_pool *pool, const struct block_job *job)
{
    return (size_t)((char *)job->cells - pool->work->slots) / STREAMED_BLOCK_BYTES;
}

static void accept_leaves(void *context, struct crew_member *member, const Protocol__Reply *reply)
{
    (void)member;
    struct page_pool *pool = context;
    const Protocol__Request__Encode *block = reply->encoded->block;
    table_accept_leaves(&pool->db->tables[block->table], block->first_id,
                        BYTES_OF_BINARY(reply->encoded->leaves));
    VEC_PUSH(&pool->free_slots, block->slot);
    pool->workers_cpu_seconds += reply->cpu_seconds;
}

static void encode_here(struct page_pool *pool, const struct block_job *job)
{
    double start = cpu_seconds();
    struct table *table = &pool->db->tables[job->table];
    table_accept_leaves(table, job->first_id, btree_write_block(pool->writer, table->spec, job));
    VEC_PUSH(&pool->free_slots, slot_of(pool, job));
    pool->own_cpu_seconds += cpu_seconds() - start;
}

/* The coordinator is one of the jobs, so the last worker rests now. NULL if all others are full. */
static struct crew_member *least_busy(struct crew *crew)
{
    struct crew_member *best = NULL;
    for (unsigned i = 0; i + 1 < crew->count; i++)
        if (crew->members[i].requests_open < (best ? best->requests_open : BLOCKS_PER_WORKER))
            best = &crew->members[i];
    return crew->requests_open < BLOCKS_OUT_MAX ? best : NULL;
}

static void submit(void *context, const struct block_job *job)
{
    struct page_pool *pool = context;
    pool->crew->on_reply = accept_leaves;
    pool->crew->context = pool;
    if (pool->crew->count)
        uv_run(pool->crew->loop, UV_RUN_NOWAIT);
    struct crew_member *member = least_busy(pool->crew);
    if (!member) {
        encode_here(pool, job);
        return;
    }
    Protocol__Request__Encode block = PROTOCOL__REQUEST__ENCODE__INIT;
    block.table = job->table;
    block.first_id = job->first_id;
    block.row_count = job->row_count;
    block.is_last = job->is_last;
    block.slot = (uint32_t)slot_of(pool, job);
    Protocol__Request request = PROTOCOL__REQUEST__INIT;
    request.kind_case = PROTOCOL__REQUEST__KIND_ENCODE;
    request.encode = &block;
    crew_send(member, &request);
}

static void drain(void *context)
{
    const struct page_pool *pool = context;
    while (pool->crew->requests_open)
        uv_run(pool->crew->loop, UV_RUN_ONCE);
}

void page_pool_init(struct page_pool *pool, struct work *work, struct crew *crew,
                    struct database *db, const struct schema *schema)
{
    *pool = (struct page_pool){
        {acquire, submit, drain, pool}, work, crew, db, btree_writer_new(&work->pages)};
    size_t slot_count = BLOCKS_OUT_MAX;
    for (size_t i = 0; i < schema->table_count; i++)
        slot_count += table_blocks_held(schema->tables[i]);
    work->slots = allocated(pool_map(-1, slot_count * STREAMED_BLOCK_BYTES, true));
}
