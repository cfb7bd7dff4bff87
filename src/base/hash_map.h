/* A hash table from 64-bit keys to numbers. It starts as zeros. */
#ifndef MM_BASE_HASH_MAP_H
#define MM_BASE_HASH_MAP_H

#include "base/memory.h"

#define MM_NONE UINT32_MAX

struct mm_hash_map {
    struct mm_hash_map_slot *slots;
    size_t count, size;
    uint32_t age; /* of the slots in use: clearing starts a new one */
};

/* Where the key's number is kept until the next call: MM_NONE if the key is new. NULL on failure.
 */
uint32_t *mm_hash_map_entry(struct mm_hash_map *map, uint64_t key, struct mm_memory *memory,
                            struct mm_error *err);

/* Takes constant time, and keeps the memory. */
void mm_hash_map_clear(struct mm_hash_map *map);

void mm_hash_map_release(struct mm_hash_map *map, struct mm_memory *memory);

static inline uint64_t mm_hash_map_key(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

#endif
