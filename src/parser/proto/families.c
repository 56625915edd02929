#include "parser/proto/families.h"

#define AREAS(X) X(core) X(system) X(ftrace) X(track_event) X(android) X(graphics) X(profiles)

#define X(area) extern const struct packet_family area##_families[];
AREAS(X)
#undef X

struct field_families families_by_field[PACKET_FIELD_LIMIT];

static void add_family(const struct packet_family *family)
{
    struct field_families *all = &families_by_field[family->field];
    size_t at = 0;
    while (all->families[at])
        at++;
    if (at == FAMILIES_PER_FIELD_MAX)
        fatal("too many families read packet field %u", family->field);
    all->families[at] = family;
    all->any_timeless |= family->timeless;
    all->any_timed |= !family->timeless;
    all->any_decoded |= family->decoded;
    all->any_handler |= !family->timeless && (family->scan || family->apply);
}

__attribute__((constructor)) static void index_families(void)
{
#define X(area) area##_families,
    static const struct packet_family *const areas[] = {AREAS(X)};
#undef X
    for (size_t i = 0; i < COUNT_OF(areas); i++)
        for (const struct packet_family *family = areas[i]; family->field; family++)
            add_family(family);
}
