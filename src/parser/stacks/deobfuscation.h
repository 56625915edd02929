/* The original names of Java classes, fields and methods, from the ProGuard and R8 maps in a trace.
 * The scan indexes the maps, so the merge can ask at any time. A later map overrides an earlier. */
#pragma once

#include "parser/proto/packet.h"

packet_handler deobfuscation_scan;

/* NULL_STRING where no map says. Any package's map serves for a type whose package is absent. */
string_id deobfuscate_type(struct import *import, struct bytes package, struct bytes type);
string_id deobfuscate_field(struct import *import, struct bytes name);

/* One line of a map: a method, or the part of it that came from one inlined method. */
struct method_origin {
    struct bytes class_name, name;
    uint32_t first_line, last_line; /* In the obfuscated method. */
    int64_t source_line;            /* Or NULL_CELL. */
};

/* All lines for one obfuscated name, in the map's order: inlined methods before their callers. */
struct method_origins {
    VEC(struct method_origin) lines;
    uint32_t map;
    string_id summary; /* Free for the caller's use. */
};

/* NULL if there are none. An absent package stands for any. */
struct method_origins *deobfuscate_method(struct import *import, struct bytes package,
                                          struct bytes name);
string_id method_origin_name(struct import *import, const struct method_origin *origin);

/* In deobfuscate_frames.c, for HOOK_MERGED. Frames whose mapping names no package take that of the
 * first process that had them on a stack. */
import_callback deobfuscate_frames;
