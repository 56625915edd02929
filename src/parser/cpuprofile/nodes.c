#include "parser/cpuprofile/nodes.h"

#include "parser/json_file.h"
#include "parser/text.h"

/* Nodes may be nested as deeply as the stacks were, so this walks the text once, with a list of
 * those that are open. */
struct open_node {
    int64_t id, parent, line;
    string_id function, file;
    double sum;
    size_t first_child; /* In the walk's `children`. */
};

struct walk {
    struct import *import;
    struct v8_profile *profile;
    VEC(struct open_node) open;
    VEC(int64_t) children;
    int64_t unnumbered;
    struct node_sums sums;
    struct buffer text;
};

static int64_t whole_or_null(struct bytes value)
{
    struct number number;
    return text_to_number(value, &number) && number.is_whole ? number.whole : NULL_CELL;
}

enum { FUNCTION, URL, LINE, PLACE_MEMBERS };

static const char *const place_keys[] = {"functionName", "url", "lineNumber", NULL};

static void set_place(struct walk *walk, size_t member, struct bytes value, int64_t first_line)
{
    struct open_node *node = VEC_LAST(&walk->open);
    const struct bytes text = json_string(value, &walk->text);
    const int64_t line = member == LINE ? whole_or_null(value) : NULL_CELL;
    if (member == FUNCTION)
        node->function = intern(walk->import->db, text);
    else if (member == URL && text.size)
        node->file = intern(walk->import->db, text);
    else if (line >= first_line && line < INT64_MAX)
        node->line = line - first_line + 1;
}

static void set_member(struct walk *walk, struct bytes key, struct bytes value)
{
    struct open_node *node = VEC_LAST(&walk->open);
    struct number number;
    if (bytes_equal(key, BYTES("id"))) {
        node->id = whole_or_null(value);
    } else if (bytes_equal(key, BYTES("parent"))) {
        node->parent = whole_or_null(value);
    } else if (bytes_equal(key, BYTES("hitCount")) || bytes_equal(key, BYTES("selfSize"))) {
        node->sum = text_to_number(value, &number) ? number.real : 0;
    } else if (bytes_equal(key, BYTES("callFrame"))) {
        struct bytes place[PLACE_MEMBERS] = {0};
        json_object_members(walk->import, value, place_keys, place);
        for (size_t i = 0; i < PLACE_MEMBERS; i++)
            set_place(walk, i, place[i], 0);
    } else {
        /* Before there was a callFrame, lines were counted from 1. */
        for (size_t i = 0; i < PLACE_MEMBERS; i++)
            if (bytes_equal(key, bytes_of(place_keys[i])))
                set_place(walk, i, value, 1);
    }
}

static void close_node(struct walk *walk)
{
    const struct database *db = walk->import->db;
    const struct open_node *node = &walk->open.items[--walk->open.count];
    const int64_t id = node->id == NULL_CELL ? --walk->unnumbered : node->id;
    const size_t child_count = walk->children.count - node->first_child;
    const struct v8_node added = {
        id,
        node->parent,
        {node->function ? text_of(db, node->function) : BYTES(""), text_of(db, node->file),
         node->file ? node->line : NULL_CELL},
        child_count ? walk->children.items + node->first_child : NULL,
        child_count,
    };
    v8_profile_add_node(walk->import, walk->profile, &added);
    if (node->sum > 0)
        VEC_PUSH(&walk->sums, (struct node_sum){id, node->sum});
    walk->children.count = node->first_child;
    if (walk->open.count)
        VEC_PUSH(&walk->children, id);
}

enum place { IN_LIST, IN_NODE, AT_END, AT_DAMAGE };

static enum place step_in_list(struct walk *walk, struct bytes *text)
{
    *text = json_skip_separators(*text);
    if (take_char(text, ']'))
        return walk->open.count ? IN_NODE : AT_END;
    if (take_char(text, '{')) {
        VEC_PUSH(&walk->open, (struct open_node){NULL_CELL, NULL_CELL, NULL_CELL,
                                                 .first_child = walk->children.count});
        return IN_NODE;
    }
    const struct bytes item = json_take_value(text);
    if (!item.size)
        return AT_END;
    if (!walk->open.count || whole_or_null(item) == NULL_CELL)
        return AT_DAMAGE;
    VEC_PUSH(&walk->children, whole_or_null(item));
    return IN_LIST;
}

static enum place step_in_node(struct walk *walk, struct bytes *text)
{
    struct bytes key;
    const enum member_status status = json_take_key(text, &key);
    if (status == OBJECT_CLOSED) {
        close_node(walk);
        return IN_LIST;
    }
    if (status != MEMBER_FOUND)
        return status == OBJECT_CUT ? AT_END : AT_DAMAGE;
    if (bytes_equal(json_unquoted(key), BYTES("children")) && take_char(text, '['))
        return IN_LIST;
    const struct bytes value = json_take_value(text);
    set_member(walk, json_unquoted(key), value);
    return value.size ? IN_NODE : AT_END;
}

struct node_sums cpuprofile_read_nodes(struct import *import, struct v8_profile *profile,
                                       struct bytes tree)
{
    struct walk walk = {import, profile};
    take_char(&tree, '[');
    enum place place = IN_LIST;
    while (place == IN_LIST || place == IN_NODE)
        place = place == IN_LIST ? step_in_list(&walk, &tree) : step_in_node(&walk, &tree);
    if (place == AT_DAMAGE)
        import_count_corrupt(import, import->stats, tree);
    /* The innermost may be too incomplete to have a name. */
    if (walk.open.count && !VEC_LAST(&walk.open)->function)
        walk.children.count = walk.open.items[--walk.open.count].first_child;
    while (walk.open.count)
        close_node(&walk);
    return walk.sums;
}
