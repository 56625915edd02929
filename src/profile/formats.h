/* The forms in which a profile is written. A failure to write is left in the stream. */
#pragma once

#include "base/units.h"
#include "profile/profile.h"

#include <stdio.h>

/* A flame graph. It is a picture without scripts too, and with them it zooms and searches. */
void profile_write_svg(FILE *out, const struct profile *profile);

/* "main;work 12" for each stack, or in a comparison "main;work BASE NEW". */
void profile_write_folded(FILE *out, const struct profile *profile);

/* A profile.proto in gzip. A comparison has the sample types base, new and delta. */
void profile_write_pprof(FILE *out, const struct profile *profile);

/* One of the profile's sums as a plain number: "1200", "0.25". */
struct phrase profile_format_sum(const struct profile *profile, int64_t sum);
