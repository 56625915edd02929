/* Two ways to fail. What the caller can act on (a bad file, a bad flag) fills a `struct error` and
 * returns false. What no caller can mend (no memory, no room for scratch data) is fatal to the
 * process; a batch converts each trace in a child, so that costs one trace. */
#pragma once

#include "base/macros.h"

#include <stdbool.h>

/* Parts the lines of a message. A newline would not do, since a file's name may hold one. */
#define ERROR_NEXT_LINE "\036"

struct error {
    char message[4096];
};

/* Both set the message and return false. The second appends the text of errno. */
bool fail(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);
bool fail_errno(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);

/* What follows "SUBJECT: " in a message, or all of it if it does not start so. */
const char *error_without_subject(const char *message, const char *subject);

/* Hands the message to the handler, which by default prints it, and exits with status 1. */
_Noreturn void fatal(const char *format, ...) PRINTF_LIKE(1, 2);

typedef void fatal_handler(const char *message);

/* Returns the handler that was in force, which the new one may call. */
fatal_handler *fatal_set_handler(fatal_handler *handler);
