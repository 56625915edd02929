#include "support/perf_data.h"

#include "base/map.h"

#include <stdarg.h>

enum { HEADER_BYTES = 104, ATTR_BYTES = PERF_ATTR_SIZE_VER0, SECTION_BYTES = 16 };
enum { FEATURE_EVENT_NAMES = 12, RECORD_ATTR = 64, RECORD_FEATURE = 80 };

#define MAGIC UINT64_C(0x32454c4946524550)
#define IS_KERNEL(address) ((address) >> 63)

static void put_number(const struct perf_data *data, struct buffer *out, uint64_t value,
                       size_t size)
{
    if (data->is_big_endian)
        value = __builtin_bswap64(value << (64 - 8 * size));
    buffer_append(out, (struct bytes){(const char *)&value, size});
}

void perf_pack(const struct perf_data *data, struct buffer *out, const char *letters, ...)
{
    va_list values;
    va_start(values, letters);
    for (const char *letter = letters; *letter; letter++) {
        if (*letter == 'q') {
            put_number(data, out, va_arg(values, uint64_t), 8);
        } else if (*letter == 'l' || *letter == 'h') {
            put_number(data, out, va_arg(values, unsigned), *letter == 'l' ? 4 : 2);
        } else {
            const struct bytes text = bytes_of(va_arg(values, const char *));
            buffer_append(out, text);
            put_number(data, out, 0, *letter == 'z' ? 1 : 8 - text.size % 8);
        }
    }
    va_end(values);
}

static void put_record(const struct perf_data *data, struct buffer *out, uint32_t type,
                       unsigned misc, struct bytes body)
{
    perf_pack(data, out, "lhh", type, misc, (unsigned)body.size + 8);
    buffer_append(out, body);
}

void perf_add_record(struct perf_data *data, uint32_t type, unsigned misc, struct bytes body)
{
    put_record(data, &data->records, type, misc, body);
}

static void add_with_trailer(struct perf_data *data, uint32_t type, unsigned misc,
                             struct buffer *body, uint64_t time)
{
    perf_pack(data, body, "llqllq", 0, 0, time, 0, 0, (uint64_t)(time > 0));
    perf_add_record(data, type, misc, buffer_bytes(body));
    VEC_FREE(body);
}

void perf_add_sample(struct perf_data *data, const struct made_sample *sample)
{
    struct buffer body = {0};
    const uint64_t *chain = sample->chain;
    perf_pack(data, &body, "qqllqllq", (uint64_t)sample->event + 1, chain[0], sample->pid,
              sample->tid, sample->time, sample->cpu, 0, sample->period);
    if (data->events[sample->event].reads_group)
        perf_pack(data, &body, "qqqqqq", UINT64_C(2), sample->time, sample->counts[0], UINT64_C(1),
                  sample->counts[1], UINT64_C(2));
    VEC(uint64_t) words = {0};
    for (size_t i = 0; i < COUNT_OF(sample->chain) && chain[i]; i++) {
        if (i == 0 || IS_KERNEL(chain[i]) != IS_KERNEL(chain[i - 1]))
            VEC_PUSH(&words, IS_KERNEL(chain[i]) ? PERF_CONTEXT_KERNEL : PERF_CONTEXT_USER);
        VEC_PUSH(&words, chain[i]);
    }
    put_number(data, &body, words.count, 8);
    VEC_FOR_EACH (word, &words)
        put_number(data, &body, *word, 8);
    perf_add_record(data, PERF_RECORD_SAMPLE,
                    IS_KERNEL(chain[0]) ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER,
                    buffer_bytes(&body));
    VEC_FREE(&words);
    VEC_FREE(&body);
}

void perf_add_name(struct perf_data *data, uint64_t time, uint32_t pid, uint32_t tid,
                   const char *name, bool is_exec)
{
    struct buffer body = {0};
    perf_pack(data, &body, "lls", pid, tid, name);
    add_with_trailer(data, PERF_RECORD_COMM, is_exec ? PERF_RECORD_MISC_COMM_EXEC : 0, &body, time);
}

void perf_add_mapping(struct perf_data *data, struct made_mapping mapping)
{
    enum { HAS_BUILD_ID = 1 << 14 };
    struct buffer body = {0};
    perf_pack(data, &body, "llqqq", mapping.pid, mapping.pid, mapping.start, mapping.size,
              mapping.offset);
    if (mapping.pid == UINT32_MAX) {
        perf_pack(data, &body, "s", mapping.path);
        add_with_trailer(data, PERF_RECORD_MMAP, PERF_RECORD_MISC_KERNEL, &body, mapping.time);
        return;
    }
    char identity[24] = {(char)bytes_of(mapping.build_id).size};
    if (mapping.build_id)
        memcpy(identity + 4, mapping.build_id, (size_t)identity[0]);
    buffer_append(&body, (struct bytes){identity, sizeof identity});
    perf_pack(data, &body, "lls", 5, 2, mapping.path);
    add_with_trailer(data, PERF_RECORD_MMAP2,
                     PERF_RECORD_MISC_USER | (mapping.build_id ? HAS_BUILD_ID : 0), &body,
                     mapping.time);
}

void perf_add_task(struct perf_data *data, uint32_t type, uint64_t time, uint32_t pid,
                   uint32_t parent)
{
    struct buffer body = {0};
    perf_pack(data, &body, "llllq", pid, parent, pid, parent, time);
    add_with_trailer(data, type, 0, &body, time);
}

static unsigned event_count(const struct perf_data *data)
{
    unsigned count = 0;
    while (count < COUNT_OF(data->events) && data->events[count].name)
        count++;
    return count;
}

static void put_attr(const struct perf_data *data, struct buffer *out, unsigned index)
{
    enum { SAMPLE_ID_ALL = 18 };
    const struct made_event *event = &data->events[index];
    const uint64_t fields = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
                            PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD |
                            PERF_SAMPLE_CALLCHAIN | (event->reads_group ? PERF_SAMPLE_READ : 0);
    const uint64_t format = PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_ID;
    const uint64_t flags = UINT64_C(1)
                           << (data->is_big_endian ? 63 - SAMPLE_ID_ALL : SAMPLE_ID_ALL);
    perf_pack(data, out, "llqqqqqqq", event->type, ATTR_BYTES, event->config, UINT64_C(1000),
              fields, format, flags, UINT64_C(0), UINT64_C(0));
}

static void name_events(struct perf_data *data)
{
    struct buffer *section = &data->features[FEATURE_EVENT_NAMES];
    section->count = 0;
    perf_pack(data, section, "ll", event_count(data), ATTR_BYTES);
    for (unsigned i = 0; i < event_count(data); i++) {
        const char *name = data->events[i].name;
        put_attr(data, section, i);
        perf_pack(data, section, "llsq", 1, (unsigned)ROUND_UP(strlen(name) + 1, 8), name,
                  (uint64_t)i + 1);
    }
}

/* All that precedes the records. */
static void put_head(struct perf_data *data, struct buffer *out, uint64_t records_size)
{
    name_events(data);
    const uint64_t count = event_count(data), entry_size = ATTR_BYTES + SECTION_BYTES;
    const uint64_t attrs = HEADER_BYTES + count * 8;
    perf_pack(data, out, "qqqqqqqqq", MAGIC, (uint64_t)HEADER_BYTES, entry_size, attrs,
              count * entry_size, attrs + count * entry_size, records_size, UINT64_C(0),
              UINT64_C(0));
    uint64_t bitmap[COUNT_OF(data->features) / 64] = {0};
    for (size_t id = 0; id < COUNT_OF(data->features); id++)
        bitmap[id / 64] |= (uint64_t)(data->features[id].count > 0) << id % 64;
    perf_pack(data, out, "qqqq", bitmap[0], bitmap[1], bitmap[2], bitmap[3]);
    for (uint64_t i = 0; i < count; i++)
        perf_pack(data, out, "q", i + 1);
    for (unsigned i = 0; i < count; i++) {
        put_attr(data, out, i);
        perf_pack(data, out, "qq", HEADER_BYTES + (uint64_t)i * 8, UINT64_C(8));
    }
}

/* All that follows them, from that offset in the file. */
static void put_features(const struct perf_data *data, struct buffer *out, uint64_t offset)
{
    for (size_t id = 0; id < COUNT_OF(data->features); id++)
        offset += data->features[id].count ? SECTION_BYTES : 0;
    for (size_t id = 0; id < COUNT_OF(data->features); id++) {
        if (data->features[id].count)
            perf_pack(data, out, "qq", offset, (uint64_t)data->features[id].count);
        offset += data->features[id].count;
    }
    for (size_t id = 0; id < COUNT_OF(data->features); id++)
        buffer_append(out, buffer_bytes(&data->features[id]));
}

struct bytes perf_as_file(struct perf_data *data)
{
    struct buffer out = {0};
    put_head(data, &out, data->records.count);
    buffer_append(&out, buffer_bytes(&data->records));
    put_features(data, &out, out.count);
    return buffer_bytes(&out);
}

struct bytes perf_as_pipe(struct perf_data *data)
{
    struct buffer out = {0}, body = {0};
    perf_pack(data, &out, "qq", MAGIC, UINT64_C(16));
    for (unsigned i = 0; i < event_count(data); i++, body.count = 0) {
        put_attr(data, &body, i);
        perf_pack(data, &body, "q", (uint64_t)i + 1);
        put_record(data, &out, RECORD_ATTR, 0, buffer_bytes(&body));
    }
    name_events(data);
    for (uint64_t id = 0; id < COUNT_OF(data->features); id++, body.count = 0) {
        perf_pack(data, &body, "q", id);
        buffer_append(&body, buffer_bytes(&data->features[id]));
        if (data->features[id].count)
            put_record(data, &out, RECORD_FEATURE, 0, buffer_bytes(&body));
    }
    buffer_append(&out, buffer_bytes(&data->records));
    VEC_FREE(&body);
    return buffer_bytes(&out);
}

/* The workload: 16 programs of 8 threads, each with 24 binaries, on 8 CPUs at 4 kHz. */
enum { CPUS = 8, PROGRAMS = 16, THREADS = 8, BINARIES = 24, FIRST_PID = 1000 };
enum { BINARY_BYTES = 1 << 20, PERIOD_NS = 250000, SAMPLES_PER_READ = 200 };

#define USER_BASE UINT64_C(0x7f0000000000)
#define KERNEL_BASE UINT64_C(0xffffffff81000000)

static void add_programs(struct perf_data *data)
{
    perf_add_mapping(data, (struct made_mapping){0, UINT32_MAX, KERNEL_BASE,
                                                 (uint64_t)BINARIES * BINARY_BYTES, KERNEL_BASE,
                                                 "[kernel.kallsyms]_text"});
    for (uint32_t pid = FIRST_PID; pid < FIRST_PID + PROGRAMS * THREADS; pid += THREADS) {
        char name[32];
        for (uint32_t tid = pid; tid < pid + THREADS; tid++) {
            snprintf(name, sizeof name, "worker %u", tid);
            perf_add_name(data, 0, pid, tid, name, false);
        }
        for (unsigned i = 0; i < BINARIES; i++) {
            snprintf(name, sizeof name, "/usr/lib/lib%u.so", i);
            perf_add_mapping(data,
                             (struct made_mapping){0, pid, USER_BASE + (uint64_t)i * BINARY_BYTES,
                                                   BINARY_BYTES, 0, name});
        }
    }
}

static uint64_t draw(uint64_t *random)
{
    return *random = key_mix(*random, 1);
}

/* A walk down a fixed tree of calls. Most calls are the caller's usual one, so a few stacks are hot
 * and many are rare. The leaf is at one of several places in its function. */
static size_t put_calls(uint64_t *chain, uint64_t base, uint64_t root, uint64_t *random)
{
    enum { PLACES = 20000, LEAF_PLACES = 8, DEPTH_LEAST = 6, DEPTH_MOST = 30 };
    uint64_t calls[DEPTH_MOST], node = root;
    size_t depth = 0;
    while (depth < DEPTH_LEAST || (depth < DEPTH_MOST && key_mix(node, 0) % 8)) {
        const uint64_t choice = draw(random) % 64;
        node = key_mix(node, choice < 3 ? choice + 1 : 0);
        calls[depth++] = base + key_mix(key_mix(node, 0) % PLACES, 0) % BINARIES * BINARY_BYTES +
                         key_mix(node, 0) % PLACES * 48 + 5;
    }
    for (size_t i = 0; i < depth; i++)
        chain[i] = calls[depth - 1 - i];
    chain[0] += draw(random) % LEAF_PLACES * 4;
    return depth;
}

/* perf copies each CPU's buffer in turn, so the file is not in the order of time. */
static void add_round(struct perf_data *data, uint64_t round)
{
    uint64_t random = round;
    for (uint32_t cpu = 0; cpu < CPUS; cpu++) {
        for (uint64_t i = round * SAMPLES_PER_READ; i < (round + 1) * SAMPLES_PER_READ; i++) {
            const uint32_t thread = key_mix(key_mix(i / 8, cpu), 0) % ((size_t)PROGRAMS * THREADS);
            struct made_sample sample = {(i + 1) * PERIOD_NS + draw(&random) % 1000,
                                         FIRST_PID + thread / THREADS * THREADS, FIRST_PID + thread,
                                         cpu, .period = 700000 + draw(&random) % 100000};
            const bool is_in_kernel = draw(&random) % 4 == 0;
            const size_t depth =
                is_in_kernel ? put_calls(sample.chain, KERNEL_BASE, 0, &random) : 0;
            if (is_in_kernel) /* Few places make system calls. */
                put_calls(sample.chain + depth, USER_BASE, sample.pid, &(uint64_t){i % 4});
            else
                put_calls(sample.chain, USER_BASE, sample.pid, &random);
            perf_add_sample(data, &sample);
        }
    }
}

bool perf_write_workload(size_t bytes, FILE *out)
{
    struct perf_data data = {.events = {{"cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES}}};
    add_programs(&data);
    for (uint64_t round = 0; data.records.count < bytes; round++)
        add_round(&data, round);
    struct buffer head = {0}, tail = {0};
    put_head(&data, &head, data.records.count);
    put_features(&data, &tail, head.count + data.records.count);
    fwrite(head.items, 1, head.count, out);
    fwrite(data.records.items, 1, data.records.count, out);
    fwrite(tail.items, 1, tail.count, out);
    VEC_FREE(&data.records);
    return fflush(out) == 0 && !ferror(out);
}
