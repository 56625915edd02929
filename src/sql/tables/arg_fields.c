#include "sql/tables/arg_fields.h"

const char *const arg_type_names[ARG_TYPE_COUNT] = {
    [ARG_INT] = "int",       [ARG_UINT] = "uint", [ARG_POINTER] = "pointer", [ARG_BOOL] = "bool",
    [ARG_STRING] = "string", [ARG_JSON] = "json", [ARG_REAL] = "real",       [ARG_NULL] = "null"};

/* printf() would take longer than all else that is done to an argument. */
struct bytes arg_display_whole(enum arg_type type, int64_t whole, struct digits *digits)
{
    if (type == ARG_BOOL)
        return whole ? BYTES("true") : BYTES("false");
    char *end = digits->text + sizeof digits->text, *at = end;
    bool is_negative = type == ARG_INT && whole < 0, is_hex = type == ARG_POINTER;
    uint64_t rest = is_negative ? -(uint64_t)whole : (uint64_t)whole;
    do
        *--at = "0123456789abcdef"[is_hex ? rest % 16 : rest % 10];
    while ((rest = is_hex ? rest / 16 : rest / 10));
    struct bytes prefix = is_hex ? BYTES("0x") : is_negative ? BYTES("-") : BYTES("");
    at = memcpy(at - prefix.size, prefix.data, prefix.size);
    return (struct bytes){at, (size_t)(end - at)};
}

struct taker {
    btree_taker *take;
    void *context;
};

static bool take_usual(void *context, int64_t (*numbers)[BLOCK_ROWS], size_t count)
{
    const struct taker *taker = context;
    for (size_t i = 0; i < count; i++)
        if (numbers[ARG_SET][i] == NULL_NUMBER || numbers[ARG_POSITION][i] == NULL_NUMBER ||
            numbers[ARG_TYPED_KEY][i] == NULL_NUMBER)
            return false;
    return taker->take(taker->context, numbers, count);
}

bool arg_fields_scan(struct store *store, btree_taker *take, void *context)
{
    struct field_request request = {store_find(store, BYTES("_arg"))->root,
                                    COLUMN_BIT(ARG_FIELDS) - 1, COLUMN_BIT(ARG_REAL_VALUE)};
    return region_reserve(store->connection, &store->reader, sizeof(struct btree_reader)) ==
               SQLITE_OK &&
           btree_scan_keyed(store->reader.data, &store->file, &request, take_usual,
                            &(struct taker){take, context});
}
