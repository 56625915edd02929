#include "support/heaps.h"

#include "base/map.h"
#include "support/hprof_writer.h"

enum { OBJECT = 8, STRING = 16, LETTERS = 24, NODE = 32, NODES = 40, RECORD = 48, LONGS = 56 };

enum { MAP_ENTRIES = 1024, ENTRY_FILE_BYTES = 217, PAYLOAD_EVERY = 64, PAYLOAD_LONGS = 128 };

enum entry_part { ENTRY_NODE, ENTRY_KEY, ENTRY_LETTERS, ENTRY_RECORD, ENTRY_PAYLOAD, ENTRY_TABLE };

static uint64_t address(uint64_t entry, enum entry_part part)
{
    return UINT64_C(0x700000000) + entry * 192 + (uint64_t)part * 32;
}

static void put_root(struct hprof_writer *writer, uint64_t id)
{
    HPROF_PUT(writer, "1ii", 0x01, id, 0);
}

static struct hprof_writer begin_heap(FILE *out)
{
    static const struct written_class classes[] = {
        {OBJECT, "java/lang/Object"},
        {STRING, "java/lang/String", OBJECT, 14, "Lvalue Ihash Bcoder ZhashIsZero"},
        {LETTERS, "[B", OBJECT},
        {NODE, "java/util/HashMap$Node", OBJECT, 28, "Ihash Lkey Lvalue Lnext"},
        {NODES, "[Ljava/util/HashMap$Node;", OBJECT},
        {RECORD, "shop/Order", OBJECT, 32, "Jid Dprice Lrelated Lpayload"},
        {LONGS, "[J", OBJECT},
    };
    struct hprof_writer writer = hprof_begin(out, "1.0.2", 8);
    for (size_t i = 0; i < COUNT_OF(classes); i++)
        hprof_put_class(&writer, classes[i]);
    return writer;
}

/* Each bucket of a map has two entries. */
static void put_entry(struct hprof_writer *writer, uint64_t entry, uint64_t entry_count)
{
    const uint64_t random = key_mix(entry, 0), hash = (uint32_t)random;
    const bool has_payload = entry % PAYLOAD_EVERY == 0;
    const double price = (double)(random % 100000) / 100;
    uint64_t price_bits;
    memcpy(&price_bits, &price, sizeof price);
    char key[40];
    const size_t length =
        (size_t)snprintf(key, sizeof key, "order-%llu", (unsigned long long)random);

    HPROF_INSTANCE(writer, address(entry, ENTRY_NODE), NODE, "4iii", hash,
                   address(entry, ENTRY_KEY), address(entry, ENTRY_RECORD),
                   entry % 2 ? 0 : address(entry + 1, ENTRY_NODE));
    HPROF_INSTANCE(writer, address(entry, ENTRY_KEY), STRING, "i411", address(entry, ENTRY_LETTERS),
                   hash, 0, 0);
    hprof_begin_number_array(writer, address(entry, ENTRY_LETTERS), 'B', length);
    buffer_append(&writer->body, (struct bytes){key, length});
    HPROF_INSTANCE(writer, address(entry, ENTRY_RECORD), RECORD, "88ii", entry, price_bits,
                   address(random % entry_count, ENTRY_RECORD),
                   has_payload ? address(entry, ENTRY_PAYLOAD) : 0);
    if (!has_payload)
        return;
    hprof_begin_number_array(writer, address(entry, ENTRY_PAYLOAD), 'J', PAYLOAD_LONGS);
    for (uint64_t i = 0; i < PAYLOAD_LONGS; i++)
        HPROF_PUT(writer, "8", random * i);
}

bool heap_write_server(size_t bytes, FILE *out)
{
    struct hprof_writer writer = begin_heap(out);
    const uint64_t entry_count = ROUND_UP(bytes / ENTRY_FILE_BYTES, MAP_ENTRIES);
    for (uint64_t first = 0; first < entry_count; first += MAP_ENTRIES) {
        for (uint64_t i = 0; i < MAP_ENTRIES; i++)
            put_entry(&writer, first + i, entry_count);
        const uint64_t table = address(first + MAP_ENTRIES - 1, ENTRY_TABLE);
        hprof_begin_object_array(&writer, table, NODES, MAP_ENTRIES);
        for (uint64_t i = 0; i < MAP_ENTRIES; i++)
            HPROF_PUT(&writer, "i", i % 2 ? 0 : address(first + i, ENTRY_NODE));
        put_root(&writer, table);
    }
    return hprof_end(&writer);
}

/* In falling order of addresses, which is the worst for sorting. */
void heap_write_list(int n, FILE *out)
{
    struct hprof_writer writer = begin_heap(out);
    for (int i = n; i-- > 0;)
        HPROF_INSTANCE(&writer, address(i, ENTRY_NODE), NODE, "4iii", i, 0, 0,
                       i + 1 < n ? address(i + 1, ENTRY_NODE) : 0);
    put_root(&writer, address(0, ENTRY_NODE));
    hprof_end(&writer);
}

void heap_write_array(int n, FILE *out)
{
    struct hprof_writer writer = begin_heap(out);
    hprof_begin_object_array(&writer, address(0, ENTRY_TABLE), NODES, n);
    for (int i = 0; i < n; i++)
        HPROF_PUT(&writer, "i", address(i, ENTRY_NODE));
    for (int i = 0; i < n; i++)
        HPROF_INSTANCE(&writer, address(i, ENTRY_NODE), OBJECT, "", 0);
    put_root(&writer, address(0, ENTRY_TABLE));
    hprof_end(&writer);
}

/* Each has an instance. Only the last has a field, and it extends the first. */
void heap_write_classes(int n, FILE *out)
{
    struct hprof_writer writer = begin_heap(out);
    for (int i = 0; i < n; i++) {
        char name[20];
        snprintf(name, sizeof name, "C%d", i);
        hprof_put_class(&writer, (struct written_class){address(i, ENTRY_KEY), name,
                                                        address((i + 1) % n, ENTRY_KEY), 4,
                                                        i + 1 == n ? "Inumber" : NULL});
        HPROF_INSTANCE(&writer, address(i, ENTRY_RECORD), address(i, ENTRY_KEY), "4", i);
    }
    hprof_end(&writer);
}
