#include "base/invariant.h"

#include <stdio.h>
#include <stdlib.h>

void invariant_failed(const char *file, int line, const char *condition)
{
    fprintf(stderr, "tracemill: internal error: %s:%d: expected %s\n", file, line, condition);
    abort();
}
