/* A lab keeps logs, profiles and heap dumps beside its traces, and those are not runs. The runs are
 * the files of the first kind in enum file_kind that there is, and the later kinds are side files.
 *
 * Kinds are worked out from the catalog's rows, so this holds for those of every release. */
#pragma once

#include "catalog/catalog.h"
#include "parser/file_kind.h"

/* "trace", "heap dump" */
const char *file_kind_name(enum file_kind kind);

/* By a row's columns. A file that failed before its format was known goes by its error and name,
 * and is a trace unless they say otherwise. */
enum file_kind file_kind_of(const char *format, const char *error, const char *source);

/* Fills temp.side_file(id, kind) from the files that meet a user's condition (NULL: all), and
 * returns the kind of the runs. A condition that fails picks none. */
enum file_kind side_files_find(struct catalog *catalog, const char *condition);

/* "8 traces, 1 profile and 8 logs", in pool memory. NULL if there are only traces. */
const char *file_kinds_spell(const int64_t counts[FILE_KINDS]);
