/* The enums of stored_numbers.def. */
#pragma once

/* clang-format off */
#define GROUP(tag) enum tag {
#define NUMBER(name, value) name = (value),
#define END_GROUP };
/* clang-format on */
#include "base/stored_numbers.def"
#undef GROUP
#undef NUMBER
#undef END_GROUP
