/* The kernel's reports of how much memory a process has, as counters of that process. */
#pragma once

#include "model/import.h"

struct rss_stat {
    uint32_t member; /* Which of the kernel's counts. */
    int64_t size;
    /* Newer kernels say which address space changed, and whether it is the running thread's. */
    bool names_space, is_own_space;
    uint32_t space;
};

void rss_stat_import(struct import *import, int64_t ts, uint32_t tid,
                     const struct rss_stat *change);
