/* What the end-to-end tests of the pipeline share. */
#pragma once

#include "support/synthetic.h"
#include "support/text_trace.h"

void write_synthetic(const char *path, struct synthetic trace);

/* A hash of every row of every stored table, ids included. */
uint64_t database_digest(const char *path);

int64_t query_number(const char *database, const char *sql);

/* The names in the test's folder, hidden ones too, on one line. */
const char *folder_listing(void);
