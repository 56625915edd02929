#include "unpack/archive_file.h"

#include "base/alloc.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static size_t inflate_block(struct archive_file *file)
{
    size_t size = 0;
    if (file->status == INFLATE_MORE)
        file->status = inflater_read(file->inflater, file->block, sizeof file->block, &size);
    return size;
}

/* Damage ends the data like an end of file, so that libarchive delivers all that precedes it. */
static la_ssize_t read_block(struct archive *archive, void *context, const void **block)
{
    (void)archive;
    struct archive_file *file = context;
    const struct bytes part = file->inflater ? (struct bytes){file->block, inflate_block(file)}
                                             : stream_next_part(file->stream);
    file->has_run_dry = part.size == 0;
    *block = part.data;
    return (la_ssize_t)part.size;
}

static void add_filters(struct archive *archive)
{
    /* Not archive_read_support_filter_all(), which may run other programs. */
    static int (*const filters[])(struct archive *) = {
        archive_read_support_filter_bzip2, archive_read_support_filter_compress,
        archive_read_support_filter_gzip,  archive_read_support_filter_lz4,
        archive_read_support_filter_lzip,  archive_read_support_filter_lzma,
        archive_read_support_filter_xz,    archive_read_support_filter_zstd,
    };
    for (size_t i = 0; i < COUNT_OF(filters); i++)
        filters[i](archive);
}

static int start_reading(struct archive_file *file, int fd)
{
    ssize_t size = pread(fd, file->block, 16, 0);
    if (size <= 0 || !codec_of((struct bytes){file->block, (size_t)size})) {
        lseek(fd, 0, SEEK_SET);
        return archive_read_open_fd(file->archive, fd, sizeof file->block);
    }
    file->mapped.size = (size_t)file->size;
    file->mapped.data = mmap(NULL, file->mapped.size, PROT_READ, MAP_SHARED, fd, 0);
    if (file->mapped.data == MAP_FAILED)
        return ARCHIVE_FATAL;
    file->inflater = inflater_new(codec_of(file->mapped), file->mapped);
    return archive_read_open(file->archive, file, NULL, read_block, NULL);
}

static struct archive_file *new_file(int64_t size, void (*add_formats)(struct archive *archive))
{
    struct archive_file *file = xcalloc(1, sizeof *file);
    file->archive = allocated(archive_read_new());
    file->size = size;
    add_formats(file->archive);
    return file;
}

static struct archive_file *keep_if_open(struct archive_file *file, int code)
{
    if (code == ARCHIVE_OK)
        return file;
    archive_file_close(file);
    return NULL;
}

struct archive_file *archive_file_open(int fd, void (*add_formats)(struct archive *archive))
{
    struct stat status;
    if (fstat(fd, &status) != 0)
        return NULL;
    struct archive_file *file = new_file(status.st_size, add_formats);
    add_filters(file->archive);
    return keep_if_open(file, start_reading(file, fd));
}

struct archive_file *archive_file_open_memory(struct bytes content,
                                              void (*add_formats)(struct archive *archive))
{
    struct archive_file *file = new_file((int64_t)content.size, add_formats);
    return keep_if_open(file, archive_read_open_memory(file->archive, content.data, content.size));
}

struct archive_file *archive_file_open_stream(struct stream *stream, struct bytes head,
                                              void (*add_formats)(struct archive *archive))
{
    struct archive_file *file = new_file(0, add_formats);
    add_filters(file->archive);
    file->stream = stream;
    if (codec_of(head))
        file->inflater = inflater_new_fed(codec_of(head), stream_next_part, stream);
    return keep_if_open(file, archive_read_open(file->archive, file, NULL, read_block, NULL));
}

void archive_file_close(struct archive_file *file)
{
    if (!file)
        return;
    archive_read_free(file->archive);
    if (file->inflater)
        inflater_free(file->inflater);
    if (file->inflater && !file->stream)
        munmap((void *)file->mapped.data, file->mapped.size);
    free(file);
}

int64_t archive_file_position(const struct archive_file *file)
{
    return file->inflater ? (int64_t)inflater_position(file->inflater)
                          : archive_filter_bytes(file->archive, -1);
}

bool archive_file_finish(struct archive_file *file, int64_t limit)
{
    while (file->inflater && file->status == INFLATE_MORE && limit > 0)
        limit -= (int64_t)inflate_block(file);
    return !file->inflater || file->status == INFLATE_DONE;
}
