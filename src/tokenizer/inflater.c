#include "tokenizer/inflater.h"

#include "base/alloc.h"

#include <archive.h>
#include <stdlib.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

enum { ZLIB_ANY_HEADER = 15 + 32, ZSTD_WINDOW_LOG_MAX = 31 };

struct inflater {
    enum codec codec;
    struct bytes input;
    size_t position;
    z_stream zlib;
    ZSTD_DCtx *zstd;
    struct archive *other;
};

enum codec codec_of(struct bytes data)
{
    static const struct {
        const char *magic;
        enum codec codec;
    } signatures[] = {
        {"\x1f\x8b\x08", CODEC_DEFLATE},   {"\x28\xb5\x2f\xfd", CODEC_ZSTD},
        {"\x50\x2a\x4d\x18", CODEC_ZSTD}, /* The skippable frame that pzstd starts with. */
        {"\xfd\x37zXZ", CODEC_OTHER},      {"BZh", CODEC_OTHER},
        {"\x04\x22\x4d\x18", CODEC_OTHER},
    };
    for (size_t i = 0; i < COUNT_OF(signatures); i++)
        if (bytes_start_with(data, bytes_of(signatures[i].magic)))
            return signatures[i].codec;
    return CODEC_NONE;
}

static struct archive *open_other(struct bytes compressed)
{
    struct archive *archive = allocated(archive_read_new());
    struct archive_entry *entry = NULL;
    archive_read_support_filter_xz(archive);
    archive_read_support_filter_bzip2(archive);
    archive_read_support_filter_lz4(archive);
    archive_read_support_format_raw(archive);
    if (archive_read_open_memory(archive, compressed.data, compressed.size) == ARCHIVE_OK &&
        archive_filter_count(archive) > 1 &&
        archive_read_next_header(archive, &entry) == ARCHIVE_OK)
        return archive;
    archive_read_free(archive);
    return NULL;
}

struct inflater *inflater_new(enum codec codec, struct bytes compressed)
{
    struct inflater *inflater = xcalloc(1, sizeof *inflater);
    inflater->codec = codec;
    inflater->input = compressed;
    if (codec == CODEC_DEFLATE) {
        allocated(inflateInit2(&inflater->zlib, ZLIB_ANY_HEADER) == Z_OK ? inflater : NULL);
    } else if (codec == CODEC_ZSTD) {
        inflater->zstd = allocated(ZSTD_createDCtx());
        ZSTD_DCtx_setParameter(inflater->zstd, ZSTD_d_windowLogMax, ZSTD_WINDOW_LOG_MAX);
    } else {
        inflater->other = open_other(compressed);
    }
    return inflater;
}

void inflater_free(struct inflater *inflater)
{
    if (inflater->codec == CODEC_DEFLATE)
        inflateEnd(&inflater->zlib);
    ZSTD_freeDCtx(inflater->zstd);
    archive_read_free(inflater->other);
    free(inflater);
}

size_t inflater_position(const struct inflater *inflater)
{
    return inflater->position;
}

/* Tapes and some uploaders fill the last block with zeros. */
static bool only_padding_is_left(const struct inflater *inflater)
{
    for (size_t at = inflater->position; at < inflater->input.size; at++)
        if (inflater->input.data[at])
            return false;
    return true;
}

static enum inflate_status step_deflate(struct inflater *inflater, ZSTD_outBuffer *out)
{
    struct bytes input = bytes_head(bytes_after(inflater->input, inflater->position), GIB);
    z_stream *stream = &inflater->zlib;
    stream->next_in = (const Bytef *)input.data;
    stream->avail_in = (uInt)input.size;
    stream->next_out = (Bytef *)out->dst + out->pos;
    stream->avail_out = (uInt)MIN(out->size - out->pos, GIB);
    int status = inflate(stream, Z_NO_FLUSH);
    inflater->position += input.size - stream->avail_in;
    out->pos = (size_t)(stream->next_out - (Bytef *)out->dst);
    if (status == Z_STREAM_END)
        return only_padding_is_left(inflater) ? INFLATE_DONE
               : inflateReset(stream) == Z_OK ? INFLATE_MORE
                                              : INFLATE_DAMAGED;
    return status == Z_OK ? INFLATE_MORE : INFLATE_DAMAGED;
}

static enum inflate_status step_zstd(struct inflater *inflater, ZSTD_outBuffer *out)
{
    /* A call that fails reports none of its output, so each gets little input. */
    ZSTD_inBuffer in = {inflater->input.data,
                        MIN(inflater->input.size, inflater->position + 16 * KIB),
                        inflater->position};
    size_t wanted = ZSTD_decompressStream(inflater->zstd, out, &in);
    inflater->position = in.pos;
    if (wanted == 0 && only_padding_is_left(inflater))
        return INFLATE_DONE;
    bool is_starved = in.pos == inflater->input.size && out->pos < out->size;
    return ZSTD_isError(wanted) || is_starved ? INFLATE_DAMAGED : INFLATE_MORE;
}

static enum inflate_status step_other(struct inflater *inflater, ZSTD_outBuffer *out)
{
    if (!inflater->other)
        return INFLATE_DAMAGED;
    la_ssize_t size = archive_read_data(inflater->other, (char *)out->dst + out->pos,
                                        MIN(out->size - out->pos, 64 * KIB));
    inflater->position = (size_t)archive_filter_bytes(inflater->other, -1);
    out->pos += (size_t)MAX(size, 0);
    return size > 0 ? INFLATE_MORE : size == 0 ? INFLATE_DONE : INFLATE_DAMAGED;
}

enum inflate_status inflater_read(struct inflater *inflater, char *out, size_t capacity,
                                  size_t *size)
{
    static enum inflate_status (*const steps[])(struct inflater *, ZSTD_outBuffer *) = {
        [CODEC_DEFLATE] = step_deflate, [CODEC_ZSTD] = step_zstd, [CODEC_OTHER] = step_other};
    ZSTD_outBuffer buffer = {out, capacity, 0};
    enum inflate_status status = INFLATE_MORE;
    while (status == INFLATE_MORE && buffer.pos < capacity)
        status = steps[inflater->codec](inflater, &buffer);
    *size = buffer.pos;
    return status;
}
