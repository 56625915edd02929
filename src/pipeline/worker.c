#include "pipeline/worker.h"

#include "pipeline/draft.h"
#include "pipeline/protocol.pb-c.h"

static Protocol__Reply__Counter *new_counter(size_t import, size_t name, int64_t value)
{
    Protocol__Reply__Counter *counter = pool_alloc(sizeof *counter);
    protocol__reply__counter__init(counter);
    counter->import = (uint32_t)import;
    counter->name = (uint32_t)name;
    counter->value = value;
    return counter;
}

static void list_counters(struct stats *const *of_imports, size_t count, Protocol__Reply *reply)
{
    VEC(Protocol__Reply__Counter *) counters = {0};
    for (size_t import = 0; import < count; import++) {
        const struct stats *stats = of_imports[import];
        for (size_t name = 0; stats && name < STAT_COUNT; name++) {
            if (stats->single[name])
                VEC_PUSH(&counters, new_counter(import, name, stats->single[name]));
            MAP_FOR_EACH (entry, &stats->indexed[name]) {
                VEC_PUSH(&counters, new_counter(import, name, (int64_t)entry->value));
                (*VEC_LAST(&counters))->has_index = true;
                (*VEC_LAST(&counters))->index = (int64_t)entry->key;
            }
        }
    }
    reply->counters = counters.items;
    reply->n_counters = counters.count;
}

static void decode(const struct work *work, const struct spool_files *files)
{
    struct event_store store;
    const struct imports *imports = work->imports;
    struct stats **stats = pool_alloc(imports->all.count * sizeof(struct stats *));
    event_store_init(&store, imports->sorter, files, work->worker_memory, imports->trace_bytes);
    while (work_decode_next(work, &store, stats))
        continue;
    event_store_start_task(&store, EVENT_STORE_LAST_TASK);

    Protocol__Reply__Spool parts[EVENT_STORE_PARTS], *part_list[EVENT_STORE_PARTS];
    for (size_t i = 0; i < EVENT_STORE_PARTS; i++) {
        spool_flush(&store.parts[i]);
        protocol__reply__spool__init(part_list[i] = &parts[i]);
        parts[i].on_disk = store.parts[i].on_disk;
        parts[i].size = store.parts[i].written;
    }
    Protocol__Reply reply = PROTOCOL__REPLY__INIT;
    reply.parts = part_list;
    reply.n_parts = EVENT_STORE_PARTS;
    const struct event_store_index *index = &store.index;
    reply.runs = (ProtobufCBinaryData){index->runs.count * sizeof *index->runs.items,
                                       (uint8_t *)index->runs.items};
    reply.samples = (ProtobufCBinaryData){index->samples.count * sizeof *index->samples.items,
                                          (uint8_t *)index->samples.items};
    reply.cpu_seconds = cpu_seconds();
    list_counters(stats, imports->all.count, &reply);
    parent_send(&reply.base);
}

void decode_worker_serve(void *context)
{
    const struct decode_worker *worker = context;
    draft_leave_to_parent();
    /* A scope of its own: what it inherited may be a scratch file that the coordinator shares. */
    pool_begin(worker->work->worker_memory / 8 * 3, worker->work->scratch);
    decode(worker->work, worker->files);
}
