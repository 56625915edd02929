#include "parser/ftrace/event.h"

const struct ftrace_handler *const kernel_handlers[] = {
    NULL,
};
