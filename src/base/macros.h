/* Small macros that every folder uses. */
#pragma once

#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define PRINTF_LIKE(format_at, values_at) __attribute__((format(printf, format_at, values_at)))
#define ALWAYS_INLINE inline __attribute__((always_inline))

/* For walks through memory that the processor does not see coming. The address may be invalid. */
#define PREFETCH_BEYOND(pointer, bytes) \
    __builtin_prefetch((const void *)((uintptr_t)(pointer) + (bytes)))

#ifndef MIN
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#endif
#ifndef MAX
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#endif

/* -1, 0 or 1, for qsort. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
#define ROUND_UP(size, unit) (((size) + (unit)-1) / (unit) * (unit))

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define GIB ((size_t)1 << 30)
