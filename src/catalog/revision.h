/* What a release can read, apart from its version. The catalog's table _revision has, for a trace,
 * the revision under which its row was found to be final. A batch looks again at any other row. */
#pragma once

#include "catalog/catalog.h"

/* Raise it when a release reads a format or a type of packet that the one before did not. */
#define IMPORT_REVISION "1"

/* In SQL on `trace`. What was skipped without a look at any content, such as a link, is final. */
#define TRACE_IS_FINAL                                                                 \
    "(status = 'skipped' AND content_hash IS NULL OR EXISTS (SELECT 1 FROM _revision " \
    "WHERE trace_id = id AND revision >= " IMPORT_REVISION "))"

void revision_make_table(const struct catalog *catalog);
void revision_note(struct catalog *catalog, int64_t trace_id);

/* The files that were skipped, or taken for no trace, and are not final. */
int64_t revision_count_unread(struct catalog *catalog);

/* Whether a trace's database left out something that this release imports, or cannot be read. */
bool revision_would_add_to(const struct catalog *catalog, const char *path);
