/* Method traces of version 4, with one clock, and 5, with two. After the header come packets, each
 * with a byte for its kind, and last the options of the key.
 *
 *     header   "SLOW" | version (2) | start (8) | a counter at the start (8) | its frequency (8)
 *     thread   id (4) | size (2) | name
 *     method   id (8) | size (2) | its line in the key, without the id
 *     block    thread (4) | count (3) | size (4) | events
 *
 * An event is a few LEB128 numbers, each the difference from the one before. ART has changed their
 * layout without changing the version, so the layout is told from the packets. */
#include "base/time_units.h"
#include "parser/art_method/method_trace.h"
#include "parser/format.h"

enum { ONE_CLOCK_VERSION = 4, TWO_CLOCKS_VERSION = 5, BLOCKS_JUDGED = 8 };

enum packet_kind { PACKET_THREAD, PACKET_METHOD, PACKET_BLOCK, PACKET_KEY };

enum layout {
    /* method and action | time | CPU time */
    METHOD_FIRST,
    /* time and action | CPU time | for an entry, method. Time may be the counter's. */
    TIME_FIRST,
    /* Like the first, but a method's id has 4 bytes and counts from that of the block's first
     * event, which is in its header:
     *
     *     thread (4) | method and action (4) | CPU time (4) | time (4) | count (2) | size (2) */
    NUMBERED_METHODS,
};

/* The values to which an event's differences are added. */
struct sums {
    uint64_t method, time, cpu_time;
};

struct packet {
    enum packet_kind kind;
    uint64_t id, count;
    struct sums first; /* Only with NUMBERED_METHODS. */
    struct bytes body;
};

struct reading {
    struct method_trace *trace;
    enum layout layout;
    bool has_cpu_clock;
    uint64_t frequency, unit_ns;
    struct sums sums;
    struct packet last_block;
};

/* False at the key, and at a packet that is unknown or, as `malformed` then says, cut off. */
static bool take_packet(const struct reading *reading, struct cursor *packets,
                        struct packet *packet)
{
    const bool is_numbered = reading->layout == NUMBERED_METHODS;
    *packet = (struct packet){(enum packet_kind)take_number(packets, 1)};
    if (packet->kind >= PACKET_KEY)
        return false;
    packet->id = take_number(packets, packet->kind == PACKET_METHOD && !is_numbered ? 8 : 4);
    size_t size_bytes = 2;
    if (packet->kind == PACKET_BLOCK && is_numbered) {
        packet->first.method = take_number(packets, 4);
        packet->first.cpu_time = reading->has_cpu_clock ? take_number(packets, 4) : 0;
        packet->first.time = take_number(packets, 4);
        packet->count = take_number(packets, 2);
    } else if (packet->kind == PACKET_BLOCK) {
        packet->count = take_number(packets, 3);
        size_bytes = 4;
    }
    packet->body = take_bytes(packets, take_number(packets, size_bytes));
    return !packets->malformed;
}

static uint64_t take_unsigned(struct cursor *events)
{
    uint64_t value = 0;
    events->malformed |= !cursor_varint(events, &value);
    return value;
}

static uint64_t take_signed(struct cursor *events)
{
    const uint8_t *start = events->at;
    const uint64_t value = take_unsigned(events);
    const size_t bits = 7 * (size_t)(events->at - start);
    return bits && bits < 64 && value >> (bits - 1) ? value | UINT64_MAX << bits : value;
}

static void take_event(struct reading *reading, const struct packet *block, struct cursor *events)
{
    struct sums *sums = &reading->sums;
    if (reading->layout == TIME_FIRST) {
        sums->time += take_signed(events);
        sums->cpu_time += reading->has_cpu_clock ? take_signed(events) : 0;
        sums->method +=
            (sums->time & METHOD_ACTION_MASK) == METHOD_ENTERS ? take_signed(events) : 0;
        return;
    }
    if (reading->layout == NUMBERED_METHODS)
        sums->method = (uint32_t)(block->first.method + take_signed(events));
    else
        sums->method += take_signed(events);
    sums->time += take_unsigned(events);
    sums->cpu_time += reading->has_cpu_clock ? take_unsigned(events) : 0;
}

/* How many events the block has if it is in that layout, or 0. */
static uint64_t count_events(struct reading reading, enum layout layout, const struct packet *block)
{
    reading.layout = layout;
    reading.sums = block->first;
    struct cursor events = cursor_over(block->body);
    uint64_t count = 0;
    for (; events.at < events.end && !events.malformed; count++)
        take_event(&reading, block, &events);
    return events.malformed ? 0 : count;
}

struct survey {
    const uint8_t *end; /* Of the packets that can be read. */
    bool ends_at_key;
    int blocks, fitting[TIME_FIRST + 1]; /* Of the first few, by layout. */
};

static struct survey survey_packets(const struct reading *reading, struct cursor packets)
{
    struct survey survey = {packets.at};
    struct packet packet;
    for (; take_packet(reading, &packets, &packet); survey.end = packets.at) {
        if (packet.kind == PACKET_BLOCK && packet.count && survey.blocks < BLOCKS_JUDGED) {
            survey.blocks++;
            for (enum layout layout = METHOD_FIRST; layout <= TIME_FIRST; layout++)
                survey.fitting[layout] += count_events(*reading, layout, &packet) == packet.count;
        }
    }
    survey.ends_at_key = packet.kind == PACKET_KEY;
    return survey;
}

/* The layout is the one in which most packets can be read. Returns the key, or nothing. */
static struct bytes choose_layout(struct reading *reading, struct cursor packets)
{
    reading->layout = NUMBERED_METHODS;
    struct survey chosen = survey_packets(reading, packets);
    reading->layout = METHOD_FIRST;
    const struct survey later = survey_packets(reading, packets);
    if (chosen.end > later.end && chosen.blocks) {
        reading->layout = NUMBERED_METHODS;
    } else {
        chosen = later;
        if (reading->frequency || later.fitting[TIME_FIRST] > later.fitting[METHOD_FIRST])
            reading->layout = TIME_FIRST;
    }
    const struct bytes rest = {(const char *)chosen.end, (size_t)(packets.end - chosen.end)};
    const ptrdiff_t start = chosen.ends_at_key ? bytes_find(rest, METHOD_KEY_START) : -1;
    return start < 0 ? NO_BYTES : bytes_after(rest, (size_t)start);
}

static void add_event(const struct reading *reading, struct traced_thread *thread)
{
    const struct sums *sums = &reading->sums;
    struct method_event event = {thread, .cpu_time = NULL_CELL};
    if (reading->layout == TIME_FIRST) {
        /* The unit of this layout's CPU time is not known. */
        __extension__ const unsigned __int128 ticks = sums->time >> 2;
        event.action = sums->time & METHOD_ACTION_MASK;
        event.method_id = sums->method;
        event.time =
            (int64_t)(reading->frequency ? ticks * NS_PER_SECOND / reading->frequency : ticks);
    } else {
        event.action = sums->method & METHOD_ACTION_MASK;
        event.method_id =
            reading->layout == NUMBERED_METHODS ? sums->method >> 2 : sums->method - event.action;
        event.time = (int64_t)(sums->time * reading->unit_ns);
        if (reading->has_cpu_clock)
            event.cpu_time = (int64_t)(sums->cpu_time * reading->unit_ns);
    }
    method_trace_add(reading->trace, &event);
}

/* Events that did not fit into ART's buffer go on in a second block, whose count includes the
 * first's. */
static bool continues_last_block(const struct reading *reading, const struct packet *block)
{
    const struct packet *last = &reading->last_block;
    return reading->layout == METHOD_FIRST && last->count && last->id == block->id &&
           block->count > last->count &&
           block->count == last->count + count_events(*reading, METHOD_FIRST, block);
}

static void read_block(struct reading *reading, const struct packet *block, bool is_whole)
{
    struct import *import = reading->trace->import;
    struct traced_thread *thread = method_trace_thread(reading->trace, (uint32_t)block->id);
    if (!continues_last_block(reading, block))
        reading->sums = block->first;
    reading->last_block = *block;
    if (reading->layout == NUMBERED_METHODS)
        add_event(reading, thread);
    for (struct cursor events = cursor_over(block->body); events.at < events.end;) {
        const struct bytes rest = {(const char *)events.at, (size_t)(events.end - events.at)};
        take_event(reading, block, &events);
        if (events.malformed) {
            if (is_whole)
                import_count_corrupt(import, import->stats, rest);
            return;
        }
        add_event(reading, thread);
    }
}

static void read_packets(struct reading *reading, struct cursor packets, bool has_key)
{
    struct method_trace *trace = reading->trace;
    const uint8_t *start = packets.at;
    struct packet packet;
    for (; take_packet(reading, &packets, &packet); start = packets.at) {
        if (packet.kind == PACKET_BLOCK)
            read_block(reading, &packet, true);
        else if (packet.kind == PACKET_METHOD)
            method_key_describe(trace, packet.id, packet.body);
        else
            method_key_name_thread(trace, (uint32_t)packet.id, bytes_split(&packet.body, '\n'));
    }
    if (packet.kind == PACKET_BLOCK && packet.body.size)
        read_block(reading, &packet, false);
    if (packet.kind > PACKET_KEY)
        method_trace_corrupt(trace, start);
    else if (!has_key)
        method_trace_cut_off(trace, start);
}

static uint8_t version_of(struct bytes file)
{
    return (uint8_t)file.data[METHOD_TRACE_VERSION_AT] & ~METHOD_TRACE_STREAMING;
}

static bool scan_blocks(struct import *import, struct bytes file, struct error *error)
{
    (void)error;
    struct method_trace *trace = method_trace_new(import, file);
    struct cursor header = cursor_over(bytes_after(file, METHOD_TRACE_VERSION_AT + 2));
    const uint64_t start = take_number(&header, 8);
    take_bytes(&header, 8);
    struct reading reading = {trace, .has_cpu_clock = version_of(file) == TWO_CLOCKS_VERSION,
                              .frequency = take_number(&header, 8)};
    const struct cursor packets = cursor_over(bytes_after(file, METHOD_TRACE_HEADER_BYTES));
    const bool has_key = method_key_read(trace, choose_layout(&reading, packets), true).data;
    const bool is_in_microseconds = reading.layout == NUMBERED_METHODS ||
                                    (reading.layout == METHOD_FIRST && trace->states_microseconds);
    reading.unit_ns = is_in_microseconds ? NS_PER_US : 1;
    method_trace_start_at(trace, bytes_head(file, METHOD_TRACE_HEADER_BYTES), start,
                          reading.unit_ns);
    read_packets(&reading, packets, has_key);
    return true;
}

static bool has_blocks(struct bytes file)
{
    return bytes_start_with(file, METHOD_TRACE_MAGIC) && file.size > METHOD_TRACE_VERSION_AT + 1 &&
           !file.data[METHOD_TRACE_VERSION_AT + 1] &&
           (version_of(file) == ONE_CLOCK_VERSION || version_of(file) == TWO_CLOCKS_VERSION);
}

const struct trace_format art_method_v2_format = {"art_method_v2", has_blocks, scan_blocks,
                                                  FILE_PROFILE};
