/* Statements of what the code relies on. No input can make one false: a failure is a bug, and
 * aborts the process, since going on could store a wrong answer. */
#pragma once

#include "base/macros.h"

/* Checked in every build, so it belongs where it runs once for each block, job or phase. */
#define INVARIANT(condition) \
    (LIKELY(condition) ? (void)0 : invariant_failed(__FILE__, __LINE__, #condition))

/* For what runs once for each event or row. It is evaluated only in a build that was configured
 * with --enable-hot-invariants, as those for sanitizers and fuzzers are. */
#ifdef CHECK_HOT_INVARIANTS
#define HOT_INVARIANT(condition) INVARIANT(condition)
#else
#define HOT_INVARIANT(condition) ((void)(0 && (condition)))
#endif

COLD _Noreturn void invariant_failed(const char *file, int line, const char *condition);
