/* The families of kernel events. Each is a table of handlers in a file of its own. */
#pragma once

#include "parser/kernel/rule.h"

#define KERNEL_FAMILIES(X)  \
    X(adreno_handlers)      \
    X(atrace_handlers)      \
    X(binder_handlers)      \
    X(block_handlers)       \
    X(buffer_handlers)      \
    X(cpu_handlers)         \
    X(cpu_power_handlers)   \
    X(display_handlers)     \
    X(driver_mark_handlers) \
    X(drm_handlers)         \
    X(filesystem_handlers)  \
    X(firmware_handlers)    \
    X(function_handlers)    \
    X(gpu_handlers)         \
    X(hypervisor_handlers)  \
    X(i2c_handlers)         \
    X(interrupt_handlers)   \
    X(memory_handlers)      \
    X(network_handlers)     \
    X(power_handlers)       \
    X(rss_stat_handlers)    \
    X(suspend_handlers)     \
    X(syscall_handlers)     \
    X(task_handlers)        \
    X(thermal_handlers)     \
    X(track_event_handlers) \
    X(trusty_handlers)      \
    X(v4l2_handlers)        \
    X(virtio_handlers)

#define X(table) \
    extern const struct ftrace_handler table[]; /* NOLINT(bugprone-macro-parentheses) */
KERNEL_FAMILIES(X)
#undef X

/* All of them. NULL ends the list. */
extern const struct ftrace_handler *const kernel_handlers[];
