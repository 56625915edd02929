/* The files of an output folder, for the commands that add to it.
 *
 *   catalog.db
 *   traces/NAME-HASH.db   HASH is of the source's path and content, so names never collide
 *   .scratch/             exists only while a command runs
 *
 * A database is in place before its row is committed. So finding .scratch means that a command
 * was killed, and traces/ may hold drafts and databases that have no row. */
#pragma once

#include "catalog/catalog.h"

#define STORE_TRACES "traces"
#define STORE_SCRATCH ".scratch"

/* Opens and locks the catalog, and clears away what a killed command left. */
struct catalog *store_open(const char *folder, enum catalog_access access, struct error *error);

/* `is_tidy` says that every database which was begun has its row or was removed. */
void store_close(struct catalog *catalog, bool sync, bool is_tidy);

/* A trace's `path`, from the heap. */
char *store_database_path(const char *source, const char *content_hash);

/* Whether a `path` from a catalog is one of ours. No other file is ever removed or copied. */
bool store_owns(const char *path);

bool store_has(const struct catalog *catalog, const char *path);

/* Removes a database and its draft. False, with errno set, if the database is still there. */
bool store_remove(const struct catalog *catalog, const char *path);
