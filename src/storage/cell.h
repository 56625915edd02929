/* Until it is written, every value of a row is one 8-byte cell: an integer, a double or a string
 * id, as its column says. */
#pragma once

#include <stdint.h>

/* NULL in an integer or real cell. As a double it is a NaN, which SQLite stores as NULL anyway; as
 * an integer it is an arbitrary number that no trace is expected to hold. */
#define NULL_CELL INT64_C(-0x5a3c96e1d2b47)

/* Equal texts have equal ids. */
typedef uint32_t string_id;
#define NULL_STRING ((string_id)0)
