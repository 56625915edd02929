/* The two listings of `ps`, of processes and of threads, that systrace saves beside a trace. */
#pragma once

#include "model/import.h"

#define PROCESS_DUMP_HEADING BYTES("PROCESS DUMP")

/* Gives names and parents. For the scan. */
void process_dump_read(struct import *import, struct bytes text);
