#include "unpack/stream.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

enum { HEAD_BYTES = 512 };

static void read_at_least(struct stream *stream, size_t wanted)
{
    while (stream->held < wanted && !stream->has_ended) {
        ssize_t size =
            read(stream->fd, stream->part + stream->held, sizeof stream->part - stream->held);
        if (size > 0) {
            stream->held += (size_t)size;
            stream->bytes_read += size;
        } else if (size < 0 && errno == EAGAIN) {
            poll(&(struct pollfd){stream->fd, POLLIN}, 1, -1);
        } else if (size == 0 || errno != EINTR) {
            stream->error = size ? errno : 0;
            stream->has_ended = true;
        }
    }
}

struct bytes stream_begin(struct stream *stream, int fd)
{
    *stream = (struct stream){.fd = fd};
    read_at_least(stream, HEAD_BYTES);
    return (struct bytes){stream->part, stream->held};
}

struct bytes stream_next_part(void *context)
{
    struct stream *stream = context;
    read_at_least(stream, 1);
    const struct bytes part = {stream->part, stream->held};
    stream->held = 0;
    return part;
}
