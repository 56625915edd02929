/* A batch's progress on standard error: on a terminal one bar, with a line above it for each trace
 * that is damaged or failed, and otherwise a plain line for every trace. */
#pragma once

#include "catalog/status.h"

#include <stdbool.h>
#include <stdint.h>

struct progress {
    int64_t total_bytes, done_bytes;
    int64_t traces;
    double began, drawn_at;
    bool is_open_ended; /* A stream is among the inputs, so there is no share to show. */
    bool is_terminal, has_bar;
};

struct progress progress_begin(int64_t total_bytes);
void progress_trace(struct progress *progress, enum status status, const char *source,
                    const char *error);

/* A line that ends no trace. */
void progress_note(struct progress *progress, const char *word, const char *source,
                   const char *error);

/* Redraws the bar if it is time to. */
void progress_tick(struct progress *progress);
void progress_end(struct progress *progress);
