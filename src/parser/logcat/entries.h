/* The entries of one log file. They are gathered first, since what dates them may come last. */
#pragma once

#include "parser/logcat/line.h"
#include "parser/tally.h"

struct log_entry {
    int32_t pid, tid;
    string_id tag, message, process_name;
    uint8_t priority;
};

struct log_entries {
    struct import *import;
    VEC(struct log_entry) entries;
    VEC(struct stamp) stamps; /* One for each. */
    struct tally tally;
    uint32_t tally_lane;
    uint32_t clock;    /* 0 until it is known. */
    bool is_of_report; /* Later files may repeat them, and such repeats are left out. */
};

/* `text` is the whole file. */
struct log_entries *log_entries_begin(struct import *import, struct bytes text);

uint32_t log_clock_of(struct stamp stamp);

/* Otherwise the first entry decides. */
void log_entries_set_clock(struct log_entries *log, uint32_t clock);

/* False if its time is of another clock. */
bool log_entries_accept(const struct log_entries *log, const struct log_line *line);

/* The entry lasts until the next is added. */
struct log_entry *log_entries_add(struct log_entries *log, const struct log_line *line);

/* Dates the entries and gives them to the sorter. */
void log_entries_finish(struct log_entries *log);
