/* Turns atrace marks into slices and counters. */
#pragma once

#include "model/import.h"
#include "parser/kernel/atrace_text.h"

/* A struct atrace_text with its texts interned. */
struct atrace_mark {
    char phase;
    uint8_t meaning; /* Private: what Android means by certain names. */
    uint32_t tgid;
    string_id name, track;
    int64_t value;
};

/* Tells the meaning but leaves the texts to the caller, so a worker can call it. */
struct atrace_mark atrace_mark_of(const struct atrace_text *text);

void atrace_apply(struct import *import, int64_t ts, uint32_t tid, const struct atrace_mark *mark);

/* All steps at once. Drivers' events that imitate atrace can fill the struct themselves. */
void atrace_import(struct import *import, int64_t ts, uint32_t tid, const struct atrace_text *text);
