/* logcat's forms, where IDS is a pid, perhaps with "uid:" before it and ":tid" after it:
 *
 *   threadtime   TIME [uid] pid tid W tag: text      brief     W/tag(IDS): text
 *   time         TIME W/tag(IDS): text               tag       W/tag: text
 *   long         [ TIME IDS W/tag ]                  process   W(IDS) text  (tag)
 *                                                    thread    W(IDS) text
 * Android Studio's, up to 2021 and since:
 *
 *   TIME pid-tid/package W/tag: text
 *   TIME pid-tid tag    package    W  text
 */
#include "parser/logcat/line.h"

#include "generated/wire/android.h"
#include "parser/text.h"

#define COLOR_END BYTES("\033[0m")

enum { IDS_MAX = 3, COLUMNS_BYTES_MAX = 512, OLD_STUDIO_INDENT = 4 };

uint8_t log_priority_of(char letter)
{
    static const char letters[] = "VDIWEF";
    const char *found = letter ? strchr(letters, letter == 'A' ? 'F' : letter) : NULL;
    return found ? (uint8_t)(AndroidLogPriority_PRIO_VERBOSE + (found - letters)) : 0;
}

/* Removes the letter and the character that must follow it. */
static bool take_priority(struct bytes *text, char next, struct log_line *line)
{
    if (text->size < 2 || text->data[1] != next)
        return false;
    line->priority = log_priority_of(text->data[0]);
    /* Any other priority is printed as "?", and the one that silences a tag as "S". */
    if (!line->priority && text->data[0] != '?' && text->data[0] != 'S')
        return false;
    *text = bytes_after(*text, 2);
    return true;
}

/* Early versions print a tid in hex. NO_LOG_ID if it is no number. */
static int32_t id_of(struct bytes word)
{
    word = skip_spaces(word);
    const int base = take_prefix(&word, BYTES("0x")) ? 16 : 10;
    int64_t id = 0;
    return bytes_to_int(word, base, &id) && id >= 0 && id <= INT32_MAX ? (int32_t)id : NO_LOG_ID;
}

/* What precedes the pid is a uid, which may be a name. */
static bool read_ids(struct bytes ids, bool has_tid, struct log_line *line)
{
    if (has_tid && (line->tid = id_of(take_last(&ids, ':'))) == NO_LOG_ID)
        return false;
    const struct bytes after_uid = take_last(&ids, ':');
    line->pid = id_of(after_uid.data ? after_uid : ids);
    return line->pid != NO_LOG_ID;
}

static struct bytes without_padding(struct bytes text)
{
    while (take_suffix(&text, BYTES(" ")))
        continue;
    return text;
}

/* Takes what follows the first `separator` and a space. Editors remove the space if that is all. */
static bool split_message(struct bytes *text, struct bytes separator, struct log_line *line)
{
    const ptrdiff_t at = bytes_find(*text, separator);
    if (at < 0) {
        line->message = bytes_after(*text, text->size);
        return take_suffix(text, bytes_head(separator, separator.size - 1));
    }
    line->message = bytes_after(*text, (size_t)at + separator.size);
    text->size = (size_t)at;
    return true;
}

static bool read_tag_and_message(struct bytes text, struct log_line *line)
{
    const bool is_split = split_message(&text, BYTES(": "), line);
    line->tag = without_padding(text);
    return is_split;
}

static bool read_threadtime(struct bytes text, struct log_line *line)
{
    for (size_t count = 1; count <= IDS_MAX; count++) {
        line->pid = line->tid;
        line->tid = id_of(take_word(&text));
        text = skip_spaces(text);
        if (line->pid != NO_LOG_ID && line->tid != NO_LOG_ID && take_priority(&text, ' ', line))
            return read_tag_and_message(text, line);
    }
    return false;
}

static bool read_brief(struct bytes text, struct log_line *line)
{
    if (!take_priority(&text, '/', line) || !split_message(&text, BYTES("): "), line))
        return false;
    const struct bytes ids = take_last(&text, '(');
    line->tag = without_padding(text);
    /* Otherwise the parentheses are part of the message of the form with no pid. */
    return ids.data && !text_contains(text, BYTES(": ")) && read_ids(ids, false, line);
}

static bool read_tagged(struct bytes text, struct log_line *line)
{
    return take_priority(&text, '/', line) && read_tag_and_message(text, line);
}

static bool read_process_or_thread(struct bytes text, struct log_line *line)
{
    if (!take_priority(&text, '(', line) || !split_message(&text, BYTES(") "), line))
        return false;
    struct bytes ids = text, message = line->message;
    size_t count = 0;
    for (; ids.data; count++)
        bytes_split(&ids, ':');
    const struct bytes tag =
        take_suffix(&message, BYTES(")")) ? take_last(&message, '(') : NO_BYTES;
    const bool has_tag = count < IDS_MAX && tag.data && take_suffix(&message, BYTES("  "));
    if (has_tag) {
        line->tag = tag;
        line->message = log_line_uncolored(message);
    }
    return count <= IDS_MAX && read_ids(text, count > 1 && !has_tag, line);
}

static bool read_long(struct bytes text, struct log_line *line)
{
    if (!take_prefix(&text, BYTES("[ ")) || !take_suffix(&text, BYTES(" ]")) ||
        !stamp_take(&text, &line->stamp))
        return false;
    const ptrdiff_t slash = bytes_find(text, BYTES("/"));
    if (slash < 2)
        return false;
    const struct bytes ids = bytes_head(text, (size_t)slash - 2);
    text = bytes_after(text, (size_t)slash - 1);
    if (!read_ids(ids, true, line) || !take_priority(&text, '/', line))
        return false;
    line->tag = without_padding(text);
    line->sequel = SEQUEL_BELOW;
    return true;
}

static bool take_studio_ids(struct bytes *text, struct log_line *line)
{
    line->pid = id_of(take_digits(text));
    line->tid = take_char(text, '-') ? id_of(take_digits(text)) : NO_LOG_ID;
    line->sequel = SEQUEL_INDENTED;
    return line->pid != NO_LOG_ID && line->tid != NO_LOG_ID;
}

static bool read_old_studio(struct bytes text, struct log_line *line)
{
    if (!take_studio_ids(&text, line) || !take_char(&text, '/'))
        return false;
    take_word(&text);
    line->indent = OLD_STUDIO_INDENT;
    return read_tagged(skip_spaces(text), line);
}

/* A tag may hold spaces and a package cannot. A view may hide the package, and a repeated tag. */
static void read_studio_columns(struct bytes columns, struct log_line *line)
{
    enum { TID_PADDING_MAX = 6 };
    line->tag = bytes_trim(columns);
    line->repeats_tag = columns.size - skip_spaces(columns).size > TID_PADDING_MAX;
    take_last(&line->tag, ' ');
    line->tag = without_padding(line->tag);
}

static bool read_studio(struct bytes text, struct log_line *line)
{
    if (!take_studio_ids(&text, line))
        return false;
    for (size_t at = 0; at + 2 < MIN(text.size, COLUMNS_BYTES_MAX); at++) {
        struct bytes rest = bytes_after(text, at + 3);
        if (text.data[at] != ' ' || text.data[at + 1] != ' ' ||
            !log_priority_of(text.data[at + 2]) || (rest.size && !take_prefix(&rest, BYTES("  "))))
            continue;
        line->priority = log_priority_of(text.data[at + 2]);
        line->message = rest;
        read_studio_columns(bytes_head(text, at), line);
        return true;
    }
    return false;
}

struct bytes log_line_uncolored(struct bytes text)
{
    struct bytes rest = text;
    if (take_prefix(&rest, BYTES("\033["))) {
        while (take_digits(&rest).size && take_char(&rest, ';'))
            continue;
        text = take_char(&rest, 'm') ? rest : text;
    }
    take_suffix(&text, COLOR_END);
    return text;
}

bool log_line_parse(struct bytes text, struct log_line *line)
{
    static const struct {
        bool (*read)(struct bytes text, struct log_line *line);
        bool may_follow_time, may_stand_alone;
    } forms[] = {
        {read_threadtime, true, false}, {read_brief, true, true},
        {read_tagged, true, true},      {read_old_studio, true, false},
        {read_studio, true, false},     {read_process_or_thread, false, true},
        {read_long, false, true},
    };
    /* A message may have colors of its own. */
    const struct bytes whole =
        bytes_start_with(text, BYTES("\033")) ? log_line_uncolored(text) : text;
    struct stamp stamp;
    text = whole;
    const bool has_time = stamp_take(&text, &stamp);
    if (has_time) {
        take_char(&text, ':'); /* As DDMS and Firebase Test Lab print it. */
        text = skip_spaces(text);
    }
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        *line = (struct log_line){stamp, NO_LOG_ID, NO_LOG_ID};
        if ((has_time ? forms[i].may_follow_time : forms[i].may_stand_alone) &&
            forms[i].read(text, line)) {
            if (line->sequel == SEQUEL_INDENTED && !line->indent)
                line->indent = whole.size - line->message.size;
            return true;
        }
    }
    return false;
}

bool log_line_is_remark(struct bytes text)
{
    static const char *const starts[] = {"---", "* daemon ", "- waiting for device", "adb server "};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (bytes_start_with(text, bytes_of(starts[i])))
            return true;
    return !skip_spaces(text).size || text_contains(text, BYTES("---------- PROCESS ")) ||
           (text.data[0] == '[' && bytes_end_with(text, BYTES("s elapsed]")));
}
