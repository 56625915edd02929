/* The output until it is whole: a locked file beside the destination, which replaces the
 * destination in one rename. While one is open, a fatal error or a signal removes it. What a
 * SIGKILL leaves is taken over by the next conversion to the same place. */
#pragma once

#include "base/error.h"

struct draft {
    int fd;
    char *path, *destination, *folder;
};

/* `input` is only compared with the destination. Fatal messages will start with `subject`. */
bool draft_open(struct draft *draft, const char *destination, int input, const char *subject,
                struct error *error);

bool draft_commit(struct draft *draft, bool sync, struct error *error);

/* Removes the file unless it was committed. */
void draft_close(struct draft *draft);

/* In a forked child: undoes the signal handlers, so that only the parent cleans up. */
void draft_leave_to_parent(void);
