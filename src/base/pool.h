/* Memory for everything that grows with a trace. It is what keeps a conversion inside its budget:
 * once the budget is spent, new memory is a mapping of an unnamed scratch file, which the kernel
 * can page out. Callers see no difference.
 *
 * A conversion runs between pool_begin() and pool_end(), which frees all that was allocated
 * between them, so trackers need no destructors. Outside any scope there is no budget and nothing
 * is freed unless released. Memory is resized and released only in the scope that allocated it.
 * Each thread has its own scopes, and only the main one may allocate outside any. */
#pragma once

#include "base/bytes.h"

#include <protobuf-c/protobuf-c.h>

/* For main(): freed memory is kept for the next block or trace, since new pages cost far more. */
void memory_keep_freed(void);

/* For memory that will all be written: gets its pages in one call, instead of a fault for each. */
void memory_prepare(void *memory, size_t size);

void pool_begin(size_t budget, const char *scratch_folder);
void pool_end(void);

/* Makes another scope the thread's current one, and returns the one that was. A scope is current in
 * one thread at a time. */
struct pool_scope *pool_switch(struct pool_scope *other);
struct pool_scope *pool_current(void);

/* A scope through which another thread can use the current one at the same time. They share their
 * budget and their end, and memory from either may be resized and released in both. */
struct pool_scope *pool_branch(void);

/* Zeroed and 8-byte aligned. Never NULL. */
void *pool_alloc(size_t size);

/* The same for memory that is written at random, which is slow in a scratch file. Part of the
 * budget is kept for it. */
void *pool_alloc_scattered(size_t size);

/* Not zeroed, and never in a scratch file. For the few buffers that all data passes through, so
 * it is outside the budget. It cannot be released. */
void *pool_alloc_buffer(size_t size);

/* What it adds is not zeroed. */
void *pool_resize(void *memory, size_t old_size, size_t new_size);
void pool_release(void *memory, size_t size);

/* A copy with a NUL after it. An absent run stays absent. */
struct bytes pool_copy(struct bytes run);

/* For protobuf-c's unpack and free_unpacked. NULL then always means a malformed message. */
extern ProtobufCAllocator proto_allocator;

/* mmap() of a whole file, undone when the scope ends. With fd -1 it is zeroed memory that processes
 * forked later share. NULL, with errno set, on failure. */
void *pool_map(int fd, size_t size, bool writable);

/* Undoes it sooner. */
void pool_unmap(const void *memory);

/* Gives the caller one of the scope's mappings to undo. Its data is NULL if none is left. */
struct bytes pool_take_mapping(void);

/* Takes memory that is held in another way out of the budget. */
void pool_charge(size_t size);

/* An unnamed file in the current scope's scratch folder. */
int pool_scratch_file(void);

/* Ends the process with the reason, from errno, that scratch data could not be written. */
_Noreturn void pool_scratch_failed(void);
