#include "parser/text/systrace/details.h"

#include "base/linux.h"
#include "model/packed.h"
#include "parser/text/text.h"

enum { TASK_DETAILS = 3 }; /* Pid, priority and name. */

size_t details_count(const struct systrace_kind *kind)
{
    size_t count = 0;
    while (count < DETAILS_MAX && kind->details[count].key)
        count++;
    return count;
}

/* Extends a value that may hold spaces to what follows it, and takes that much more off `rest`. */
static struct bytes extend_value(struct bytes value, struct bytes *rest, const char *until)
{
    const struct bytes all = {value.data, value.size + 1 + rest->size};
    ptrdiff_t end = rest->size ? bytes_find(all, bytes_of(until)) : -1;
    if (end < 0)
        return value;
    *rest = bytes_after(all, (size_t)end + 1);
    return bytes_head(all, (size_t)end);
}

/* The first value of each key. */
static void find_values(const struct systrace_kind *kind, size_t count, struct bytes text,
                        struct bytes values[DETAILS_MAX])
{
    while (count && text.size) {
        struct bytes word = bytes_split(&text, ' '), value = word, key = bytes_split(&value, '=');
        if (!value.data) {
            key = BYTES("name");
            value = word;
        }
        for (size_t i = 0; i < count && word.size && key.size; i++) {
            const struct detail *detail = &kind->details[i];
            if (!values[i].data && detail->key[0] == key.data[0] &&
                bytes_equal(key, bytes_of(detail->key)))
                values[i] = detail->until ? extend_value(value, &text, detail->until) : value;
        }
    }
}

/* "name:pid [priority]", where the name may hold anything. Returns what follows, or is absent. */
static struct bytes split_task(struct bytes text, struct bytes values[TASK_DETAILS])
{
    struct bytes rest = take_last(&text, '[');
    values[1] = bytes_split(&rest, ']');
    take_suffix(&text, BYTES(" "));
    values[0] = take_last(&text, ':');
    values[2] = text;
    return values[0].data ? rest : NO_BYTES;
}

/* The plugin long had the letters of Linux 2.6, by which a later kernel's idle state is "W". */
static struct bytes corrected_state(struct bytes state)
{
    return bytes_equal(state, BYTES("W")) ? BYTES("I") : state;
}

/* "prev:1 [120] S ==> next:2 [120]" */
bool details_split_switch(struct bytes text, struct bytes values[DETAILS_MAX])
{
    const struct bytes arrow = BYTES(" ==> ");
    ptrdiff_t at = bytes_end_with(text, BYTES("]")) ? bytes_find(text, arrow) : -1;
    if (at < 0)
        return false;
    values[2 * TASK_DETAILS] =
        corrected_state(bytes_trim(split_task(bytes_head(text, (size_t)at), values)));
    split_task(bytes_after(text, (size_t)at + arrow.size), values + TASK_DETAILS);
    return true;
}

/* "name:1 [120] success=1 CPU:000", where only older kernels have the success. */
bool details_split_wakeup(struct bytes text, struct bytes values[DETAILS_MAX])
{
    if (bytes_start_with(text, BYTES("comm=")) || !text_contains(text, BYTES(" [")))
        return false;
    struct bytes rest = skip_spaces(split_task(text, values));
    if (take_prefix(&rest, BYTES("success=")))
        values[TASK_DETAILS] = take_word(&rest);
    return true;
}

/* Raw output has the kernel's own bits, and does not say which kernel. None ever reports these ones
 * alone with another meaning. */
static int64_t state_of_raw_bits(int64_t bits)
{
    enum { IDLE_SINCE_4_14 = 0x80, PREEMPTED_SINCE_4_14 = 0x100 };
    enum { PREEMPTED_UNTIL_4_1 = 0x400, PREEMPTED_UNTIL_4_13 = 0x1000 };
    if (bits == PREEMPTED_SINCE_4_14 || bits == PREEMPTED_UNTIL_4_1 || bits == PREEMPTED_UNTIL_4_13)
        return linux_state_bits(BYTES("R+"));
    return bits == IDLE_SINCE_4_14 ? linux_state_bits(BYTES("I")) : bits;
}

static bool read_value(struct event_store *store, const struct detail *detail, struct bytes text,
                       struct bytes all, int64_t *value)
{
    struct number number;
    ptrdiff_t at = 0;
    switch (detail->type) {
    case AS_TEXT:
        *value = pack_text(store, text.data ? text : BYTES(""));
        return true;
    case AS_TEXT_AFTER:
        at = bytes_find(all, bytes_of(detail->key));
        if (at >= 0)
            *value = pack_text(store, bytes_after(all, (size_t)at + strlen(detail->key)));
        return at >= 0;
    case AS_TASK_STATE:
        *value = text.size && is_digit(text.data[0]) && bytes_to_int(text, 0, value)
                     ? state_of_raw_bits(*value)
                     : linux_state_bits(text);
        return true;
    case AS_PREFIXED_NUMBER:
        return bytes_to_int(text, 0, value);
    default:
        if (text_to_number(text, &number) && number.is_whole)
            *value = number.whole;
        else if (!bytes_start_with(text, BYTES("0x")) || !bytes_to_int(text, 16, value))
            *value = NULL_CELL;
        return *value != NULL_CELL || detail->type == AS_OPTIONAL_NUMBER;
    }
}

bool details_read(struct event_store *store, const struct systrace_kind *kind, struct bytes text,
                  int64_t values[DETAILS_MAX])
{
    struct bytes texts[DETAILS_MAX] = {0};
    size_t count = details_count(kind);
    if (!kind->split_short_form || !kind->split_short_form(text, texts))
        find_values(kind, count, text, texts);
    for (size_t i = 0; i < count; i++)
        if (!read_value(store, &kind->details[i], texts[i], text, &values[i]))
            return false;
    return true;
}
