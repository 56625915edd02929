/* An archive's health, for `tracemill info DIR`: how its traces fared, and what needs attention. */
#pragma once

#include "base/error.h"

#include <stdio.h>

bool archive_print_health(const char *folder, FILE *out, struct error *error);
