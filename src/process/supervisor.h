/* Forks children that do one kind of work, exchanges protobuf-c messages with them, and finds out
 * why one has ended. A child is killed when its parent ends, however that happens, and what it
 * gives to fatal() goes to the parent instead of the terminal.
 *
 *     struct supervisor supervisor = {.serve = serve, .replies = &reply__descriptor};
 *     child_start(&child, &supervisor);
 *     child_send(&child, &order.base);
 *     struct child *speaker = supervisor_wait(&supervisor, FOREVER);
 *     Reply *reply = child_receive(speaker, &why);
 *     supervisor_stop(&supervisor);
 *
 * No other thread may be alive when a child starts: the child would inherit its locks, held. */
#pragma once

#include "process/channel.h"

#include <sys/types.h>

#define FOREVER (-1.0)

/* What a SIGBUS means here. */
#define MAPPING_LOST_MESSAGE "the file shrank, or its disk failed, while it was being read"

struct supervisor {
    /* In the child, which exits when this returns. It sees memory as it was at its start. */
    void (*serve)(void *context);
    void *context;
    const ProtobufCMessageDescriptor *replies;
    int input; /* Becomes the children's standard input. */

    /* Children that are part of the parent's own work keep its files and its process group. Any
     * other has only the standard three files, and a group that is stopped with it. */
    bool shares_files;

    struct child *children; /* Those that are running. */
};

/* A zeroed struct is not running. It must not move while it is. */
struct child {
    void *owner;   /* For the caller. */
    bool is_muted; /* supervisor_wait() passes it over, so it waits once its socket is full. */

    pid_t pid;
    int socket;
    bool has_news;
    struct supervisor *supervisor;
    struct child *next;
};

/* The first is false, with errno set, if the system allows no more. For the second that is fatal.
 */
bool child_try_start(struct child *child, struct supervisor *supervisor);
void child_start(struct child *child, struct supervisor *supervisor);

static inline bool child_is_running(const struct child *child)
{
    return child->pid;
}

/* If the child is gone, that shows when its reply is due. */
void child_send(const struct child *child, const ProtobufCMessage *message);

/* Whether child_receive() would not have to wait. */
bool child_has_news(const struct child *child);

/* Waits for a reply, for message_free(). If the child has ended instead, it is stopped, the result
 * is NULL, and `why` has its last words or says how it ended. */
void *child_receive(struct child *child, struct error *why);

/* Kills the child, if it is running, and waits for it. It can then be started again. */
void child_stop(struct child *child);

/* A child that has replied or ended, each in its turn. NULL if the time has run out. */
struct child *supervisor_wait(struct supervisor *supervisor, double seconds);

void supervisor_stop(struct supervisor *supervisor);

/* In a child. The first exits if the parent is gone, and the second then gives NULL. */
void parent_send(const ProtobufCMessage *message);
void *parent_receive(const ProtobufCMessageDescriptor *type);
