/* Adds indexes to finished databases, for those who read them with stock SQLite. */
#pragma once

#include "amend/amend.h"

/* For amend(). It leaves alone a database that has them all. */
struct amendment indexing(unsigned jobs, bool sync);
