/* Whole protobuf-c messages over a stream socket, each after its size. All calls block, and none
 * uses the pool, so a message may outlive a scope. */
#pragma once

#include "base/error.h"

#include <protobuf-c/protobuf-c.h>

/* False if the other side is gone. */
bool channel_send(int socket, const ProtobufCMessage *message);

/* Says why nothing more will come. It allocates nothing, as the reason may be a lack of memory. */
void channel_send_last_words(int socket, const char *text);

/* NULL if the other side is gone; `last_words` is then set if it left any. */
void *channel_receive(int socket, const ProtobufCMessageDescriptor *type, struct error *last_words);

/* For what has been received. It accepts NULL. */
void message_free(void *message);
