/* Whole protobuf-c messages over a stream socket, each after its size. Both calls block. */
#pragma once

#include <protobuf-c/protobuf-c.h>
#include <stdbool.h>

/* False if the other side is gone. */
bool channel_send(int socket, const ProtobufCMessage *message);

/* NULL if the other side is gone. Release the message with channel_free(). */
void *channel_receive(int socket, const ProtobufCMessageDescriptor *type);
void channel_free(void *message);
