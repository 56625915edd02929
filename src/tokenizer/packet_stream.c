#include "tokenizer/packet_stream.h"

#include "base/alloc.h"
#include "base/file.h"
#include "base/loop_threads.h"
#include "base/spool.h"
#include "tokenizer/inflater.h"

#include <stdlib.h>
#include <unistd.h>

enum { EXPANSIONS_AHEAD = 8 };

/* Recorders compress half a megabyte at a time. More than this never lies in the heap. */
#define HEAP_BYTES_MAX (4 * MIB)
#define STORE_FILE_BYTES (256 * MIB)

struct expansion {
    struct loop_work work;
    struct inflater *inflater;
    char *data;
    size_t size, capacity;
    enum inflate_status status;
    bool is_running;
};

struct expansions {
    struct loop_threads *threads;
    struct expansion ahead[EXPANSIONS_AHEAD]; /* A ring, in file order. */
    size_t first, count;
    struct bytes unexamined; /* The top layer beyond the last of them. */
    size_t stored_in_memory;
    int store; /* The scratch file that takes the rest, */
    const char *store_map;
    size_t store_used; /* and how much of it is taken. */
};

static void inflate_start(void *data)
{
    struct expansion *expansion = data;
    while (expansion->status == INFLATE_MORE && expansion->size < HEAP_BYTES_MAX) {
        expansion->capacity = MAX(expansion->capacity * 2, MIB);
        expansion->data = xrealloc(expansion->data, expansion->capacity);
        size_t size = 0;
        expansion->status = inflater_read(expansion->inflater, expansion->data + expansion->size,
                                          expansion->capacity - expansion->size, &size);
        expansion->size += size;
    }
}

static void note_finished(void *data)
{
    ((struct expansion *)data)->is_running = false;
}

static void expansion_init(struct expansion *expansion, const struct frame *frame)
{
    const struct payload *payload = &frame->envelope.payloads[0];
    enum codec codec =
        payload->field == TracePacket_compressed_packets ? CODEC_DEFLATE : CODEC_ZSTD;
    *expansion = (struct expansion){{inflate_start, note_finished, expansion},
                                    .inflater = inflater_new(codec, payload->bytes)};
}

static void expansion_free(struct expansion *expansion)
{
    inflater_free(expansion->inflater);
    free(expansion->data);
}

static void look_ahead(struct packet_stream *stream)
{
    struct expansions *all = stream->expansions;
    struct frame frame;
    while (all->count < EXPANSIONS_AHEAD && all->unexamined.size) {
        if (frame_take(&all->unexamined, &frame) != FRAME_PACKET || !frame_is_compressed(&frame))
            continue;
        struct expansion *expansion = &all->ahead[(all->first + all->count++) % EXPANSIONS_AHEAD];
        expansion_init(expansion, &frame);
        expansion->is_running = true;
        loop_threads_queue(all->threads, &expansion->work);
    }
}

/* The oldest of those started ahead, once its thread is done with it. */
static struct expansion take_ahead(struct packet_stream *stream)
{
    struct expansions *all = stream->expansions;
    while (all->ahead[all->first].is_running)
        uv_run(stream->options.loop, UV_RUN_ONCE);
    struct expansion taken = all->ahead[all->first];
    all->first = (all->first + 1) % EXPANSIONS_AHEAD;
    all->count--;
    return taken;
}

/* Gives the bytes a lasting place. Written through the file, they never count as our memory. */
static struct bytes store(struct packet_stream *stream, struct bytes data)
{
    struct expansions *all = stream->expansions;
    if (all->stored_in_memory + data.size <= stream->options.memory) {
        all->stored_in_memory += data.size;
        return pool_copy(data);
    }
    if (!all->store_map || all->store_used + data.size > STORE_FILE_BYTES) {
        if (all->store_map)
            close(all->store);
        all->store = pool_scratch_file();
        all->store_map = allocated(pool_map(all->store, STORE_FILE_BYTES, false));
        all->store_used = 0;
    }
    if (!file_write(all->store, data.data, data.size))
        pool_scratch_failed();
    all->store_used += data.size;
    return (struct bytes){all->store_map + all->store_used - data.size, data.size};
}

/* For an expansion that has outgrown the heap. It stops soon after `limit`, and is then absent. */
static struct bytes inflate_rest(struct expansion *expansion, size_t limit)
{
    struct spool spool = spool_new(NO_SPOOL_FILES, 0);
    spool_append(&spool, (struct bytes){expansion->data, expansion->size});
    while (expansion->status == INFLATE_MORE && expansion->size <= limit) {
        size_t size = 0;
        expansion->status =
            inflater_read(expansion->inflater, expansion->data, expansion->capacity, &size);
        spool_append(&spool, (struct bytes){expansion->data, size});
        expansion->size += size;
    }
    if (expansion->size <= limit)
        return (struct bytes){spool_map(&spool), expansion->size};
    spool_files_close(&spool.files);
    VEC_FREE(&spool.pending);
    return NO_BYTES;
}

/* Absent if it is past a limit. */
static struct bytes content_of(struct packet_stream *stream, struct expansion *expansion)
{
    const size_t limit = MIN(PACKET_BYTES_MAX, stream->options.expansion_left);
    if (expansion->size > limit)
        return NO_BYTES;
    return expansion->status == INFLATE_MORE
               ? inflate_rest(expansion, limit)
               : store(stream, (struct bytes){expansion->data, expansion->size});
}

static void report(const struct packet_stream *stream, enum stream_fault fault,
                   const struct frame *frame)
{
    uint64_t offset = stream->depth ? stream->outermost_offset
                                    : (uint64_t)(frame->framed.data - stream->trace.data);
    stream->options.fault(stream->options.context, fault, offset, frame->framed.size);
}

static void enter(struct packet_stream *stream, const struct frame *frame)
{
    struct expansion expansion;
    if (stream->depth == COMPRESSION_DEPTH_MAX ||
        (stream->depth && !stream->options.expansion_left)) {
        report(stream, STREAM_PAST_LIMIT, frame);
        return;
    }
    if (stream->depth) {
        expansion_init(&expansion, frame);
        inflate_start(&expansion);
    } else {
        if (!stream->expansions) {
            stream->expansions = pool_alloc(sizeof *stream->expansions);
            stream->expansions->threads = loop_threads_new(stream->options.loop);
            stream->expansions->unexamined =
                bytes_after(stream->trace, (size_t)(frame->framed.data - stream->trace.data));
        }
        stream->outermost_offset = (uint64_t)(frame->framed.data - stream->trace.data);
        if (stream->options.expansion_left)
            look_ahead(stream);
        if (!stream->expansions->count) {
            report(stream, STREAM_PAST_LIMIT, frame);
            return;
        }
        expansion = take_ahead(stream);
    }
    const struct bytes content = content_of(stream, &expansion);
    stream->options.expansion_left -= MIN(expansion.size, stream->options.expansion_left);
    if (content.data) {
        stream->outer[stream->depth] = stream->rest;
        stream->outer_is_damaged[stream->depth++] = expansion.status == INFLATE_DAMAGED;
        stream->rest = content;
    } else {
        report(stream, STREAM_PAST_LIMIT, frame);
    }
    expansion_free(&expansion);
}

bool packet_stream_step(struct packet_stream *stream, enum frame_kind kind,
                        const struct frame *frame)
{
    switch (kind) {
    case FRAME_END:
        if (!stream->depth)
            return false;
        stream->rest = stream->outer[--stream->depth];
        if (stream->outer_is_damaged[stream->depth])
            stream->options.fault(stream->options.context, STREAM_BAD_COMPRESSED_PACKET,
                                  stream->outermost_offset, 0);
        break;
    case FRAME_PACKET:
        enter(stream, frame);
        break;
    case FRAME_MALFORMED:
        report(stream, STREAM_MALFORMED_PACKET, frame);
        break;
    case FRAME_CORRUPT:
    case FRAME_CUT_OFF:
        report(stream, kind == FRAME_CUT_OFF && !stream->depth ? STREAM_CUT_OFF : STREAM_CORRUPT,
               frame);
        break;
    case FRAME_FOREIGN:
        break;
    }
    return true;
}

void packet_stream_open(struct packet_stream *stream, struct bytes trace,
                        const struct packet_stream_options *options)
{
    *stream = (struct packet_stream){.rest = trace, .trace = trace, .options = *options};
}

void packet_stream_close(struct packet_stream *stream)
{
    if (!stream->expansions)
        return;
    loop_threads_free(stream->expansions->threads);
    if (stream->expansions->store_map)
        close(stream->expansions->store);
}
