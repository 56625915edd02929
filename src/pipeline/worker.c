#include "pipeline/worker.h"

#include "pipeline/channel.h"
#include "pipeline/protocol.pb-c.h"

#include <unistd.h>

static int coordinator;

static void send_failure(const char *message)
{
    Protocol__Reply reply = PROTOCOL__REPLY__INIT;
    reply.kind_case = PROTOCOL__REPLY__KIND_FAILURE;
    reply.failure = (char *)message;
    channel_send(coordinator, &reply.base);
}

static Protocol__Reply__Counter *new_counter(size_t import, size_t name, int64_t value)
{
    Protocol__Reply__Counter *counter = pool_alloc(sizeof *counter);
    protocol__reply__counter__init(counter);
    counter->import = (uint32_t)import;
    counter->name = (uint32_t)name;
    counter->value = value;
    return counter;
}

static void list_counters(struct stats *const *of_imports, size_t count,
                          Protocol__Reply__Decoded *decoded)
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
    decoded->counters = counters.items;
    decoded->n_counters = counters.count;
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
    Protocol__Reply__Decoded decoded = PROTOCOL__REPLY__DECODED__INIT;
    decoded.parts = part_list;
    decoded.n_parts = EVENT_STORE_PARTS;
    const struct event_store_index *index = &store.index;
    decoded.runs = (ProtobufCBinaryData){index->runs.count * sizeof *index->runs.items,
                                         (uint8_t *)index->runs.items};
    decoded.samples = (ProtobufCBinaryData){index->samples.count * sizeof *index->samples.items,
                                            (uint8_t *)index->samples.items};
    decoded.cpu_seconds = cpu_seconds();
    list_counters(stats, imports->all.count, &decoded);
    Protocol__Reply reply = PROTOCOL__REPLY__INIT;
    reply.kind_case = PROTOCOL__REPLY__KIND_DECODED;
    reply.decoded = &decoded;
    channel_send(coordinator, &reply.base);
}

void worker_main(const struct work *work, int socket,
                 const struct spool_files files[EVENT_STORE_PARTS])
{
    coordinator = socket;
    fatal_set_handler(send_failure);
    /* A scope of its own: what it inherited may be a scratch file that the coordinator shares. */
    pool_begin(work->worker_memory / 8 * 3, work->scratch);
    decode(work, files);
    _exit(0);
}
