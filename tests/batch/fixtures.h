/* Traces for batches, and ways to hold a batch still at a known point. */
#pragma once

#include "support/text_trace.h"

#include <sys/types.h>

#define CATALOG "out/catalog.db"

/* In SQL on `trace`: the source without the test's folder. */
#define NAME "substr(source, instr(source, '/work/in/') + 9)"

/* Writes a trace, making its folder. Slice i is named "step", starts at 1000 * i and lasts i. */
void make_trace(const char *path, int slices);

/* The same, after the packets given as text. */
void make_trace_with(const char *path, int slices, const char *packets);

/* Makes every attempt to open the file wait, until the returned descriptor is closed. */
int block_file(const char *path);

/* Starts `tracemill ARGUMENTS`, with its messages in the file "log". */
pid_t start_tracemill(const char *arguments);

/* The exit code, or 128 plus the signal. */
int wait_for_exit(pid_t pid);

/* Waits until a shell command succeeds. */
void wait_until(const char *command);

/* Waits until the process has a child other than `except`, and returns it. */
pid_t wait_for_worker(pid_t parent, pid_t except);

/* Whether any process that this test started, directly or not, is still running. */
bool has_descendants(void);

/* The folder holds the catalog, the databases that it lists, and nothing else. */
void expect_tidy(const char *folder);
