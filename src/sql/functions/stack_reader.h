/* Puts the call stacks of one trace into a call tree, with a node for each inlined function too.
 * Each callsite and frame is read once. Failures go to the tree's `code`. */
#pragma once

#include "sql/connection.h"
#include "sql/functions/call_tree.h"

struct frame_run {
    size_t first, count;
};

struct unread_callsite {
    int64_t id, frame_id;
};

/* Set the first three, and zero the rest. */
struct stack_reader {
    struct connection *connection;
    struct call_tree *tree;
    bool readable; /* Use resolved_frame, demangle, and call a nameless frame "libfoo.so+0x1a2b". */

    struct id_map callsite_numbers, frame_numbers;
    LIST(uint32_t) callsite_nodes;
    LIST(struct frame_run) frame_runs; /* Of `functions`, which have the innermost first. */
    LIST(struct call_frame) functions;
    LIST(struct unread_callsite) unread;
};

/* Both add below the node `above`, and return the last node. An id that the trace does not have is
 * SQLITE_NOTFOUND. */
uint32_t stack_reader_callsite(struct stack_reader *reader, uint32_t above, int64_t callsite_id);
uint32_t stack_reader_frame(struct stack_reader *reader, uint32_t above, int64_t frame_id);

void stack_reader_free(struct stack_reader *reader);
