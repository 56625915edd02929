/* What `dumpsys batterystats -c` prints, alone in a file or as a section of a bug report. */
#pragma once

#include "model/import.h"

#define BATTERY_HISTORY_START BYTES("9,0,i,vers,")

/* Its times are the wall clock's. */
void battery_history_read(struct import *import, struct bytes text);
