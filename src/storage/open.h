/* Opens a finished trace database with libsqlite3. */
#pragma once

#include "base/error.h"

#include <sqlite3.h>

#define DATABASE_APPLICATION_ID 0x546d6c44 /* "TmlD" */
#define DATABASE_FORMAT_VERSION 1

/* NULL, with an error that names the file, unless it is a trace database of a known version. */
sqlite3 *database_open_readonly(const char *path, struct error *error);
