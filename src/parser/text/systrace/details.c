#include "parser/text/systrace/details.h"

#include "base/linux.h"
#include "parser/text.h"
#include "wire/rewrite.h"

enum { TASK_DETAILS = 3 }; /* Pid, priority and name. */

static size_t details_count(const struct systrace_kind *kind)
{
    size_t count = 0;
    while (count < DETAILS_MAX && kind->details[count].field)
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

static bool is_key(const char *wanted, struct bytes key)
{
    return wanted && wanted[0] == key.data[0] && bytes_equal(key, bytes_of(wanted));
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
            if (!values[i].data && (is_key(detail->key, key) || is_key(detail->old_key, key)))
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

static bool read_number(enum detail_type type, struct bytes text, int64_t *value)
{
    struct number number;
    if (type == AS_TASK_STATE) {
        *value = text.size && is_digit(text.data[0]) && bytes_to_int(text, 0, value)
                     ? state_of_raw_bits(*value)
                     : linux_state_bits(text);
        return true;
    }
    if (type == AS_PREFIXED_NUMBER)
        return bytes_to_int(text, 0, value);
    if (text_to_number(text, &number) && number.is_whole) {
        *value = number.whole;
        return true;
    }
    return bytes_start_with(text, BYTES("0x")) && bytes_to_int(text, 16, value);
}

bool details_encode(const struct systrace_kind *kind, struct bytes text, struct buffer *message,
                    struct bytes *symbol)
{
    struct bytes values[DETAILS_MAX] = {0};
    const size_t count = details_count(kind);
    if (!kind->split_short_form || !kind->split_short_form(text, values))
        find_values(kind, count, text, values);
    for (size_t i = 0; i < count; i++) {
        const struct detail *detail = &kind->details[i];
        const struct bytes value = values[i].data ? values[i] : BYTES("");
        int64_t number = 0;
        if (detail->type == AS_TEXT) {
            proto_append_field(message, &(struct field){detail->field, WIRE_BYTES, .bytes = value});
        } else if (detail->type == AS_SYMBOL) {
            *symbol = value;
        } else if (detail->type == AS_SYMBOL_AFTER) {
            const ptrdiff_t at = bytes_find(text, bytes_of(detail->key));
            if (at < 0)
                return false;
            *symbol = bytes_after(text, (size_t)at + strlen(detail->key));
        } else if (read_number(detail->type, value, &number)) {
            proto_append_field(message,
                               &(struct field){detail->field, WIRE_VARINT, (uint64_t)number});
        } else if (detail->type != AS_OPTIONAL_NUMBER) {
            return false;
        }
    }
    return true;
}
