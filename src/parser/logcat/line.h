/* The line that starts a log entry, in each form that `logcat -v` and Android Studio print. */
#pragma once

#include "parser/logcat/stamp.h"

#define NO_LOG_ID (-1)

/* Where the rest of a message of several lines is. */
enum log_sequel {
    SEQUEL_NONE,     /* Each of its lines is printed as an entry. */
    SEQUEL_BELOW,    /* All of it is below the line, up to the next entry. */
    SEQUEL_INDENTED, /* In the indented lines that follow. */
};

struct log_line {
    struct stamp stamp;
    int32_t pid, tid; /* Or NO_LOG_ID. */
    uint8_t priority;
    struct bytes tag; /* Absent if the form has none. */
    struct bytes message;
    enum log_sequel sequel;
    size_t indent;    /* Of an indented sequel. */
    bool repeats_tag; /* It is that of the entry before. */
};

/* `text` has no line end. */
bool log_line_parse(struct bytes text, struct log_line *line);

/* Without the codes that `-v color` puts around it. */
struct bytes log_line_uncolored(struct bytes text);

/* What logcat, adb and other tools print between entries, and empty lines. */
bool log_line_is_remark(struct bytes text);

/* Android's number for a letter such as W, or 0. */
uint8_t log_priority_of(char letter);
