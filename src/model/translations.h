/* Readable names for obfuscated ones, as a trace's translation tables give them. */
#pragma once

#include "model/import.h"

enum translated_name { TRANSLATE_SLICE, TRANSLATE_PROCESS_TRACK, TRANSLATED_NAME_COUNT };

void translation_add(struct import *import, enum translated_name what, string_id raw,
                     string_id readable);

/* `raw` itself if it has no translation. slices.c translates the names of slices. */
string_id translate(struct import *import, enum translated_name what, string_id raw);
