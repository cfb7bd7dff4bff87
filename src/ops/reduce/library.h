/* What meshoptimizer needs before it is safe to call: it cannot survive a failed allocation, and
 * cannot be cancelled. */
#ifndef MM_OPS_REDUCE_LIBRARY_H
#define MM_OPS_REDUCE_LIBRARY_H

#include "base/memory.h"

/* Sets `size` bytes aside for the library's calls on this thread, until mm_library_end(). */
bool mm_library_begin(uint64_t size, struct mm_memory *memory, struct mm_error *err);
void mm_library_end(struct mm_memory *memory);

/* The library's time grows with the square of the triangles around a vertex. Refuses those that
 * would take it many seconds. `twin` may be NULL; if not, twins count as one vertex. */
bool mm_library_check_fans(const uint32_t *indices, uint32_t triangle_count, const uint32_t *twin,
                           uint32_t vertex_count, struct mm_memory *memory, struct mm_error *err);

#endif
