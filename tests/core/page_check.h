/* Writes rows through the page writer and has libsqlite3 judge the file. The property tests and the
 * fuzzer share it; it needs no test framework. */
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

struct page_check {
    uint64_t (*next)(void *source); /* Decides every value. It is replayed for the comparison. */
    void (*rewind)(void *source);
    void *source;
    size_t streamed_rows, keyed_rows, resident_rows, wide_rows;
    size_t text_least, text_most;
    size_t late_changes;
    unsigned helpers;
    unsigned halvings; /* Of the page's size. */
};

/* False, with the first difference, unless the file at `path` passes integrity_check and gives back
 * the same rows. */
bool page_check_run(const struct page_check *check, const char *path, struct error *error);
