#include "base/cpu.h"

#include <stdlib.h>

bool cpu_is_modern(void)
{
#ifdef __x86_64__
    /* No processor has these two without the others. */
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") &&
           !getenv("TRACEMILL_PORTABLE");
#else
    return false;
#endif
}
