/* The hottest loops are compiled twice, from one inline function: for any processor, and for those
 * with the x86-64 extensions of 2013 (AVX2, BMI2, LZCNT, MOVBE). cpu_is_modern() chooses. */
#pragma once

#include <stdbool.h>

#ifdef __x86_64__
#define FOR_MODERN_CPU __attribute__((target("avx2,bmi,bmi2,lzcnt,movbe,popcnt")))
#else
#define FOR_MODERN_CPU
#endif

/* False also if TRACEMILL_PORTABLE is set, by which tests compare the two. */
bool cpu_is_modern(void);
