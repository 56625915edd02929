/* Made-up Java heaps as HPROF dumps, for tests and benchmarks. It needs no test framework. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

/* A server's heap of about that size: hash maps from strings to records, which refer to one another
 * at random. All of it is reachable. */
bool heap_write_server(size_t bytes, FILE *out);

/* Hard shapes of `n` objects: a linked list, one array, and classes that extend one another. */
void heap_write_list(int n, FILE *out);
void heap_write_array(int n, FILE *out);
void heap_write_classes(int n, FILE *out);
