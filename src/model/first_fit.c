#include "model/first_fit.h"

static void refresh(int64_t *minima, size_t node)
{
    minima[node] = MIN(minima[2 * node], minima[2 * node + 1]);
}

static void grow(struct first_fit *row)
{
    size_t leaf_count = MAX(2 * row->leaf_count, 1);
    int64_t *minima = pool_alloc(2 * leaf_count * sizeof *minima);
    for (size_t i = 0; i < leaf_count; i++)
        minima[leaf_count + i] = i < row->leaf_count ? row->minima[row->leaf_count + i] : INT64_MAX;
    for (size_t node = leaf_count - 1; node > 0; node--)
        refresh(minima, node);
    pool_release(row->minima, 2 * row->leaf_count * sizeof *minima);
    *row = (struct first_fit){minima, leaf_count};
}

void first_fit_set(struct first_fit *row, size_t place, int64_t value)
{
    while (place >= row->leaf_count)
        grow(row);
    row->minima[row->leaf_count + place] = value;
    for (size_t node = (row->leaf_count + place) / 2; node > 0; node /= 2)
        refresh(row->minima, node);
}

size_t first_fit_find(const struct first_fit *row, int64_t limit)
{
    limit = MIN(limit, INT64_MAX - 1);
    if (!row->leaf_count || row->minima[1] > limit)
        return SIZE_MAX;
    size_t node = 1;
    while (node < row->leaf_count)
        node = 2 * node + (row->minima[2 * node] > limit);
    return node - row->leaf_count;
}

size_t first_fit_find_least(const struct first_fit *row)
{
    return row->leaf_count ? first_fit_find(row, row->minima[1]) : SIZE_MAX;
}
