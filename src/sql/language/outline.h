/* What a module includes and defines, and the comments on it, read without running it. */
#pragma once

#include "sql/language/parse.h"
#include "sql/library.h"

/* Set `module`, and leave the rest zeroed:
 *
 *     for (struct outline outline = {module}; outline_next(&outline);)
 *
 * To leave such a loop early, call statement_free() on its head. */
struct outline {
    const struct sql_module *module;
    size_t offset;
    struct bytes sql; /* Of the statement. */
    struct statement head;
    struct bytes comment; /* The lines right above it. */
};

bool outline_next(struct outline *outline);

/* "table", "view", "function", "table function" or "macro", or NULL if it defines none. */
const char *outline_kind(const struct outline *outline);
bool outline_is_public(const struct outline *outline);

/* Comments as they are written, marks and all. */
struct bytes outline_module_comment(const struct sql_module *module);
struct bytes outline_field_comment(const struct outline *outline, const struct field *field);

/* Removes and returns the words of a comment's next line. Absent after the last. */
struct bytes comment_next_line(struct bytes *comment);

const struct sql_module *outline_find_definition(const struct sql_library *library,
                                                 struct bytes name);

/* Changes with the program's version, and with the text of the module or any that it includes. */
int64_t outline_fingerprint(const struct sql_library *library, const struct sql_module *module);

/* Changes only with what the user wrote: the script, and modules that are not built in. Without
 * such modules it is the hash_bytes() of the script. */
int64_t outline_script_hash(const struct sql_library *library, struct bytes script);
