#include "parser/perf/address_map.h"
#include "support/support.h"

enum { ADDRESSES = 64, COPIES = 4, STEPS = 3000 };

Test(perf_address_map, copies_agree_with_plain_arrays)
{
    static const char values[STEPS];
    struct address_map maps[COPIES] = {0};
    const void *expected[COPIES][ADDRESSES] = {0};
    uint64_t seed = 1;
    for (size_t step = 0; step < STEPS; step++) {
        const size_t at = random_next(&seed) % COPIES, from = random_next(&seed) % COPIES;
        const uint64_t start = random_next(&seed) % ADDRESSES, size = random_next(&seed) % 12;
        if (step % 5 == 0) {
            maps[at] = address_map_copy(&maps[from]);
            memmove(expected[at], expected[from], sizeof expected[at]);
        }
        address_map_put(&maps[at], start, size, &values[step]);
        for (uint64_t address = start; address < MIN(start + size, ADDRESSES); address++)
            expected[at][address] = &values[step];
        bool agrees = true;
        for (size_t copy = 0; copy < COPIES; copy++)
            for (uint64_t address = 0; address < ADDRESSES; address++)
                agrees &= address_map_find(&maps[copy], address) == expected[copy][address];
        cr_assert(agrees, "at step %zu", step);
    }
}

Test(perf_address_map, a_range_stops_at_the_end_of_the_addresses)
{
    struct address_map map = {0};
    address_map_put(&map, 10, UINT64_MAX, &map);
    cr_expect_null(address_map_find(&map, 9));
    cr_expect_eq(address_map_find(&map, UINT64_MAX - 1), &map);
}
