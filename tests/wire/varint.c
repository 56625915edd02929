#include "wire/varint.h"
#include "support/support.h"

Test(wire_varint, agrees_with_the_cursor_on_any_bytes)
{
    uint64_t seed = 1;
    for (unsigned round = 0; round < 20000; round++) {
        char data[12];
        size_t continued = random_next(&seed) % (sizeof data + 1);
        for (size_t i = 0; i < sizeof data; i++)
            data[i] = (char)(random_next(&seed) | (i < continued ? 0x80 : 0));
        struct bytes run = {data, random_next(&seed) % (sizeof data + 1)};
        struct cursor plain = cursor_over(run), fast = plain;
        uint64_t expected = 0, value = 0;
        cr_assert_eq(cursor_any_varint(&fast, &value), cursor_varint(&plain, &expected));
        cr_assert(value == expected && fast.at == plain.at, "round %u", round);
    }
}
