#include "catalog/input_share.h"

#include "base/hash.h"

#include <stdlib.h>

enum { SHARES_MAX = 1000000 };

bool input_share_has(struct input_share share, const char *name)
{
    return hash_bytes(bytes_of(name), 0) % share.count == share.index;
}

static bool variable(const char *name, int64_t *value)
{
    const char *text = getenv(name);
    return text && bytes_to_int(bytes_of(text), 10, value);
}

static int64_t variable_or(const char *name, int64_t otherwise)
{
    int64_t value = 0;
    return variable(name, &value) ? value : otherwise;
}

/* Slurm gives a task only its array's bounds, step and size. They tell its position unless the
 * array is an uneven list. */
static bool index_by_position(int64_t *index, int64_t count, struct error *error)
{
    const int64_t first = variable_or("SLURM_ARRAY_TASK_MIN", 0);
    const int64_t step = MAX(variable_or("SLURM_ARRAY_TASK_STEP", 1), 1), span = (count - 1) * step;
    if (variable_or("SLURM_ARRAY_TASK_MAX", first + span) != first + span ||
        (*index - first) % step)
        return fail(error,
                    "--shard auto cannot number the tasks of an array with gaps: submit "
                    "--array=0-%lld, or rerun part of an array with --shard auto/N",
                    (long long)count - 1);
    *index = (*index - first) / step;
    return true;
}

/* Any N ids in a row give each shard once, and a task that is run again gets the same one. */
static bool index_by_remainder(int64_t *index, int64_t count, struct error *error)
{
    const int64_t first = variable_or("SLURM_ARRAY_TASK_MIN", *index);
    const int64_t last = variable_or("SLURM_ARRAY_TASK_MAX", *index);
    if (last - first >= count || variable_or("SLURM_ARRAY_TASK_COUNT", 1) > count)
        return fail(error,
                    "--shard auto/%lld needs an array of at most %lld ids in a row, such as "
                    "--array=0-%lld; this one would leave files out or convert them twice",
                    (long long)count, (long long)count, (long long)count - 1);
    *index %= count;
    return true;
}

/* `count` is 0 unless it was given. Kubernetes does not tell a pod how many there are. */
static bool read_array_index(int64_t *index, int64_t *count, struct error *error)
{
    const bool is_slurm = variable("SLURM_ARRAY_TASK_ID", index);
    if (!is_slurm && !variable("JOB_COMPLETION_INDEX", index))
        return fail(error, "--shard auto needs SLURM_ARRAY_TASK_ID or JOB_COMPLETION_INDEX, which "
                           "a Slurm job array or a Kubernetes Indexed Job sets");
    if (*count)
        return !is_slurm || index_by_remainder(index, *count, error);
    if (!(is_slurm && variable("SLURM_ARRAY_TASK_COUNT", count)) &&
        !variable("JOB_COMPLETIONS", count))
        return fail(error,
                    "the number of shards is unknown: use --shard auto/N or set JOB_COMPLETIONS");
    return !is_slurm || index_by_position(index, *count, error);
}

bool input_share_parse(const char *text, struct input_share *share, struct error *error)
{
    struct bytes rest = bytes_of(text), first = bytes_split(&rest, '/');
    bool is_auto = bytes_equal(first, BYTES("auto"));
    int64_t index = 0, count = 0;
    if (!(is_auto || bytes_to_int(first, 10, &index)) ||
        !(rest.data ? bytes_to_int(rest, 10, &count) && count > 0 : is_auto))
        return fail(error, "--shard takes I/N, auto or auto/N, not '%s'", text);
    if (is_auto && !read_array_index(&index, &count, error))
        return false;
    if (index < 0 || index >= count || count > SHARES_MAX)
        return fail(error, "there is no shard %lld/%lld: I runs from 0 to N-1, and N up to %d",
                    (long long)index, (long long)count, SHARES_MAX);
    *share = (struct input_share){(unsigned)index, (unsigned)count};
    return true;
}
