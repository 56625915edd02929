#include "sorter/record_sort.h"

enum { INSERTION_SORT_MAX = 16 };

static inline bool precedes(const struct event_record *a, const struct event_record *b,
                            enum lane_ties ties)
{
    return a->ts < b->ts || (a->ts == b->ts && ties == TIES_BY_TAG && a->tag < b->tag);
}

static void insertion_sort(struct event_record *records, size_t count, enum lane_ties ties)
{
    for (size_t i = 1; i < count; i++) {
        struct event_record record = records[i];
        size_t at = i;
        for (; at > 0 && precedes(&record, &records[at - 1], ties); at--)
            records[at] = records[at - 1];
        records[at] = record;
    }
}

/* Moves only the records in which the two sorted halves overlap. */
static void merge_halves(struct event_record *records, size_t middle, size_t count,
                         struct event_record *space, enum lane_ties ties)
{
    size_t first = middle;
    while (first > 0 && precedes(&records[middle], &records[first - 1], ties))
        first--;
    memcpy(space, records + first, (middle - first) * sizeof *records);
    const struct event_record *left = space, *left_end = space + (middle - first);
    const struct event_record *right = records + middle, *right_end = records + count;
    for (struct event_record *to = records + first; left < left_end; to++)
        *to = right < right_end && precedes(right, left, ties) ? *right++ : *left++;
}

void records_sort(struct event_record *records, size_t count, struct event_record *space,
                  enum lane_ties ties)
{
    for (size_t at = 0; at < count; at += INSERTION_SORT_MAX)
        insertion_sort(records + at, MIN(count - at, INSERTION_SORT_MAX), ties);
    for (size_t half = INSERTION_SORT_MAX; half < count; half *= 2)
        for (size_t at = 0; at + half < count; at += 2 * half)
            merge_halves(records + at, half, MIN(count - at, 2 * half), space, ties);
}
