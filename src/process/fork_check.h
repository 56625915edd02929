/* A forked child has only the thread that forked, and the locks of all others, held for good. */
#pragma once

/* For main(). In a build with hot invariants, any fork() aborts while a thread that has started
 * since is alive, whichever library started it. */
void forbid_forks_among_threads(void);
