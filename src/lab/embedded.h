/* The files of metrics/ and page/, which module.am compiles into the program. */
#pragma once

struct embedded_file {
    const char *name, *text;
};

/* Each list ends with a NULL name. */
extern const struct embedded_file embedded_metrics[], embedded_scripts[];
extern const struct embedded_file embedded_styles[], embedded_markup[];
