/* A block of voxels as bit masks, so that 64 of them are compared in one operation. */
#ifndef MM_GENERATORS_VOXELS_MASKS_H
#define MM_GENERATORS_VOXELS_MASKS_H

#include "base/simd.h"
#include "generators/voxels/mesher.h"

enum {
    MM_VOXEL_BLOCK_SIDE = 62, /* with a neighbour at each end, the bits of a word */
    /* Over 64, so that a column of words does not crowd into a few of the cache's sets. */
    MM_VOXEL_MASK_PITCH = 68,
};

/* Of a grid. Each side is 1 to MM_VOXEL_BLOCK_SIDE. */
struct mm_voxel_block {
    int32_t first[3], size[3];
};

/* The material numbers that are see-through, as runs. */
struct mm_see_through {
    unsigned count;
    struct {
        uint8_t first, last;
    } runs[MM_VOXEL_MATERIALS / 2];
};

/* Bit x of word [y][z], all counted from the block's neighbours, so that its own voxels start at 1.
 * What lies beyond the neighbours means nothing. */
typedef uint64_t mm_voxel_mask[64][MM_VOXEL_MASK_PITCH];

struct mm_voxel_masks {
    mm_voxel_mask filled; /* not air */
    mm_voxel_mask solid;  /* neither air nor see-through */
    /* Of the same material as the voxel before it on each axis. Only for the block's own. */
    mm_voxel_mask alike[3];
};

MM_KERNEL_DECLARE(void, mm_voxel_masks_read,
                  (struct mm_voxel_masks * masks, const struct mm_voxel_grid *grid,
                   const struct mm_voxel_block *block, const struct mm_see_through *see_through));

/* Makes them bit y of word [x][z], all but alike[0]. */
MM_KERNEL_DECLARE(void, mm_voxel_masks_turn,
                  (struct mm_voxel_masks * masks, const struct mm_voxel_block *block));

#endif
