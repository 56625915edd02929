#include "parser/proto/families.h"

enum { FAMILIES_THAT_BEGIN_MAX = 8 };

struct field_families families_by_field[PACKET_FIELD_LIMIT];

static const struct packet_family *beginners[FAMILIES_THAT_BEGIN_MAX];
static size_t beginner_count;

static void add_family(const struct packet_family *family)
{
    struct field_families *all = &families_by_field[family->field];
    size_t at = 0;
    while (all->families[at])
        at++;
    if (at == FAMILIES_PER_FIELD_MAX)
        fatal("too many families read packet field %u", family->field);
    if (family->begin && beginner_count == FAMILIES_THAT_BEGIN_MAX)
        fatal("FAMILIES_THAT_BEGIN_MAX is too small");
    if (family->begin)
        beginners[beginner_count++] = family;
    all->families[at] = family;
    all->any_timeless |= family->timeless;
    all->any_timed |= !family->timeless;
    all->any_decoded |= family->decoded;
    all->any_handler |= !family->timeless && (family->scan || family->apply);
}

void families_register(const struct packet_family *table)
{
    for (; table->field; table++)
        add_family(table);
}

void families_begin(struct import *import)
{
    for (size_t i = 0; i < beginner_count; i++)
        beginners[i]->begin(import);
}

bool families_find_own_time(uint32_t field, struct bytes payload)
{
    const struct field_families *all = families_of(field);
    for (size_t at = 0; all && all->families[at]; at++)
        if (all->families[at]->has_own_time && all->families[at]->has_own_time(payload))
            return true;
    return false;
}
