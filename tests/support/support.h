/* What tests share: a private folder, the real binary, and query results as text.
 * Returned text lasts until the test's process ends. */
#pragma once

#include "base/bytes.h"
#include "base/macros.h"

#include <criterion/criterion.h>

/* Makes an empty folder, enters it, and removes it when the test ends. Use it as a suite's
 * `.init`, and then plain relative paths. */
void enter_test_folder(void);

struct run {
    int status; /* The exit code, or 128 plus the signal. */
    const char *out, *err;
};

/* Runs a shell command in which `tracemill` is the binary under test. */
struct run run(const char *format, ...) PRINTF_LIKE(1, 2);

/* The same, but the test fails unless it exits with 0. Returns its standard output. */
const char *run_ok(const char *format, ...) PRINTF_LIKE(1, 2);

/* The rows of a query through stock SQLite: "a|b\nc|NULL", with no newline at the end. */
const char *query(const char *database, const char *format, ...) PRINTF_LIKE(2, 3);

void write_file(const char *path, struct bytes content);
struct bytes read_file(const char *path);

/* The path of a file in the source tree. */
const char *source_path(const char *relative);

/* The next number of a seeded sequence. */
uint64_t random_next(uint64_t *state);

#define expect_rows(database, sql, rows) cr_expect_str_eq(query(database, "%s", sql), rows)

#define expect_contains(text, part)                                               \
    do {                                                                          \
        const char *whole_ = (text);                                              \
        cr_expect(strstr(whole_, part), "expected \"%s\" in:\n%s", part, whole_); \
    } while (0)
