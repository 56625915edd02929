#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void print_message(const char *message)
{
    fprintf(stderr, "tracemill: %s\n", message);
}

static fatal_handler *current_handler = print_message;

bool fail(struct error *error, const char *format, ...)
{
    struct error draft; /* The arguments may quote the old message. */
    va_list values;
    va_start(values, format);
    vsnprintf(draft.message, sizeof draft.message, format, values);
    va_end(values);
    *error = draft;
    return false;
}

bool fail_errno(struct error *error, const char *format, ...)
{
    const char *cause = strerror(errno);
    struct error draft;
    va_list values;
    va_start(values, format);
    vsnprintf(draft.message, sizeof draft.message, format, values);
    va_end(values);
    return fail(error, "%s: %s", draft.message, cause);
}

const char *error_without_subject(const char *message, const char *subject)
{
    size_t size = strlen(subject);
    bool is_named = strncmp(message, subject, size) == 0 && strncmp(message + size, ": ", 2) == 0;
    return is_named ? message + size + 2 : message;
}

void fatal(const char *format, ...)
{
    /* Of threads that fail together, one reports. Its handler may itself fail. */
    static atomic_flag is_reported = ATOMIC_FLAG_INIT;
    static _Thread_local bool is_reporter;
    while (!is_reporter && atomic_flag_test_and_set(&is_reported))
        pause();
    is_reporter = true;
    struct error error;
    va_list values;
    va_start(values, format);
    vsnprintf(error.message, sizeof error.message, format, values);
    va_end(values);
    current_handler(error.message);
    _exit(1);
}

fatal_handler *fatal_set_handler(fatal_handler *handler)
{
    fatal_handler *previous = current_handler;
    current_handler = handler;
    return previous;
}
