#include "process/channel.h"

#include "base/alloc.h"
#include "base/file.h"
#include "process/last_words.pb-c.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>

struct header {
    uint64_t size;
    uint64_t is_last_words;
};

static bool send_all(int socket, const uint8_t *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t sent = send(socket, data + done, size - done, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return false;
        done += (size_t)MAX(sent, 0);
    }
    return true;
}

bool channel_send(int socket, const ProtobufCMessage *message)
{
    const struct header header = {protobuf_c_message_get_packed_size(message),
                                  message->descriptor == &process__last_words__descriptor};
    uint8_t small[2 * sizeof(struct error)];
    const size_t total = sizeof header + header.size;
    uint8_t *packed = total <= sizeof small ? small : xmalloc(total);
    memcpy(packed, &header, sizeof header);
    protobuf_c_message_pack(message, packed + sizeof header);
    bool is_sent = send_all(socket, packed, total);
    if (packed != small)
        free(packed);
    return is_sent;
}

void channel_send_last_words(int socket, const char *text)
{
    Process__LastWords words = PROCESS__LAST_WORDS__INIT;
    words.text = (char *)text;
    channel_send(socket, &words.base);
}

static void *heap_alloc(void *context, size_t size)
{
    (void)context;
    return xmalloc(size);
}

static void heap_free(void *context, void *memory)
{
    (void)context;
    free(memory);
}

static ProtobufCAllocator heap = {heap_alloc, heap_free};

void *channel_receive(int socket, const ProtobufCMessageDescriptor *type, struct error *last_words)
{
    struct header header;
    if (!file_read(socket, &header, sizeof header))
        return NULL;
    type = header.is_last_words ? &process__last_words__descriptor : type;
    uint8_t *packed = xmalloc(header.size);
    void *message = file_read(socket, packed, header.size)
                        ? protobuf_c_message_unpack(type, &heap, header.size, packed)
                        : NULL;
    free(packed);
    if (!message || !header.is_last_words)
        return message;
    fail(last_words, "%s", ((const Process__LastWords *)message)->text);
    message_free(message);
    return NULL;
}

void message_free(void *message)
{
    protobuf_c_message_free_unpacked(message, &heap);
}
