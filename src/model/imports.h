/* All imports of one database, as the pipeline sees them: one for each file and each machine that
 * the file tells of. They share the sorter, so their events are applied in one order of time.
 *
 *     imports_new
 *     imports_add_file, the format's scan, imports_end_scan    for each file
 *     import_run_task                                          for each task
 *     imports_end_decoding, sorter_merge, imports_run_hook(HOOK_MERGED)
 *     model_finish, imports_store_stats
 */
#pragma once

#include "model/import.h"

/* What a manifest says of a file's machines, as raw ids. Zeroed if it says nothing. */
struct file_machines {
    uint64_t own;
    const struct map *by_packet_id;
};

struct imports {
    struct database *db;
    struct sorter *sorter;
    struct event_store *store;
    VEC(struct import *) all; /* By their `number`. */
    struct map by_file_and_machine;
    struct map first_of_machine;   /* By its raw id. */
    struct import *host;           /* The first of those that were given no machine. */
    struct file_machines machines; /* Of the file that is being scanned. */
    uint32_t undeclared_machine;   /* An id in its packets that `machines` lacks, or 0. */
    uint32_t file_count;
    size_t trace_bytes; /* Of all files. */
    bool omits_ftrace_rows;
};

/* The scans' store may keep `store_memory` bytes in memory. `trace_bytes` need only be a guess. */
struct imports *imports_new(struct database *db, size_t trace_bytes, size_t store_memory);

/* The import of one more file, for the machine that packets without a machine id are from. */
struct import *imports_add_file(struct imports *imports, struct bytes trace,
                                struct file_machines machines);

/* Runs HOOK_SCANNED, and closes what the scan emitted. */
void imports_end_scan(struct imports *imports);

/* Gives machine 0 its id in traces, unless another import may have taken it for another machine. */
bool import_name_machine(struct import *import, uint32_t raw_id);

/* The import of the same file for the machine that has that id in traces, or NULL if it would be
 * one too many or the manifest lacks it. For the scan. */
struct import *import_of_machine(struct import *import, uint32_t packet_id);

/* Calls what each import has added to the hook since the last call. */
void imports_run_hook(struct imports *imports, enum import_hook hook);

/* `rank` orders the task's events among those of other tasks with the same time. The scans have 0.
 */
void import_run_task(struct decoder *decoder, const struct task *task, uint32_t rank);

/* Runs HOOK_DECODED and gives the scans' store to the sorter. The merge can then start. */
void imports_end_decoding(struct imports *imports);

/* Fills the `stats` table. */
void imports_store_stats(struct imports *imports);
