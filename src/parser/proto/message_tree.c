#include "parser/proto/message_tree.h"

#include "base/map.h"
#include "wire/rewrite.h"

/* Sets `place` to that of the first item whose member is not below `wanted`. */
#define FIND_PLACE(place, vec, member, wanted)        \
    for (size_t end = (vec)->count; (place) < end;) { \
        const size_t middle = ((place) + end) / 2;    \
        if ((vec)->items[middle]->member < (wanted))  \
            (place) = middle + 1;                     \
        else                                          \
            end = middle;                             \
    }

#define INSERT_AT(place, vec, item, work)                                   \
    do {                                                                    \
        const size_t moved = ((vec)->count - (place)) * sizeof(void *);     \
        VEC_PUSH(vec, NULL);                                                \
        memmove((vec)->items + (place) + 1, (vec)->items + (place), moved); \
        (vec)->items[place] = (item);                                       \
        *(work) += sizeof *(item) + moved / sizeof(void *);                 \
    } while (0)

struct tree_field *tree_field(struct tree_node *node, uint32_t number, bool adds, uint64_t *work)
{
    size_t place = 0;
    FIND_PLACE(place, &node->fields, number, number);
    if (place < node->fields.count && node->fields.items[place]->number == number)
        return adds || node->fields.items[place]->values.count ? node->fields.items[place] : NULL;
    if (!adds)
        return NULL;
    struct tree_field *field = pool_alloc(sizeof *field);
    field->number = number;
    INSERT_AT(place, &node->fields, field, work);
    return field;
}

struct tree_node *tree_value(struct tree_field *field, uint64_t key, uint64_t *work)
{
    size_t place = 0;
    FIND_PLACE(place, &field->values, key, key);
    if (place < field->values.count && field->values.items[place]->key == key)
        return field->values.items[place];
    struct tree_node *node = pool_alloc(sizeof *node);
    *node = (struct tree_node){.holder = field, .key = key};
    INSERT_AT(place, &field->values, node, work);
    return node;
}

bool tree_set(struct tree_node *node, struct field value)
{
    const bool is_number = value.type != WIRE_BYTES;
    if (node->state != NODE_UNSET && is_number != (node->state == NODE_NUMBER))
        return false;
    node->state = is_number ? NODE_NUMBER : NODE_BYTES;
    node->value = value;
    node->fields.count = 0;
    return true;
}

static void append(struct tree_field *field, struct field value, uint64_t *work)
{
    tree_set(tree_value(field, field->values.count, work), value);
}

bool tree_open(struct tree_node *node, uint64_t *work)
{
    if (node->state == NODE_NUMBER)
        return false;
    if (node->state == NODE_BYTES)
        PROTO_FOR_EACH (value, node->value.bytes)
            append(tree_field(node, value.number, true, work), value, work);
    node->state = NODE_OPEN;
    return true;
}

static bool read_key(struct tree_node *node, uint32_t number, uint64_t *work)
{
    struct field key = {0};
    if (node->state == NODE_BYTES) {
        key = proto_find(node->value.bytes, number);
        *work += node->value.bytes.size;
    } else if (node->state == NODE_OPEN) {
        const struct tree_field *field = tree_field(node, number, false, work);
        if (field && field->values.items[0]->state == NODE_NUMBER)
            key = field->values.items[0]->value;
    }
    node->key = (uint32_t)key.value;
    return key.number && key.type != WIRE_BYTES;
}

static int by_key(const void *a, const void *b)
{
    return COMPARE((*(const struct tree_node *const *)a)->key,
                   (*(const struct tree_node *const *)b)->key);
}

bool tree_make_map(struct tree_field *field, uint32_t key_number, uint64_t *work)
{
    if (field->is_map)
        return true;
    bool all_have_keys = true;
    VEC_FOR_EACH (value, &field->values)
        all_have_keys &= read_key(*value, key_number, work);
    vec_sort(field->values.items, field->values.count, sizeof(void *), by_key);
    field->is_map = true;
    return all_have_keys;
}

void tree_remove(struct tree_node *node, uint64_t *work)
{
    struct tree_field *field = node->holder;
    node->state = NODE_UNSET;
    node->fields.count = 0;
    if (!field)
        return;
    size_t kept = 0;
    VEC_FOR_EACH (value, &field->values)
        if (*value != node)
            field->values.items[kept++] = *value;
    *work += field->values.count;
    field->values.count = kept;
}

bool tree_merge(struct tree_node *node, struct bytes message, struct merge_rules rules,
                uint64_t *work)
{
    if (!message.size)
        return node->state != NODE_NUMBER;
    struct map replaced = {0};
    bool is_done = tree_open(node, work);
    struct cursor values = cursor_over(message);
    for (struct field value; is_done && cursor_next(&values, &value);) {
        struct tree_field *field = tree_field(node, value.number, true, work);
        const size_t count = field->values.count;
        if (rules.empty_removes && count && value.type == WIRE_BYTES && !value.bytes.size) {
            field->values.count = 0;
            field->is_map = false;
        } else if (field->is_map) {
            is_done = false;
        } else if (!rules.spares_open || count != 1 || field->values.items[0]->state != NODE_OPEN) {
            if (!(*map_slot(&replaced, value.number))++)
                field->values.count = 0;
            append(field, value, work);
        }
    }
    map_free(&replaced);
    *work += message.size;
    return is_done;
}

/* NOLINTNEXTLINE(misc-no-recursion): a tree is as deep as the paths that opened it. */
void tree_write(const struct tree_node *node, struct buffer *out, uint64_t *work)
{
    if (node->state == NODE_BYTES)
        buffer_append(out, node->value.bytes);
    struct buffer inner = {0};
    VEC_FOR_EACH (field, &node->fields)
        VEC_FOR_EACH (each, &(*field)->values) {
            struct field value = (*each)->value;
            if ((*each)->state == NODE_OPEN) {
                inner.count = 0;
                tree_write(*each, &inner, work);
                value = (struct field){.type = WIRE_BYTES, .bytes = buffer_bytes(&inner)};
            }
            value.number = (*field)->number;
            if ((*each)->state != NODE_UNSET)
                proto_append_field(out, &value);
        }
    *work += node->fields.count;
    VEC_FREE(&inner);
}
