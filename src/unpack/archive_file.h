/* Feeds a file to libarchive. What tokenizer/inflater.h can decompress goes through that, because
 * libarchive ignores the sums of gzip and lz4, and refuses zstd's long windows. */
#pragma once

#include "tokenizer/inflater.h"
#include "unpack/stream.h"

#include <archive.h>

struct archive_file {
    struct archive *archive;
    int64_t size;
    struct stream *stream;     /* NULL for a file, which has a size. */
    struct inflater *inflater; /* NULL unless it is compressed. */
    struct bytes mapped;       /* A compressed file. */
    enum inflate_status status;
    bool has_run_dry; /* libarchive asked for more than there was. */
    char block[1 << 16];
};

/* Reads from the file's start, as one of the formats that the callback enables. NULL if it is none
 * of them. */
struct archive_file *archive_file_open(int fd, void (*add_formats)(struct archive *archive));
struct archive_file *archive_file_open_memory(struct bytes content,
                                              void (*add_formats)(struct archive *archive));
/* The stream must outlast it. `head` is from stream_begin(). */
struct archive_file *archive_file_open_stream(struct stream *stream, struct bytes head,
                                              void (*add_formats)(struct archive *archive));
void archive_file_close(struct archive_file *file);

/* How much of the file has been read. */
int64_t archive_file_position(const struct archive_file *file);

/* Reads on past the archive's end to the sum that follows it, for at most `limit` more bytes.
 * False if the compressed data is cut off or corrupt. */
bool archive_file_finish(struct archive_file *file, int64_t limit);
