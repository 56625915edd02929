#include "parser/kernel/atrace_text.h"

static struct bytes take_field(struct bytes *rest)
{
    size_t size = 0;
    while (size < rest->size && rest->data[size] != '|' && rest->data[size] != '\0')
        size++;
    struct bytes field = bytes_head(*rest, size);
    *rest = bytes_after(*rest, size + 1);
    return field;
}

static bool take_name(struct bytes *rest, struct bytes *name)
{
    *name = take_field(rest);
    return name->size > 0;
}

/* As strtoll reads it: after any spaces and a sign, and saturating. */
static bool parse_number(struct bytes text, int64_t *value)
{
    while (text.size && (*text.data == ' ' || (*text.data >= '\t' && *text.data <= '\r')))
        text = bytes_after(text, 1);
    bool negative = bytes_start_with(text, BYTES("-"));
    if (negative || bytes_start_with(text, BYTES("+")))
        text = bytes_after(text, 1);
    int64_t sum = 0;
    for (size_t i = 0; i < text.size; i++) {
        int digit = text.data[i] - '0';
        if (digit < 0 || digit > 9)
            return false;
        if (__builtin_mul_overflow(sum, 10, &sum) ||
            __builtin_add_overflow(sum, negative ? -digit : digit, &sum))
            sum = negative ? INT64_MIN : INT64_MAX;
    }
    *value = sum;
    return text.size > 0;
}

/* Reads what follows the pid. */
static bool parse_fields(struct bytes rest, struct atrace_text *mark)
{
    switch (mark->phase) {
    case 'B':
        mark->name = rest.size ? rest : BYTES("[empty slice name]");
        return true;
    case 'I':
        return take_name(&rest, &mark->name);
    case 'S':
    case 'F':
    case 'C':
        return take_name(&rest, &mark->name) && parse_number(take_field(&rest), &mark->value);
    case 'N':
        return take_name(&rest, &mark->track) && take_name(&rest, &mark->name);
    case 'G':
        return take_name(&rest, &mark->track) && take_name(&rest, &mark->name) &&
               parse_number(take_field(&rest), &mark->value);
    case 'H': {
        /* Older versions of Android repeat the name before the cookie. */
        bool has_track = take_name(&rest, &mark->track);
        struct bytes first = take_field(&rest), second = take_field(&rest);
        return has_track && parse_number(second.size ? second : first, &mark->value);
    }
    default:
        return false;
    }
}

struct atrace_text atrace_parse(struct bytes text)
{
    while (text.size && (text.data[text.size - 1] == '\n' || text.data[text.size - 1] == '\0'))
        text.size--;
    struct bytes rest = text, phase = take_field(&rest);
    int64_t tgid = 0;
    bool has_tgid = parse_number(take_field(&rest), &tgid);
    struct atrace_text mark = {.phase = phase.size ? *phase.data : '\0', .tgid = (uint32_t)tgid};
    if (mark.phase == 'E' || (has_tgid && parse_fields(rest, &mark)))
        return mark;
    bool is_ignored = bytes_start_with(text, BYTES("trace_event_clock_sync:"));
    return (struct atrace_text){.phase = is_ignored ? ATRACE_IGNORED : ATRACE_MALFORMED};
}
