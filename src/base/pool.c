#include "base/pool.h"

#include "base/alloc.h"
#include "base/error.h"
#include "base/file.h"
#include "base/invariant.h"

#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* Small allocations are carved from chunks and recycled by size class; the rest are blocks. */
#if defined(__has_feature)
#if __has_feature(address_sanitizer) && !defined(__SANITIZE_ADDRESS__)
#define __SANITIZE_ADDRESS__ 1
#endif
#endif
#ifdef __SANITIZE_ADDRESS__
#define POOL_RECYCLES 0 /* Give each allocation its own red zones. */
#else
#define POOL_RECYCLES 1
#endif

#define SPILLED_MIN (256 * KIB)
#define MAPPED_MIN (4 * MIB) /* In huge pages. Smaller blocks come from malloc(). */
#define HUGE_PAGE (2 * MIB)
#define HEAP_BLOCK_MAX (32 * MIB)
#define HEAP_KEPT_MAX (96 * MIB)
#define SYSTEM_PAGE_MAX (64 * KIB)
#define FIRST_CHUNK (256 * KIB)
#define LARGEST_CHUNK (16 * MIB)

enum { FINE_STEP = 8, FINE_MAX = 128, CLASS_COUNT = 64 };

struct block {
    struct block *previous, *next;
    const struct pool_scope *owner;
    size_t size; /* With this header. */
    enum { IN_HEAP, IN_MAPPING, IN_SCRATCH } place;
};

struct mapping {
    struct mapping *next;
    void *memory;
    size_t size;
};

struct pool_scope {
    struct pool_scope *outer;
    struct pool_scope *trunk; /* Which holds its blocks: itself, unless it is a branch. */
    const char *scratch_folder;
    size_t budget;
    atomic_size_t resident;
    struct mapping *mappings;
    struct block *blocks;
    char *chunk;
    size_t chunk_left, chunk_size;
    void *recycled[CLASS_COUNT];
};

static struct pool_scope outermost = {
    .trunk = &outermost, .budget = SIZE_MAX, .scratch_folder = "."};
static _Thread_local struct pool_scope *scope = &outermost;
static pthread_mutex_t block_lists = PTHREAD_MUTEX_INITIALIZER;

static bool is_small(size_t size)
{
    return POOL_RECYCLES && size <= FIRST_CHUNK;
}

/* Rounds the size up to its class: steps of 8, then four steps to each doubling. */
static size_t size_class(size_t *size)
{
    if (*size <= FINE_MAX) {
        *size = ROUND_UP(MAX(*size, 1), FINE_STEP);
        return *size / FINE_STEP - 1;
    }
    size_t shift = 61 - (size_t)__builtin_clzll(*size - 1);
    size_t quarters = ((*size - 1) >> shift) + 1;
    *size = quarters << shift;
    return FINE_MAX / FINE_STEP + (shift - 5) * 4 + (quarters - 5);
}

void pool_scratch_failed(void)
{
    fatal("cannot write scratch data in %s: %s", scope->scratch_folder, strerror(errno));
}

int pool_scratch_file(void)
{
    int fd = file_open_unnamed(scope->scratch_folder);
    if (fd < 0)
        pool_scratch_failed();
    return fd;
}

static void *map_scratch(size_t size)
{
    int fd = pool_scratch_file();
    /* Reserved now, a full disk is an error here and not a SIGBUS at some later store. */
    errno = posix_fallocate(fd, 0, (off_t)size);
    if (errno)
        pool_scratch_failed();
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
    if (memory == MAP_FAILED)
        return NULL;
    return memory;
}

/* It starts at a huge page's boundary, as only whole ones can back it. */
static void *map_anonymous(size_t size)
{
    const size_t whole = ROUND_UP(size, SYSTEM_PAGE_MAX);
    char *room =
        mmap(NULL, whole + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room == MAP_FAILED)
        return NULL;
    char *memory = (char *)ROUND_UP((uintptr_t)room, HUGE_PAGE);
    if (memory > room)
        munmap(room, (size_t)(memory - room));
    munmap(memory + whole, (size_t)(room + HUGE_PAGE - memory));
    madvise(memory, size, MADV_HUGEPAGE);
    return memory;
}

static void *list_block(struct block *block, struct block header)
{
    *block = header;
    block->owner = scope->trunk;
    pthread_mutex_lock(&block_lists);
    block->next = scope->trunk->blocks;
    if (block->next)
        block->next->previous = block;
    scope->trunk->blocks = block;
    pthread_mutex_unlock(&block_lists);
    return block + 1;
}

/* Zeroing touches what may never be used. A block that is mapped has zeros either way. */
enum block_use { ZEROED, UNZEROED, SCATTERED /* Zeroed too, and mapped from a smaller size. */ };

static void *block_alloc(size_t wanted, size_t budget, enum block_use use)
{
    if (wanted > SIZE_MAX / 2)
        return allocated(NULL);
    size_t size = wanted + sizeof(struct block);
    if (size >= SPILLED_MIN && scope->trunk->resident + size > budget)
        return list_block(allocated(map_scratch(size)),
                          (struct block){.size = size, .place = IN_SCRATCH});
    scope->trunk->resident += size;
    const bool is_mapped = POOL_RECYCLES && size >= (use == SCATTERED ? HUGE_PAGE : MAPPED_MIN);
    return list_block(allocated(is_mapped         ? map_anonymous(size)
                                : use != UNZEROED ? calloc(1, size)
                                                  : malloc(size)),
                      (struct block){.size = size, .place = is_mapped ? IN_MAPPING : IN_HEAP});
}

static void unlist_block(const struct block *block)
{
    INVARIANT(block->owner == scope->trunk);
    pthread_mutex_lock(&block_lists);
    *(block->previous ? &block->previous->next : &scope->trunk->blocks) = block->next;
    if (block->next)
        block->next->previous = block->previous;
    pthread_mutex_unlock(&block_lists);
    if (block->place != IN_SCRATCH)
        scope->trunk->resident -= block->size;
}

static void block_free(struct block *block)
{
    unlist_block(block);
    if (block->place != IN_HEAP)
        munmap(block,
               block->place == IN_MAPPING ? ROUND_UP(block->size, SYSTEM_PAGE_MAX) : block->size);
    else
        free(block);
}

void memory_keep_freed(void)
{
    mallopt(M_MMAP_THRESHOLD, HEAP_BLOCK_MAX);
    mallopt(M_TRIM_THRESHOLD, HEAP_KEPT_MAX);
}

void memory_prepare(void *memory, size_t size)
{
    uintptr_t start = ROUND_UP((uintptr_t)memory, SYSTEM_PAGE_MAX), end = (uintptr_t)memory + size;
    if (start < end)
        madvise((void *)start, end - start, MADV_POPULATE_WRITE);
}

void pool_begin(size_t budget, const char *scratch_folder)
{
    struct pool_scope *inner = xmalloc(sizeof *inner);
    *inner = (struct pool_scope){
        .outer = scope, .trunk = inner, .scratch_folder = scratch_folder, .budget = budget};
    scope = inner;
}

void pool_end(void)
{
    struct pool_scope *inner = scope;
    INVARIANT(inner->trunk == inner && inner != &outermost);
    for (const struct mapping *mapping = inner->mappings; mapping; mapping = mapping->next)
        munmap(mapping->memory, mapping->size);
    while (inner->blocks)
        block_free(inner->blocks);
    scope = inner->outer;
    free(inner);
}

struct pool_scope *pool_switch(struct pool_scope *other)
{
    struct pool_scope *left = scope;
    scope = other;
    return left;
}

struct pool_scope *pool_current(void)
{
    return scope;
}

struct pool_scope *pool_branch(void)
{
    struct pool_scope *branch = pool_alloc(sizeof *branch);
    *branch = (struct pool_scope){
        .trunk = scope->trunk, .scratch_folder = scope->scratch_folder, .budget = scope->budget};
    return branch;
}

static size_t ordinary_budget(void)
{
    return scope->budget / 3 * 2;
}

void *pool_alloc_scattered(size_t size)
{
    if (is_small(size))
        return pool_alloc(size);
    struct block *block = (struct block *)block_alloc(size, scope->budget, SCATTERED) - 1;
    /* All of it will be read and then written, which would fault each page in twice. */
    if (block->place != IN_SCRATCH)
        memory_prepare(block, block->size);
    return block + 1;
}

void *pool_alloc_buffer(size_t size)
{
    void *memory =
        list_block(xmalloc(sizeof(struct block) + CACHE_LINE_BYTES + size), (struct block){0});
    return (void *)ROUND_UP((uintptr_t)memory, CACHE_LINE_BYTES);
}

void *pool_alloc(size_t size)
{
    if (!is_small(size))
        return block_alloc(size, ordinary_budget(), ZEROED);
    void **recycled = &scope->recycled[size_class(&size)];
    void *memory = *recycled;
    if (memory) {
        *recycled = *(void **)memory;
        return memset(memory, 0, size);
    }
    if (scope->chunk_left < size) {
        scope->chunk_size = MIN(MAX(scope->chunk_size * 2, FIRST_CHUNK), LARGEST_CHUNK);
        scope->chunk = block_alloc(scope->chunk_size, ordinary_budget(), UNZEROED);
        scope->chunk_left = scope->chunk_size;
    }
    memory = scope->chunk;
    scope->chunk += size;
    scope->chunk_left -= size;
    return scope->chunk_size >= MAPPED_MIN ? memory : memset(memory, 0, size);
}

void pool_release(void *memory, size_t size)
{
    if (!memory)
        return;
    if (!is_small(size)) {
        block_free((struct block *)memory - 1);
        return;
    }
    void **recycled = &scope->recycled[size_class(&size)];
    *(void **)memory = *recycled;
    *recycled = memory;
}

static bool stays_in_heap(const void *memory, size_t old_size, size_t new_size)
{
    return memory && !is_small(old_size) && !is_small(new_size) && new_size < HEAP_BLOCK_MAX &&
           ((const struct block *)memory - 1)->place == IN_HEAP &&
           scope->trunk->resident + new_size <= ordinary_budget();
}

void *pool_resize(void *memory, size_t old_size, size_t new_size)
{
    char *moved = NULL;
    if (stays_in_heap(memory, old_size, new_size)) {
        struct block *block = (struct block *)memory - 1;
        size_t size = sizeof *block + new_size;
        unlist_block(block);
        scope->trunk->resident += size;
        moved = list_block(xrealloc(block, size), (struct block){.size = size});
    } else {
        moved = is_small(new_size) ? pool_alloc(new_size)
                                   : block_alloc(new_size, ordinary_budget(), UNZEROED);
        if (memory)
            memcpy(moved, memory, MIN(old_size, new_size));
        pool_release(memory, old_size);
    }
    if (!POOL_RECYCLES && new_size > old_size) /* So that no test passes on zeros by luck. */
        memset(moved + old_size, 0xa5, new_size - old_size);
    return moved;
}

struct bytes pool_copy(struct bytes run)
{
    if (run.data)
        run.data = memcpy(pool_alloc(run.size + 1), run.data, run.size);
    return run;
}

/* protobuf-c does not say how large a freed piece is, so its size goes before it. */
static void *proto_alloc(void *context, size_t size)
{
    (void)context;
    size_t *piece = pool_alloc(sizeof size + size);
    *piece = size;
    return piece + 1;
}

static void proto_free(void *context, void *memory)
{
    (void)context;
    size_t *piece = (size_t *)memory - 1;
    pool_release(piece, sizeof *piece + *piece);
}

ProtobufCAllocator proto_allocator = {.alloc = proto_alloc, .free = proto_free};

void *pool_map(int fd, size_t size, bool writable)
{
    void *memory = mmap(NULL, size, PROT_READ | (writable ? PROT_WRITE : 0),
                        MAP_SHARED | (fd < 0 ? MAP_ANONYMOUS | MAP_NORESERVE : 0), fd, 0);
    if (memory == MAP_FAILED)
        return NULL;
    struct mapping *mapping = pool_alloc(sizeof *mapping);
    *mapping = (struct mapping){scope->mappings, memory, size};
    scope->mappings = mapping;
    return memory;
}

void pool_unmap(const void *memory)
{
    struct mapping **link = &scope->mappings;
    while ((*link)->memory != memory)
        link = &(*link)->next;
    struct mapping *mapping = *link;
    *link = mapping->next;
    munmap(mapping->memory, mapping->size);
    pool_release(mapping, sizeof *mapping);
}

struct bytes pool_take_mapping(void)
{
    const struct mapping *mapping = scope->mappings;
    if (!mapping)
        return NO_BYTES;
    scope->mappings = mapping->next;
    return (struct bytes){mapping->memory, mapping->size};
}

void pool_charge(size_t size)
{
    scope->trunk->resident += size;
}
