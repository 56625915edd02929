/* Small macros that every folder uses. */
#pragma once

#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define PRINTF_LIKE(format_at, values_at) __attribute__((format(printf, format_at, values_at)))
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define NOINLINE __attribute__((noinline))

/* The merge's commonest paths are flattened: all that they call is copied into them, across files
 * with link-time optimization, except what is COLD or NOINLINE. */
#define FLATTEN __attribute__((flatten))
#define COLD __attribute__((noinline, cold))

/* Starts to load an address, which may be invalid. Without the asm, GCC takes a function that only
 * prefetches to have no effect, and drops the calls to it. */
#define PREFETCH(address)            \
    do {                             \
        __builtin_prefetch(address); \
        __asm__ volatile("");        \
    } while (0)

#define PREFETCH_BEYOND(pointer, bytes) PREFETCH((const void *)((uintptr_t)(pointer) + (bytes)))

/* The same for memory that is about to be written, and that another core may have read last. By
 * default x86 compilers fetch it only to read, so the store still waits for that core. */
#ifdef __x86_64__
#define PREFETCH_TO_WRITE(pointer, bytes) \
    __asm__ volatile("prefetchw (%0)" : : "r"((uintptr_t)(pointer) + (bytes)))
#else
#define PREFETCH_TO_WRITE(pointer, bytes) \
    __builtin_prefetch((const void *)((uintptr_t)(pointer) + (bytes)), 1)
#endif

#ifndef MIN
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#endif
#ifndef MAX
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#endif

/* -1, 0 or 1, for qsort. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
#define ROUND_UP(size, unit) (((size) + (unit)-1) / (unit) * (unit))

#define CACHE_LINE_BYTES 64

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define GIB ((size_t)1 << 30)
