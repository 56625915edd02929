/* Kernel symbols: functions that an event names by a number, or in a text trace by name. */
#pragma once

#include "parser/kernel/event.h"

/* The field of the event that refers to a symbol, or 0. */
uint8_t symbol_field_of(uint32_t event);
