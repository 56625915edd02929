/* Keeps the public tables and views of modules in a trace's database, as plain tables. The table
 * SQL_STORED_MODULES lists them, with the version and the fingerprint of what computed them. */
#pragma once

#include "amend/amend.h"
#include "base/vec.h"
#include "sql/language/outline.h"
#include "sql/session.h"

struct module_store {
    struct sql_options sql; /* With a library, to which no more is added. */
    VEC(const struct sql_module *) modules;
};

/* Adds the modules that INCLUDE PERFETTO MODULE would take. One of them must have a table. */
bool module_store_choose(struct module_store *store, const char *pattern, struct error *error);

/* Whether it is a public table or view, and not one that every database has. */
bool module_table_is_storable(const struct outline *outline);

/* What stores them. It passes over a database in which they are all current. */
struct amendment module_store_amendment(struct module_store *store);
