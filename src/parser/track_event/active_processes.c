#include "parser/track_event/active_processes.h"

#include "generated/tables/chrome.h"

/* Well under the 5 s between two lists. */
enum { SAME_MOMENT_NS = 200 * 1000 * 1000 };

typedef VEC(int64_t) time_list;

struct sightings {
    time_list listed, described;
};

struct active_processes {
    VEC(struct sightings) by_upid;
    time_list lists;
};

IMPORT_STATE(active_processes, struct active_processes)

static void note_time(time_list *times, int64_t ts)
{
    if (!times->count || *VEC_LAST(times) < ts)
        VEC_PUSH(times, ts);
}

/* The first time after `ts`, or NULL_CELL. */
static int64_t time_after(const time_list *times, int64_t ts)
{
    size_t low = 0, high = times->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (times->items[middle] <= ts)
            low = middle + 1;
        else
            high = middle;
    }
    return low < times->count ? times->items[low] : NULL_CELL;
}

/* The data is reliable from the descriptor after the last gap or, if the process wrote no more,
 * from the first list without it. */
static void report_last_gap(struct import *import, size_t upid)
{
    const struct active_processes *active = active_processes(import);
    const struct sightings *process = &active->by_upid.items[upid];
    for (size_t i = process->listed.count; i-- > 0;) {
        int64_t listed = process->listed.items[i];
        int64_t described = time_after(&process->described, listed - SAME_MOMENT_NS - 1);
        if (described != NULL_CELL && described - SAME_MOMENT_NS <= listed)
            continue;
        struct experimental_missing_chrome_processes_row *row =
            experimental_missing_chrome_processes_row_add(import->db);
        row->upid = (int64_t)upid;
        row->reliable_from =
            described != NULL_CELL ? described : time_after(&active->lists, listed);
        return;
    }
}

static void report_gaps(struct import *import)
{
    for (size_t upid = 0; upid < active_processes(import)->by_upid.count; upid++)
        report_last_gap(import, upid);
}

void process_was_listed(struct import *import, int64_t ts, uint32_t upid)
{
    struct active_processes *active = active_processes(import);
    note_time(&VEC_AT(&active->by_upid, upid)->listed, ts);
    note_time(&active->lists, ts);
    import_on(import, HOOK_MERGED, report_gaps);
}

void process_was_described(struct import *import, int64_t ts, uint32_t upid)
{
    struct active_processes *active = active_processes(import);
    note_time(&VEC_AT(&active->by_upid, upid)->described, ts);
}
