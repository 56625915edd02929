/* Runs the programs of the format's ProtoVM, which say how a patch changes a message. */
#pragma once

#include "parser/proto/message_tree.h"

enum { PATCH_REGISTERS = 32 };

/* Zeroed but for the program, which is a VmProgram. */
struct patcher {
    struct bytes program;
    struct tree_node state;
    uint64_t registers[PATCH_REGISTERS];
    bool is_loaded[PATCH_REGISTERS];
};

enum patch_outcome {
    PATCH_DONE,
    PATCH_NO_MATCH, /* The packet lacks what the program looks for, so it is no patch. */
    PATCH_ABORTED,  /* What was changed until then stays changed. */
};

/* It aborts once *work, to which it adds, is past `work_max`. */
enum patch_outcome patcher_run(struct patcher *patcher, struct bytes packet, uint64_t *work,
                               uint64_t work_max);
