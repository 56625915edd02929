/* A batch's entries in the catalog: what it can keep from earlier runs, and what it has done.
 * A row stands for one content at one source. Entries collect in a transaction until a commit. */
#pragma once

#include "batch/batch.h"
#include "batch/task.h"
#include "catalog/trace_tables.h"

struct ledger {
    struct catalog *catalog;
    const struct batch_options *options;
    struct name_list trace_tables;
    struct labeller labeller;
};

void ledger_begin(struct ledger *ledger, struct catalog *catalog,
                  const struct batch_options *options);
void ledger_commit(struct ledger *ledger);
void ledger_end(struct ledger *ledger, bool is_complete, struct batch_summary *summary);

/* Both are true, and count the rows as part of this run, if those need no work. The first goes by
 * the file's stamp and reads nothing; the second goes by the task's content hash. */
bool ledger_keep_file(struct ledger *ledger, const char *file, int64_t stamp);
bool ledger_keep_content(struct ledger *ledger, const struct task *task);

void ledger_record(struct ledger *ledger, const struct task *task, const Batch__Outcome *outcome);

/* The task's source turned out to be a readable archive, which has no row of its own. */
void ledger_record_archive(struct ledger *ledger, const struct task *task);

/* Makes the `ok` members of a corrupt archive `damaged`, until they are next found in a sound one.
 */
void ledger_doubt_members(struct ledger *ledger, const struct origin *origin, const char *archive);

/* Every member of the archive has its row. */
void ledger_finish_archive(struct ledger *ledger, const struct origin *origin);
