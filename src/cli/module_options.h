/* --module, for the commands that write databases. */
#pragma once

#include "amend/module_store.h"
#include "cli/sql_options.h"

enum { OPTION_MODULE = OPTION_OVERRIDE_STDLIB + 1 };

/* clang-format off */
#define MODULE_OPTIONS {"module", required_argument, NULL, OPTION_MODULE}, SQL_OPTIONS

#define MODULE_OPTIONS_HELP \
    "      --module NAME        also store this SQL module's tables; may be repeated\n" \
    SQL_OPTIONS_HELP
/* clang-format on */

/* A zeroed struct asks for none. */
struct module_request {
    VEC(const char *) patterns;
    struct module_store store;
};

/* False if the option is none of MODULE_OPTIONS. */
bool module_take_option(int option, struct module_request *request);

/* After the last option. A name that is no module is a usage error. */
void module_request_check(const struct command *command, struct module_request *request);

/* In a database or a batch's folder. What fails is told on standard error. */
bool module_request_store(struct module_request *request, const char *target, unsigned jobs,
                          bool sync, struct amend_summary *summary);
