#include "ops/reduce/library.h"

#include "base/size.h"

#include <meshoptimizer.h>
#include <stdlib.h>

enum { ALIGNMENT = 16, MOST_BLOCKS = 32 };

/* The library frees its blocks in reverse order, so they can be stacked. */
static _Thread_local struct {
    char *bytes;
    size_t size, used;
} arena;

static void *allocate(size_t size)
{
    uint64_t padded = mm_round_up(size, ALIGNMENT);
    if (padded < arena.size - arena.used) {
        arena.used += (size_t)padded;
        return arena.bytes + arena.used - padded;
    }
    /* A later version may want more than we know of. */
    void *block = malloc(MM_MAX(size, 1));
    MM_ASSERT(block);
    return block;
}

static void deallocate(void *block)
{
    size_t offset = (uintptr_t)block - (uintptr_t)arena.bytes;
    if (offset < arena.size)
        arena.used = offset;
    else
        free(block);
}

static void install(void)
{
    meshopt_setAllocator(allocate, deallocate);
}

bool mm_library_begin(uint64_t size, struct mm_memory *memory, struct mm_error *err)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install);
    size += (uint64_t)MOST_BLOCKS * ALIGNMENT;
    arena.bytes = mm_alloc(memory, size, 1, err);
    arena.size = arena.bytes ? (size_t)size : 0;
    return arena.bytes != NULL;
}

void mm_library_end(struct mm_memory *memory)
{
    mm_free(memory, arena.bytes);
    arena.bytes = NULL;
    arena.size = arena.used = 0;
}

bool mm_library_check_fans(const uint32_t *indices, uint32_t triangle_count, const uint32_t *twin,
                           uint32_t vertex_count, struct mm_memory *memory, struct mm_error *err)
{
    uint32_t *around = mm_zalloc(memory, vertex_count, sizeof *around, err);
    if (!around)
        return false;
    uint64_t pairs = 0;
    uint32_t most = 0;
    for (size_t i = 0; i < 3 * (size_t)triangle_count; i++) {
        uint32_t count = ++around[twin ? twin[indices[i]] : indices[i]];
        pairs += count;
        most = MM_MAX(most, count);
    }
    mm_free(memory, around);
    if (pairs <= (1U << 29) + 64 * (uint64_t)triangle_count)
        return true;
    return mm_fail(err, MM_ERR_IMPOSSIBLE, NULL,
                   "this op would take too long on a mesh where %u triangles meet at one point; "
                   "use a lower resolution, or triangles that do not fan out",
                   most);
}
