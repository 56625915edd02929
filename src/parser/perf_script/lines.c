#include "parser/perf_script/lines.h"

#include "parser/text.h"

/* perf pads these fields, which tells them from other numbers. A space before each is counted. */
enum { PERIOD_WIDTH = 11, ADDRESS_WIDTH = 17, ADDRESS_DIGITS_MAX = 16 };

/* What a word of a heading looks like. */
enum shape { OTHER, NUMBER, ID_PAIR, CPU, MISC, TIME, LABEL };

struct word {
    struct bytes text;
    size_t width; /* With the spaces before it. */
    enum shape shape;
};

bool script_is_remark(struct bytes line)
{
    return !skip_spaces(line).size || line.data[0] == '#';
}

bool script_is_chain_line(struct bytes line)
{
    return bytes_start_with(line, BYTES("\t")) && skip_spaces(line).size;
}

static bool take_id(struct bytes *text, int64_t *id)
{
    /* A thread that has all but exited is -1, which perf.data has as an unsigned number. */
    *id = UINT32_MAX;
    return take_prefix(text, BYTES("-1")) || take_whole(text, id);
}

static bool is_made_of(struct bytes text, struct bytes letters)
{
    while (text.size && memchr(letters.data, text.data[0], letters.size))
        text = bytes_after(text, 1);
    return !text.size;
}

static enum shape shape_of(struct bytes word)
{
    int64_t id = 0;
    struct bytes rest = word;
    if (take_suffix(&rest, BYTES(":")))
        return take_digits(&rest).size && take_char(&rest, '.') && take_digits(&rest).size &&
                       !rest.size
                   ? TIME
                   : LABEL;
    if (take_char(&rest, '['))
        return take_id(&rest, &id) && bytes_equal(rest, BYTES("]")) ? CPU : OTHER;
    if (!take_id(&rest, &id))
        return is_made_of(word, BYTES("KUHGgMESp")) ? MISC : OTHER;
    if (!rest.size)
        return NUMBER;
    return take_char(&rest, '/') && take_id(&rest, &id) && !rest.size ? ID_PAIR : OTHER;
}

static struct word take_first_word(struct bytes *text)
{
    const size_t size = text->size;
    const struct bytes word = take_word(text);
    return (struct word){word, size - text->size, word.size ? shape_of(word) : OTHER};
}

static struct word last_word(struct bytes text)
{
    size_t start = text.size;
    while (start && !is_space(text.data[start - 1]))
        start--;
    while (start && is_space(text.data[start - 1]))
        start--;
    text = bytes_after(text, start);
    return take_first_word(&text);
}

static bool is_id(enum shape shape)
{
    return shape == NUMBER || shape == ID_PAIR;
}

/* Removes the last word if it has that shape, and if it follows a thread's id or a CPU. */
static struct bytes take_after_id(struct bytes *text, enum shape shape, size_t width)
{
    const struct word word = last_word(*text);
    if (word.shape != shape || word.width < width)
        return NO_BYTES;
    const struct bytes rest = bytes_head(*text, text->size - word.width);
    const enum shape before = last_word(rest).shape;
    if (!is_id(before) && before != CPU)
        return NO_BYTES;
    *text = rest;
    return word.text;
}

/* Removes "2026-01-31 12:00:00.123456" from the end. */
static void skip_time_of_day(struct bytes *text)
{
    const struct word time = last_word(*text);
    if (time.shape != OTHER || !is_made_of(time.text, BYTES("0123456789:.")))
        return;
    const struct word date = last_word(bytes_head(*text, text->size - time.width));
    if (date.text.size == strlen("2026-01-31") && is_made_of(date.text, BYTES("0123456789-")))
        text->size -= time.width + date.width;
}

/* A comm may hold spaces and numbers, so the fields are taken from the right. */
static void parse_thread(struct bytes text, struct script_heading *heading)
{
    skip_time_of_day(&text);
    take_after_id(&text, MISC, 0);
    struct word word = last_word(text);
    if (word.shape == CPU) {
        text.size -= word.width;
        word = last_word(text);
    }
    if (is_id(word.shape)) {
        text.size -= word.width;
        take_id(&word.text, &heading->tid);
        if (take_char(&word.text, '/')) {
            heading->pid = heading->tid;
            take_id(&word.text, &heading->tid);
        }
    }
    text = bytes_trim(text);
    heading->comm = text.size ? text : NO_BYTES;
}

static bool parse_address(struct bytes word, uint64_t *address)
{
    *address = 0;
    for (size_t i = 0; i < word.size; i++) {
        const char c = word.data[i];
        if (!is_digit(c) && (c < 'a' || c > 'f'))
            return false;
        *address = *address << 4 | (uint64_t)(is_digit(c) ? c - '0' : c - 'a' + 10);
    }
    return word.size && word.size <= ADDRESS_DIGITS_MAX;
}

/* From the last padded address on. One before it is that of the data, with -F +addr. */
static struct bytes find_frame(struct bytes text)
{
    struct bytes frame = NO_BYTES;
    for (struct bytes rest = text; rest.size;) {
        const struct bytes start = rest;
        uint64_t address = 0;
        if (parse_address(take_word(&rest), &address) && start.size - rest.size >= ADDRESS_WIDTH)
            frame = start;
    }
    return frame;
}

/* The first word with that shape, and what precedes it. Both are removed if there is one. */
static struct bytes take_through(struct bytes *text, enum shape shape, struct bytes *before)
{
    for (struct bytes rest = *text; rest.size;) {
        const struct bytes start = rest;
        const struct word word = take_first_word(&rest);
        if (word.shape == shape) {
            *before = text_before(*text, start);
            *text = rest;
            return bytes_head(word.text, word.text.size - 1);
        }
    }
    return NO_BYTES;
}

/* Early versions of report_sample.py, which have a tab after the time, drop the leading zeros of
 * the microseconds. Perfetto's rounding can be a nanosecond early, and is kept so that both agree.
 */
static bool parse_time(struct bytes text, bool may_lack_zeros, int64_t *ts)
{
    enum { MICROSECOND_DIGITS = 6 };
    struct bytes whole = text, fraction = take_last(&whole, '.');
    struct number seconds;
    int64_t microseconds = 0;
    if (fraction.size < MICROSECOND_DIGITS && may_lack_zeros)
        return take_whole(&fraction, &microseconds) && text_to_scaled(whole, 9, ts) &&
               !__builtin_add_overflow(*ts, microseconds * 1000, ts);
    if (fraction.size != MICROSECOND_DIGITS || !text_to_number(text, &seconds) ||
        seconds.real > 0x1p23)
        return text_to_scaled(text, 9, ts);
    *ts = (int64_t)(seconds.real * 1e3 * 1e3 * 1e3);
    return true;
}

static void parse_after_time(struct bytes text, struct script_heading *heading)
{
    struct bytes rest = text;
    struct word word = take_first_word(&rest);
    if (word.shape == NUMBER && word.width < ADDRESS_WIDTH) {
        text_to_unsigned(word.text, 10, &heading->period);
        text = rest;
        word = take_first_word(&rest);
    }
    if (word.shape == LABEL) {
        heading->event = bytes_head(word.text, word.text.size - 1);
        text = rest;
    }
    heading->details = text;
}

/* The thread's fields then end at the event, or else at the frame. */
static struct bytes parse_without_time(struct bytes line, struct script_heading *heading)
{
    struct bytes thread = line;
    heading->details = line;
    heading->event = take_through(&heading->details, LABEL, &thread);
    if (!heading->event.data) {
        heading->details = find_frame(line);
        thread = text_before(line, heading->details);
    }
    while (thread.size && is_space(thread.data[thread.size - 1]))
        thread.size--;
    const struct bytes period = take_after_id(&thread, NUMBER, PERIOD_WIDTH);
    if (period.data)
        text_to_unsigned(period, 10, &heading->period);
    return thread;
}

struct script_heading script_parse_heading(struct bytes line)
{
    struct script_heading heading = {.pid = NULL_CELL, .tid = NULL_CELL};
    struct bytes rest = line, thread = NO_BYTES;
    const struct bytes time = take_through(&rest, TIME, &thread);
    if (!time.data)
        thread = parse_without_time(line, &heading);
    else if (parse_time(time, bytes_start_with(rest, BYTES("\t")), &heading.ts))
        parse_after_time(rest, &heading);
    else
        return heading;
    parse_thread(thread, &heading);
    heading.thread = bytes_trim(thread);
    heading.kind = time.data                  ? HEADING_TIMED
                   : heading.tid != NULL_CELL ? HEADING_WITH_ID
                                              : HEADING_BARE;
    heading.frame = find_frame(heading.details);
    /* Text that was pasted somewhere may have lost its padding. */
    struct script_frame frame;
    if (!heading.frame.data && script_parse_frame(heading.details, &frame) && frame.binary.data)
        heading.frame = heading.details;
    return heading;
}

/* Both a symbol and a path may have parentheses of their own. */
static struct bytes take_binary(struct bytes *text)
{
    if (!bytes_end_with(*text, BYTES(")")))
        return NO_BYTES;
    size_t at = text->size, depth = 0;
    do {
        at--;
        depth += (size_t)((text->data[at] == ')') - (text->data[at] == '('));
    } while (at && depth);
    if (depth || (at && !is_space(text->data[at - 1])))
        return NO_BYTES;
    const struct bytes binary = {text->data + at + 1, text->size - at - 2};
    *text = bytes_trim(bytes_head(*text, at));
    return binary;
}

bool script_parse_frame(struct bytes line, struct script_frame *frame)
{
    if (!parse_address(take_word(&line), &frame->address))
        return false;
    line = bytes_trim(line);
    frame->binary = take_binary(&line);
    struct bytes name = line, offset = take_last(&name, '+');
    uint64_t unused = 0;
    if (take_prefix(&offset, BYTES("0x")) && parse_address(offset, &unused))
        line = name;
    frame->symbol = line.size ? line : NO_BYTES;
    return true;
}

bool script_parse_source(struct bytes line, struct bytes *file, int64_t *number)
{
    *file = bytes_trim(line);
    take_suffix(file, BYTES(" (inlined)"));
    struct bytes digits = take_last(file, ':');
    return take_whole(&digits, number) && !digits.size && *number > 0;
}
