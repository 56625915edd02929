#include "parser/kernel/families.h"

#define LIST(table) table,

const struct ftrace_handler *const kernel_handlers[] = {KERNEL_FAMILIES(LIST) NULL};
