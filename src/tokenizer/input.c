#include "tokenizer/input.h"

#include "base/alloc.h"
#include "base/loop_threads.h"
#include "base/spool.h"
#include "tokenizer/limits.h"
#include "tokenizer/utf16.h"

#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#define PIECE_BYTES MIB
/* Up to this, content is not worth a file and a mapping of its own. */
#define SMALL_BYTES (256 * KIB)

/* Copies a source into a spool. A thread produces the next piece while the loop stores the last. */
struct pump {
    struct loop_threads *threads;
    struct loop_work work;
    input_producer *produce;
    void *source;
    size_t source_size; /* Of an inflater's input, for progress. 0 for other sources. */
    struct input_reader *reader;
    uint64_t room;
    struct spool spool;
    char *pieces[2];
    size_t piece_size;
    enum inflate_status status;
};

static void produce_piece(void *data)
{
    struct pump *pump = data;
    pump->piece_size = PIECE_BYTES;
    pump->status = pump->produce(pump->source, pump->pieces[0], &pump->piece_size);
}

static void store_piece(void *data)
{
    struct pump *pump = data;
    char *piece = pump->pieces[0];
    size_t size = pump->piece_size;
    pump->pieces[0] = pump->pieces[1];
    pump->pieces[1] = piece;
    pump->reader->progress(pump->reader->context,
                           pump->source_size
                               ? (double)inflater_position(pump->source) / (double)pump->source_size
                               : 0);
    if (pump->status == INFLATE_MORE && spool_size(&pump->spool) + size <= pump->room) {
        pump->threads = pump->threads ? pump->threads : loop_threads_new(pump->reader->loop);
        loop_threads_queue(pump->threads, &pump->work);
    }
    spool_append(&pump->spool, (struct bytes){piece, size});
}

static void keep_content(struct input_reader *reader, struct spool *spool, struct input *input)
{
    const size_t size = spool_size(spool);
    input->is_mapped = spool->written;
    input->content = (struct bytes){spool_map(spool), size};
    input->memory = input->is_mapped ? (spool->on_disk ? 0 : size) : spool->pending.capacity;
    if (!input->is_mapped && size && size < SMALL_BYTES) {
        input->content = pool_copy(input->content);
        input->memory = size + 1;
    }
    if (input->content.data != spool->pending.items)
        VEC_FREE(&spool->pending);
    reader->memory_used += input->memory;
}

static void pump_run(struct pump *pump, struct input *input)
{
    struct input_reader *reader = pump->reader;
    pump->work = (struct loop_work){produce_piece, store_piece, pump};
    pump->spool =
        spool_new(NO_SPOOL_FILES,
                  MAX(reader->memory - MIN(reader->memory_used, reader->memory), SMALL_BYTES));
    for (size_t i = 0; i < COUNT_OF(pump->pieces); i++)
        pump->pieces[i] = xmalloc(PIECE_BYTES);
    produce_piece(pump); /* For many files it is the only one, and then no thread is started. */
    store_piece(pump);
    loop_threads_free(pump->threads);
    for (size_t i = 0; i < COUNT_OF(pump->pieces); i++)
        free(pump->pieces[i]);
    keep_content(reader, &pump->spool, input);
}

void input_release(struct input_reader *reader, struct input *input)
{
    if (input->is_mapped)
        pool_unmap(input->content.data);
    else
        pool_release((void *)input->content.data, input->memory);
    reader->memory_used -= input->memory;
    input->content.data = NULL;
    input->is_mapped = false;
    input->memory = 0;
}

struct stream {
    int fd, error;
};

static enum inflate_status read_stream(void *source, char *out, size_t *size)
{
    struct stream *stream = source;
    const size_t room = *size;
    for (*size = 0; *size < room;) {
        ssize_t count = read(stream->fd, out + *size, room - *size);
        if (count == 0)
            return INFLATE_DONE;
        if (count > 0) {
            *size += (size_t)count;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){.fd = stream->fd, .events = POLLIN}, 1, -1);
        } else if (errno != EINTR) {
            stream->error = errno;
            return INFLATE_DAMAGED;
        }
    }
    return INFLATE_MORE;
}

bool input_open(struct input_reader *reader, int fd, struct input *input, struct error *error)
{
    *input = (struct input){0};
    struct stat status;
    if (fstat(fd, &status) != 0)
        return fail_errno(error, "cannot read it");
    if (S_ISREG(status.st_mode) && status.st_size > 0 && lseek(fd, 0, SEEK_CUR) == 0) {
        input->content =
            (struct bytes){pool_map(fd, (size_t)status.st_size, false), (size_t)status.st_size};
        input->is_mapped = input->content.data;
        if (!input->is_mapped)
            return fail_errno(error, "cannot map it");
    } else {
        struct stream stream = {.fd = fd};
        pump_run(
            &(struct pump){
                .produce = read_stream, .source = &stream, .reader = reader, .room = UINT64_MAX},
            input);
        if (stream.error)
            return fail(error, "cannot read it: %s", strerror(stream.error));
    }
    reader->expansion_left = expansion_allowed(input->content.size);
    return true;
}

static bool expand(struct pump *pump, struct input *input, struct error *error)
{
    struct input_reader *reader = pump->reader;
    if (input->layers++ == COMPRESSION_DEPTH_MAX)
        return fail(error, "it has more than %d layers of compression, which is past the limit",
                    COMPRESSION_DEPTH_MAX);
    pump->room = reader->expansion_left;
    pump_run(pump, input);
    if (input->content.size > reader->expansion_left)
        return fail(error, "it expands to more than %d times its size, which is past the limit",
                    EXPANSION_RATIO_MAX);
    reader->expansion_left -= input->content.size;
    return true;
}

bool input_expand(struct input_reader *reader, input_producer *produce, void *source,
                  struct input *input, struct error *error)
{
    return expand(&(struct pump){.produce = produce, .source = source, .reader = reader}, input,
                  error);
}

void input_note_damage(struct input *input, uint64_t offset)
{
    if (input->is_damaged)
        return;
    input->is_damaged = true;
    input->damaged_at = offset;
}

static enum inflate_status read_inflater(void *source, char *out, size_t *size)
{
    return inflater_read(source, out, *size, size);
}

static bool decompress(struct input_reader *reader, struct input *input, struct error *error)
{
    struct input compressed = *input;
    struct pump pump = {.produce = read_inflater,
                        .source = inflater_new(codec_of(input->content), input->content),
                        .source_size = input->content.size,
                        .reader = reader};
    const bool done = expand(&pump, input, error);
    if (pump.status == INFLATE_DAMAGED)
        input_note_damage(input, inflater_position(pump.source));
    inflater_free(pump.source);
    if (done)
        input_release(reader, &compressed);
    return done;
}

static void transcode(struct input_reader *reader, struct input *input)
{
    struct input original = *input;
    struct utf16_reader text;
    if (!utf16_open(&text, input->content))
        return;
    pump_run(
        &(struct pump){
            .produce = utf16_read, .source = &text, .reader = reader, .room = UINT64_MAX},
        input);
    utf16_close(&text);
    input_release(reader, &original);
}

bool input_unwrap(struct input_reader *reader, struct input *input, struct error *error)
{
    while (codec_of(input->content))
        if (!decompress(reader, input, error))
            return false;
    transcode(reader, input);
    return true;
}
