/* Reads what the catalog keeps about a trace from its finished database. */
#pragma once

#include "batch/messages.h"

/* Sets the status (ok, damaged, or failed if it cannot be read), error, time and facts. */
void describe_database(const char *path, struct outcome *outcome);
