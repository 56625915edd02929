#include "parser/text/systrace/lines.h"

#include "parser/text/systrace/events.h"

#include <ctype.h>

struct systrace_state {
    bool has_lane;
    uint32_t lane;
};

IMPORT_STATE(state_of, struct systrace_state)

static struct bytes take_digits(struct bytes *text)
{
    size_t count = 0;
    while (count < text->size && is_digit(text->data[count]))
        count++;
    struct bytes digits = bytes_head(*text, count);
    *text = bytes_after(*text, count);
    return digits;
}

static bool take_whole(struct bytes *text, int64_t *value)
{
    struct number number;
    if (!text_to_number(take_digits(text), &number) || !number.is_whole)
        return false;
    *value = number.whole;
    return true;
}

static bool take_spaces(struct bytes *text)
{
    size_t size = text->size;
    *text = skip_spaces(*text);
    return text->size < size;
}

/* "316.196720: sched_switch: ..." */
static bool parse_from_time(struct bytes text, struct systrace_line *line)
{
    struct bytes rest = text = skip_spaces(text);
    struct number seconds;
    if (!take_digits(&rest).size || !take_char(&rest, '.') || !take_digits(&rest).size ||
        !text_to_number(text_before(text, rest), &seconds) || seconds.real > 9e9 ||
        !take_char(&rest, ':') || !take_spaces(&rest))
        return false;
    line->ts = (int64_t)(seconds.real * 1e9);
    text = rest;
    line->event = take_word(&rest);
    const char *colon = memrchr(line->event.data, ':', line->event.size);
    if (!colon || colon == line->event.data)
        return false;
    line->event.size = (size_t)(colon - line->event.data);
    line->details = bytes_trim(bytes_after(text, line->event.size + 1));
    return true;
}

/* Three letters and one or two hexadecimal digits, of which any may be a dot. */
static size_t flags_size(struct bytes text)
{
    size_t size = 0;
    for (; size < MIN(text.size, 5); size++) {
        unsigned char flag = (unsigned char)text.data[size];
        if (flag != '.' && !(size < 3 ? isalpha(flag) : isxdigit(flag)))
            break;
    }
    return size;
}

static bool parse_from_tid(struct bytes text, struct systrace_line *line)
{
    int64_t cpu = 0;
    if (!take_whole(&text, &line->tid) || !take_spaces(&text))
        return false;
    take_char(&text, '(');
    take_spaces(&text);
    if (!take_whole(&text, &line->tgid))
        line->tgid = NULL_CELL;
    while (take_char(&text, '-'))
        continue;
    take_char(&text, ')');
    take_spaces(&text);
    if (!take_char(&text, '[') || !take_whole(&text, &cpu) || !take_char(&text, ']'))
        return false;
    line->cpu = (uint32_t)MIN(cpu, UINT32_MAX);
    take_spaces(&text);
    for (size_t size = flags_size(text); size >= 4; size--)
        if (parse_from_time(bytes_after(text, size), line))
            return true;
    return parse_from_time(text, line);
}

bool systrace_parse_line(struct bytes text, struct systrace_line *line)
{
    for (struct bytes rest = text; bytes_split(&rest, '-'), rest.size;) {
        if (parse_from_tid(rest, line)) {
            line->task = bytes_trim(bytes_head(text, text.size - rest.size - 1));
            return true;
        }
    }
    return false;
}

/* Unlike the remarks that tools and the kernel leave between events. */
static bool is_binary(struct bytes line)
{
    for (size_t i = 0; i < line.size; i++)
        if ((uint8_t)line.data[i] < '\t')
            return true;
    return false;
}

void systrace_decode(struct decoder *decoder, const void *argument)
{
    const struct systrace_range *range = argument;
    struct buffer scratch = {0};
    for (struct bytes rest = range->text; rest.size;) {
        struct bytes text = take_line(&rest);
        struct systrace_line line;
        if (!skip_spaces(text).size || text.data[0] == '#')
            continue;
        if (systrace_parse_line(text, &line)) {
            systrace_emit(decoder, range->lane, &line, &scratch);
            continue;
        }
        stats_raise(decoder->stats, STAT_systrace_parse_failure);
        if (is_binary(text))
            import_count_corrupt(decoder->import, decoder->stats, text);
    }
    VEC_FREE(&scratch);
}

void systrace_add_task(struct import *import, void (*decode)(struct decoder *, const void *),
                       struct bytes text)
{
    struct systrace_state *state = state_of(import);
    if (!state->has_lane)
        state->lane = sorter_add_lane(import->sorter, (struct lane_spec){systrace_apply, import});
    state->has_lane = true;
    struct systrace_range *range = pool_alloc(sizeof *range);
    *range = (struct systrace_range){text, state->lane};
    import_add_task(import, (struct task){decode, range, text.size});
}

void systrace_add_lines(struct import *import, struct bytes text)
{
    while (text.size) {
        struct bytes rest = bytes_after(text, TEXT_TASK_BYTES);
        take_line(&rest);
        systrace_add_task(import, systrace_decode, text_before(text, rest));
        text = rest;
    }
}
