/* Gives each trace of a conversion an import, as the manifest says if there is one, and scans it.
 */
#pragma once

#include "model/imports.h"
#include "pipeline/sources.h"

/* A member of an archive that cannot be read is set aside, as long as another trace can. The error
 * names the file. */
bool scan_sources(struct imports *imports, struct sources *sources, struct scan_host host,
                  struct error *error);
