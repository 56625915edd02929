#include "parser/collapsed/lines.h"

#include "storage/strings.h"

#include <math.h>

bool collapsed_take_weight(struct bytes *line, double *weight)
{
    size_t start = line->size;
    while (start && !is_space(line->data[start - 1]))
        start--;
    const struct bytes digits = bytes_after(*line, start);
    struct number number;
    if (!start || !digits.size || !is_digit(digits.data[0]) || text_contains(digits, BYTES("x")) ||
        !text_to_number(digits, &number) || !isfinite(number.real))
        return false;
    *weight = number.real;
    *line = bytes_head(*line, start - 1);
    return true;
}

enum collapsed_kind collapsed_read_line(struct bytes *line, double *weight)
{
    *line = bytes_trim(*line);
    if (!line->size)
        return COLLAPSED_BLANK;
    /* Ruby's frames may start with "#<", and perf's with "//anon". */
    if ((line->data[0] == '#' && !bytes_start_with(*line, BYTES("#<"))) ||
        bytes_start_with(*line, BYTES("// ")))
        return COLLAPSED_COMMENT;
    return !memchr(line->data, '\0', line->size) && collapsed_take_weight(line, weight)
               ? COLLAPSED_STACK
               : COLLAPSED_OTHER;
}

/* The format has no signature, and logs and tables also have semicolons and end in numbers. So the
 * first lines are counted by what they look like. */

#define SURVEYED_BYTES (4 * MIB)

enum { SURVEYED_LINES = 200, FEW_LINES = 4 };

struct survey {
    size_t stacks, others;
    size_t nested;     /* The stacks of several frames. The next two are among these. */
    size_t like_logs;  /* Those that start with a time, or have a space after the semicolon. */
    size_t like_data;  /* Those that have a number or a setting for a frame, or only phrases. */
    size_t last_depth; /* Of a stack. */
    bool depths_differ, roots_repeat;
    uint64_t roots[SURVEYED_LINES];
};

/* As in 12:30:01, 2024-05-06 or 5/6/24. */
static bool has_date_or_time(struct bytes text)
{
    while (text.size) {
        if (!take_digits(&text).size) {
            text = bytes_after(text, 1);
            continue;
        }
        struct bytes rest = bytes_after(text, 1);
        if (bytes_have_any(bytes_head(text, 1), ":-/") && take_digits(&rest).size &&
            take_char(&rest, text.data[0]) && take_digits(&rest).size)
            return true;
    }
    return false;
}

/* A sign alone is no number: Objective-C has "-[App run]", and bcc puts "-" between the user's and
 * the kernel's frames. */
static bool starts_with_number(struct bytes frame)
{
    frame = bytes_after(frame, bytes_have_any(bytes_head(frame, 1), "+-"));
    return frame.size && is_digit(frame.data[0]) && !bytes_start_with(frame, BYTES("0x"));
}

/* Unlike async-profiler's "[main tid=12]", or "f(a=1)". */
static bool is_setting(struct bytes frame)
{
    const struct bytes key = bytes_split(&frame, '=');
    return frame.data && !bytes_have_any(key, "(<[") && !text_contains(key, BYTES("operator"));
}

static bool is_value(struct bytes frame)
{
    return !frame.size || bytes_have_any(bytes_head(frame, 1), " \"") ||
           starts_with_number(frame) || is_setting(frame);
}

static bool is_phrase(struct bytes frame)
{
    return bytes_have_any(frame, " ") && !bytes_have_any(frame, "(<[:`_");
}

static void survey_stack(struct survey *survey, struct bytes stack)
{
    const struct bytes root = bytes_split(&stack, ';');
    const bool is_prose = bytes_start_with(stack, BYTES(" "));
    bool has_value = is_value(root), has_name = !is_phrase(root);
    size_t depth = 1;
    for (; stack.data; depth++) {
        const struct bytes frame = bytes_split(&stack, ';');
        has_value |= is_value(frame);
        has_name |= !is_phrase(frame);
    }
    const uint64_t hash = text_hash(root);
    for (size_t i = 0; i < survey->stacks; i++)
        survey->roots_repeat |= survey->roots[i] == hash;
    survey->depths_differ |= survey->stacks && depth != survey->last_depth;
    survey->last_depth = depth;
    survey->roots[survey->stacks++] = hash;
    if (depth > 1) {
        survey->nested++;
        survey->like_logs += is_prose || has_date_or_time(root);
        survey->like_data += has_value || !has_name;
    }
}

static bool is_convincing(const struct survey *survey)
{
    const bool is_tree = survey->depths_differ && survey->roots_repeat;
    const bool is_table = !survey->depths_differ && !survey->roots_repeat;
    if (2 * survey->others > survey->stacks || 4 * survey->nested < survey->stacks ||
        2 * survey->like_logs >= survey->nested)
        return false;
    if (survey->stacks > FEW_LINES && (is_tree || is_table))
        return is_tree;
    return 2 * survey->like_data < survey->nested;
}

static bool is_binary(struct bytes line)
{
    for (size_t i = 0; i < line.size; i++)
        if ((uint8_t)line.data[i] < ' ' && !is_space(line.data[i]))
            return true;
    return false;
}

bool collapsed_recognize(struct bytes content)
{
    struct survey survey = {0};
    struct bytes text = bytes_head(bytes_skip_bom(content), SURVEYED_BYTES);
    while (text.size && survey.stacks + survey.others < SURVEYED_LINES) {
        struct bytes line = take_line(&text);
        if (survey.nested > 1 && is_binary(line))
            continue; /* Damage says nothing against the stacks before it. */
        double weight = 0;
        const enum collapsed_kind kind = collapsed_read_line(&line, &weight);
        if (kind == COLLAPSED_STACK)
            survey_stack(&survey, line);
        else if (kind == COLLAPSED_OTHER && !survey.stacks && bytes_have_any(line, ";"))
            return false; /* A table's heading. */
        else if (kind == COLLAPSED_OTHER && (text.size || !bytes_have_any(line, ";")))
            survey.others++;
    }
    return is_convincing(&survey);
}
