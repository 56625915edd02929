#include "tokenizer/input.h"

#include "base/alloc.h"
#include "base/loop_threads.h"
#include "base/spool.h"
#include "tokenizer/inflater.h"
#include "tokenizer/limits.h"

#include <archive.h>
#include <archive_entry.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#define PIECE_BYTES MIB

/* Copies a source into a spool. A thread produces the next piece while the loop
 * stores the last. */
struct pump {
    struct loop_threads *threads;
    struct loop_work work;
    enum inflate_status (*produce)(void *source, char *out, size_t *size);
    void *source;
    size_t source_size; /* Of an inflater's input, for progress. 0 for other sources. */
    const struct input_options *options;
    uint64_t room;
    struct spool spool;
    char *pieces[2];
    size_t piece_size;
    enum inflate_status status;
};

static void produce_piece(void *data)
{
    struct pump *pump = data;
    pump->status = pump->produce(pump->source, pump->pieces[0], &pump->piece_size);
}

static void store_piece(void *data)
{
    struct pump *pump = data;
    char *piece = pump->pieces[0];
    size_t size = pump->piece_size;
    pump->pieces[0] = pump->pieces[1];
    pump->pieces[1] = piece;
    pump->options->progress(pump->options->context, pump->source_size
                                                        ? (double)inflater_position(pump->source) /
                                                              (double)pump->source_size
                                                        : 0);
    if (pump->status == INFLATE_MORE && spool_size(&pump->spool) + size <= pump->room)
        loop_threads_queue(pump->threads, &pump->work);
    spool_append(&pump->spool, (struct bytes){piece, size});
}

static struct bytes pump_run(struct pump *pump)
{
    pump->threads = loop_threads_new(pump->options->loop);
    pump->work = (struct loop_work){produce_piece, store_piece, pump};
    pump->spool = spool_new(NO_SPOOL_FILES, pump->options->memory);
    for (size_t i = 0; i < COUNT_OF(pump->pieces); i++)
        pump->pieces[i] = pool_alloc(PIECE_BYTES);
    loop_threads_queue(pump->threads, &pump->work);
    loop_threads_free(pump->threads);
    for (size_t i = 0; i < COUNT_OF(pump->pieces); i++)
        pool_release(pump->pieces[i], PIECE_BYTES);
    size_t size = spool_size(&pump->spool);
    return (struct bytes){spool_map(&pump->spool), size};
}

struct stream {
    int fd, error;
};

static enum inflate_status read_stream(void *source, char *out, size_t *size)
{
    struct stream *stream = source;
    for (*size = 0; *size < PIECE_BYTES;) {
        ssize_t count = read(stream->fd, out + *size, PIECE_BYTES - *size);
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

static enum inflate_status read_inflater(void *source, char *out, size_t *size)
{
    return inflater_read(source, out, PIECE_BYTES, size);
}

static enum inflate_status read_member(void *source, char *out, size_t *size)
{
    la_ssize_t count = 0;
    for (*size = 0; *size < PIECE_BYTES; *size += (size_t)count) {
        /* In small steps, as a call that meets damage delivers nothing. */
        count = archive_read_data(source, out + *size, MIN(PIECE_BYTES - *size, 16 * KIB));
        if (count <= 0)
            return count ? INFLATE_DAMAGED : INFLATE_DONE;
    }
    return INFLATE_MORE;
}

/* Replaces the content with what the pump makes. */
static bool expand(struct input *input, struct pump *pump, struct error *error)
{
    pump->room = input->expansion_left;
    input->content = pump_run(pump);
    if (input->content.size > input->expansion_left)
        return fail(error, "it expands to more than %d times its size, which is past the limit",
                    EXPANSION_RATIO_MAX);
    input->expansion_left -= input->content.size;
    return true;
}

static void note_damage(struct input *input, const struct pump *pump, uint64_t offset)
{
    if (pump->status == INFLATE_DAMAGED && !input->is_damaged) {
        input->is_damaged = true;
        input->damaged_at = offset;
    }
}

static bool decompress(struct input *input, const struct input_options *options,
                       struct error *error)
{
    struct pump pump = {.produce = read_inflater,
                        .source = inflater_new(codec_of(input->content), input->content),
                        .source_size = input->content.size,
                        .options = options};
    bool done = expand(input, &pump, error);
    note_damage(input, &pump, inflater_position(pump.source));
    inflater_free(pump.source);
    return done;
}

static bool is_archive(struct bytes data)
{
    enum { TAR_MAGIC_AT = 257 };
    return bytes_start_with(data, BYTES("PK\x03\x04")) ||
           (bytes_start_with(bytes_after(data, TAR_MAGIC_AT), BYTES("ustar")) &&
            data.data[0] != '\n');
}

static bool unwrap(struct input *input, const struct input_options *options, int depth,
                   struct error *error);

static bool next_member(struct archive *archive, struct archive_entry **entry, int *status)
{
    *status = archive_read_next_header(archive, entry);
    return *status == ARCHIVE_OK || *status == ARCHIVE_WARN;
}

static bool pick_member(struct input *input, struct archive *archive,
                        const struct input_options *options, int depth, struct error *error)
{
    const struct input whole = *input;
    uint64_t expansion_left = whole.expansion_left;
    bool has_trace = false, has_damage = whole.is_damaged;
    int status = ARCHIVE_OK;
    for (struct archive_entry *entry = NULL; next_member(archive, &entry, &status);) {
        if (archive_entry_filetype(entry) != AE_IFREG || archive_entry_is_encrypted(entry))
            continue;
        struct input member = whole; /* Damage to what holds it may be anywhere in it. */
        struct pump pump = {.produce = read_member, .source = archive, .options = options};
        member.expansion_left = expansion_left;
        if (!expand(&member, &pump, error))
            return false;
        note_damage(&member, &pump, (uint64_t)archive_filter_bytes(archive, -1));
        if (!unwrap(&member, options, depth + 1, error))
            return false;
        expansion_left = member.expansion_left;
        has_damage |= member.is_damaged;
        if (!member.content.size || !options->is_trace(member.content))
            continue;
        if (has_trace)
            return fail(error,
                        "the archive holds several traces; 'tracemill batch' converts them all");
        has_trace = true;
        *input = member;
    }
    if (has_trace)
        return true;
    if (archive_read_has_encrypted_entries(archive) > 0)
        return fail(error, "the archive is encrypted; unpack it with its password first");
    return fail(error, has_damage || status != ARCHIVE_EOF
                           ? "the archive is cut off or corrupt before any trace begins"
                           : "the archive holds no trace");
}

static bool unwrap(struct input *input, const struct input_options *options, int depth,
                   struct error *error)
{
    for (; codec_of(input->content) || is_archive(input->content); depth++) {
        if (depth == COMPRESSION_DEPTH_MAX)
            return fail(error, "it has more than %d layers of compression, which is past the limit",
                        COMPRESSION_DEPTH_MAX);
        if (codec_of(input->content)) {
            if (!decompress(input, options, error))
                return false;
            continue;
        }
        struct archive *archive = allocated(archive_read_new());
        archive_read_support_format_tar(archive);
        archive_read_support_format_zip(archive);
        bool done =
            archive_read_open_memory(archive, input->content.data, input->content.size) ==
                    ARCHIVE_OK
                ? pick_member(input, archive, options, depth, error)
                : fail(error, "the archive is unreadable: %s", archive_error_string(archive));
        archive_read_free(archive);
        return done;
    }
    return true;
}

bool input_load(struct input *input, int fd, const struct input_options *options,
                struct error *error)
{
    *input = (struct input){0};
    struct stat status;
    if (fstat(fd, &status) != 0)
        return fail_errno(error, "cannot read it");
    if (S_ISREG(status.st_mode) && status.st_size > 0 && lseek(fd, 0, SEEK_CUR) == 0) {
        input->content =
            (struct bytes){pool_map(fd, (size_t)status.st_size, false), (size_t)status.st_size};
        if (!input->content.data)
            return fail_errno(error, "cannot map it");
    } else {
        struct stream stream = {.fd = fd};
        input->content = pump_run(&(struct pump){
            .produce = read_stream, .source = &stream, .options = options, .room = UINT64_MAX});
        if (stream.error)
            return fail(error, "cannot read it: %s", strerror(stream.error));
    }
    input->expansion_left = expansion_allowed(input->content.size);
    return unwrap(input, options, 0, error);
}
