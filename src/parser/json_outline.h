/* Finds where JSON values end, by quotes and brackets alone. That is many times faster than parsing
 * them, which is left to yajl. */
#pragma once

#include "base/vec.h"

enum outline_stop {
    AFTER_CONTAINER,    /* An object or array has ended. */
    AT_CLOSING_BRACKET, /* One that was not opened in the text. */
    AT_END_OF_TEXT,
};

/* Removes whole values from the front of *text, up to the first object or array that ends at least
 * `least` bytes in. */
enum outline_stop json_skip_containers(struct bytes *text, size_t least);

/* Removes the value at the front and returns it. If the text ends first, it returns an absent run
 * and removes nothing. */
struct bytes json_take_value(struct bytes *text);

/* Inside an array: the same for the next value. Absent at its end. */
struct bytes json_take_item(struct bytes *text);

/* The inside of a string, still escaped. Any other value as it is. */
struct bytes json_unquoted(struct bytes value);

enum member_status { MEMBER_FOUND, OBJECT_CLOSED, OBJECT_CUT, OBJECT_BROKEN };

/* Inside an object: removes the next key, which stays in its quotes, and all up to its value. */
enum member_status json_take_key(struct bytes *text, struct bytes *key);

/* For readers that keep what they can of a file that is cut off. To these two, an object or array
 * that never ends is a value that takes all the rest. The first is like json_take_item(). */
struct bytes json_take_item_or_rest(struct bytes *text);

/* Removes an object, and sets a value for each of the keys, which end with NULL. One that is null
 * or missing stays as it is. The status says why it stopped. */
enum member_status json_take_members(struct bytes *object, const char *const *keys,
                                     struct bytes *values);

/* The text of a string, which may be in the buffer. Absent for any other value. */
struct bytes json_string(struct bytes value, struct buffer *space);

/* Without the white space and commas in front. */
struct bytes json_skip_separators(struct bytes text);

/* Whether an odd number of backslashes precedes that offset. */
bool json_is_escaped(struct bytes text, size_t at);

/* Appends the text that the inside of a string stands for. */
void json_unescape(struct bytes inside, struct buffer *text);

/* The same for a string that holds a file, where one illegal escape says nothing of the others. */
void json_unescape_lines(struct bytes inside, struct buffer *text);

/* Appends a value with the slips of hand-made writers put right: control characters in strings, a
 * comma before a closing bracket, NaN and Infinity. A string with an illegal escape was not escaped
 * at all, as happens to Windows paths, so its backslashes stand for themselves. */
void json_mend(struct bytes value, struct buffer *mended);
