/* Takes away what lies beyond a plane, and outlines the face that this opens. */
#ifndef MM_OPS_CUT_CLIP_H
#define MM_OPS_CUT_CLIP_H

#include "ops/cut/body.h"

/* Scratch, kept from one clip to the next. It starts as zeros. */
struct mm_knife {
    MM_ARRAY(int8_t) point_sides, corner_sides;       /* -1 stays, 0 is on the plane, 1 goes */
    MM_ARRAY(uint32_t) point_numbers, corner_numbers; /* in the new body */
    MM_ARRAY(struct mm_seam) seams;
    MM_ARRAY(struct mm_stop) ends, starts;
    struct mm_hash_map places, crossings, blends, seam_numbers;
};

enum mm_remains { MM_ALL_REMAINS, MM_NOTHING_REMAINS, MM_SOME_REMAINS };

/* Writes *out, in the arrays that it has, only if some remains. */
bool mm_clip(struct mm_bench *bench, struct mm_knife *knife, const struct mm_body *body,
             struct mm_plane plane, struct mm_body *out, enum mm_remains *remains,
             struct mm_error *err);

void mm_knife_release(struct mm_knife *knife, struct mm_memory *memory);

#endif
