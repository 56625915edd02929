#include "lab/names.h"

#include <ctype.h>

enum {
    HEX_ID_MIN = 4,   /* With a digit in it. */
    HEX_WORD_MAX = 7, /* "defaced" */
    INSTALL_ID = 22,  /* Android installs an app in a folder named by 16 random bytes in base64. */
};

#define DIGITS "0123456789"
#define HEX_DIGITS DIGITS "abcdefABCDEF"
#define BASE64_DIGITS HEX_DIGITS "ghijklmnopqrstuvwxyzGHIJKLMNOPQRSTUVWXYZ-_"

static bool is_in_word(char character)
{
    return isalnum((unsigned char)character);
}

/* The size of the id that a word starts with, or 0. */
static size_t id_size(const char *word, char before, const char *end)
{
    if ((before == '~' || before == '-') && strspn(word, BASE64_DIGITS) == INSTALL_ID &&
        strncmp(word + INSTALL_ID, "==", 2) == 0)
        return INSTALL_ID;
    bool has_prefix = word[0] == '0' && word[1] == 'x';
    size_t size = has_prefix ? 2 + strspn(word + 2, HEX_DIGITS) : strspn(word, HEX_DIGITS);
    bool has_digit = strcspn(word, DIGITS) < size,
         was_cut = word[size] == '#' && word + size + 1 == end;
    bool is_id = has_prefix || before == '@' || size > HEX_WORD_MAX ||
                 (has_digit && (size >= HEX_ID_MIN || was_cut)) || (was_cut && size >= HEX_ID_MIN);
    return size && is_id && !is_in_word(word[size]) ? size + was_cut : 0;
}

/* Where the machine's part of the name begins, or its end. */
static const char *machine_part(const char *name)
{
    const char *end = name + strlen(name), *number = end;
    while (number > name && isdigit((unsigned char)number[-1]))
        number--;
    const struct bytes words = {name, (size_t)(number - name)};
    return number < end && bytes_end_with(words, BYTES(ON_MACHINE)) ? number - strlen(ON_MACHINE)
                                                                    : end;
}

struct bytes name_fold(struct buffer *folded, const char *name)
{
    VEC_RESERVE(folded, strlen(name) + 1);
    folded->count = 0;
    const char *end = machine_part(name);
    for (const char *at = name; at < end;) {
        char before = at > name ? at[-1] : ' ';
        size_t size = is_in_word(before) ? 0 : id_size(at, before, end);
        if (!size && isdigit((unsigned char)*at) &&
            !(isupper((unsigned char)before) && at[1] && !isdigit((unsigned char)at[1])))
            size = strspn(at, DIGITS);
        folded->items[folded->count++] = size ? '#' : *at;
        at += MAX(size, 1);
    }
    buffer_append(folded, bytes_of(end));
    return buffer_bytes(folded);
}

void name_unify(const char **kept, const char *name)
{
    struct buffer folded = {0};
    if (*kept && strcmp(*kept, name) != 0)
        name = name_fold(&folded, name).data;
    if (!*kept || strcmp(*kept, name) != 0)
        *kept = pool_copy(bytes_of(name)).data;
    VEC_FREE(&folded);
}
