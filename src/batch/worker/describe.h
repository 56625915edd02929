/* Reads what the catalog keeps about a trace from its finished database. */
#pragma once

#include "batch/worker/messages.h"

/* Sets the status (ok, damaged, or failed if it cannot be read), error, time and facts. */
void describe_database(const char *path, struct outcome *outcome);

/* Sets the facts of a file that is no trace, if it is a sidecar (layouts.h). */
void describe_other(int fd, const char *source, struct outcome *outcome);
