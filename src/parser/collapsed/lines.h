/* Collapsed stacks have a line for each stack: "main;work;inner 12". */
#pragma once

#include "parser/text.h"

enum collapsed_kind { COLLAPSED_BLANK, COLLAPSED_COMMENT, COLLAPSED_STACK, COLLAPSED_OTHER };

/* Of a stack, it removes the weight, with one space, and the space around the line. */
enum collapsed_kind collapsed_read_line(struct bytes *line, double *weight);

/* Removes the number at the end. False, removing nothing, unless it follows other text. */
bool collapsed_take_weight(struct bytes *line, double *weight);

bool collapsed_recognize(struct bytes content);
