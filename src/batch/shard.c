#include "batch/shard.h"

#include "base/hash.h"

#include <stdlib.h>

enum { SHARDS_MAX = 1000000 };

bool shard_has(struct shard shard, const char *name)
{
    return hash_bytes(bytes_of(name), 0) % shard.count == shard.index;
}

static bool variable(const char *name, int64_t *value)
{
    const char *text = getenv(name);
    return text && bytes_to_int(bytes_of(text), 10, value);
}

/* Kubernetes does not tell a pod how many there are, so `count` stays as it was given. */
static bool read_array_index(int64_t *index, int64_t *count, struct error *error)
{
    int64_t first = 0, step = 1;
    if (variable("SLURM_ARRAY_TASK_ID", index)) {
        if (*count) /* With N given, any part of an array from 0 can be run again. */
            return true;
        variable("SLURM_ARRAY_TASK_MIN", &first);
        variable("SLURM_ARRAY_TASK_STEP", &step);
        *index = (*index - first) / MAX(step, 1);
        variable("SLURM_ARRAY_TASK_COUNT", count);
    } else if (!variable("JOB_COMPLETION_INDEX", index)) {
        return fail(error, "--shard auto needs SLURM_ARRAY_TASK_ID or JOB_COMPLETION_INDEX, which "
                           "a Slurm job array or a Kubernetes Indexed Job sets");
    }
    return *count || variable("JOB_COMPLETIONS", count) ||
           fail(error,
                "the number of shards is unknown: use --shard auto/N or set JOB_COMPLETIONS");
}

bool shard_parse(const char *text, struct shard *shard, struct error *error)
{
    struct bytes rest = bytes_of(text), first = bytes_split(&rest, '/');
    bool is_auto = bytes_equal(first, BYTES("auto"));
    int64_t index = 0, count = 0;
    if (!(is_auto || bytes_to_int(first, 10, &index)) ||
        !(rest.data ? bytes_to_int(rest, 10, &count) && count > 0 : is_auto))
        return fail(error, "--shard takes I/N, auto or auto/N, not '%s'", text);
    if (is_auto && !read_array_index(&index, &count, error))
        return false;
    if (index < 0 || index >= count || count > SHARDS_MAX)
        return fail(error, "there is no shard %lld/%lld: I runs from 0 to N-1, and N up to %d",
                    (long long)index, (long long)count, SHARDS_MAX);
    *shard = (struct shard){(unsigned)index, (unsigned)count};
    return true;
}
