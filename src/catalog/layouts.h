/* What the names of a lab tool's output say about a trace, and what its result files beside the
 * trace ("sidecars") add. In pool memory.
 *
 *   Macrobenchmark   CLASS_TEST_iterNNN[-PHASE]_DATE.perfetto-trace     PACKAGE-benchmarkData.json
 *   Crossbench       RESULTS/BROWSER/stories/STORY/REPETITION/N_TEMPERATURE/FILE  cb.results.json
 */
#pragma once

#include "base/vec.h"

struct tag {
    struct bytes key, value;
};

typedef VEC(struct tag) tag_list;

/* Adds tags that borrow from the path. False if it is of no known layout. `below` is the part of it
 * that lies below the input folder. */
bool layout_read_path(const char *path, const char *below, tag_list *tags);

/* A log, or one of the many links that Crossbench makes to the folder of each run. */
bool layout_passes_over(const char *path);

bool layout_is_sidecar(const char *path);
bool layout_sidecar_gives(struct bytes key);

/* Both add nothing for a file that cannot be read or is not JSON. The second takes the path of a
 * folder. */
void layout_read_sidecar(int fd, tag_list *tags);
void layout_read_sidecars(const char *folder, tag_list *tags);
