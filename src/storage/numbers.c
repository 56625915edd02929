#include "storage/numbers.h"

#define EIGHT(value) value, value, value, value, value, value, value, value
#define SIX(value) value, value, value, value, value, value

/* 0 and 1 have types of their own, and take no bytes. */
const struct number_forms number_forms = {
    .types = {6, EIGHT(6), EIGHT(6), EIGHT(5), EIGHT(5), EIGHT(4), EIGHT(3), EIGHT(2), SIX(1), 9, 8,
              TYPE_NULL},
    .sizes = {8, EIGHT(8), EIGHT(8), EIGHT(6), EIGHT(6), EIGHT(4), EIGHT(3), EIGHT(2), SIX(1), 0, 0,
              0},
};
