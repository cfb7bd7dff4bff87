/* Turns a body's faces into flat triangles of the part MM_INSIDE, with a uv unit to the metre. */
#ifndef MM_OPS_CUT_CAP_H
#define MM_OPS_CUT_CAP_H

#include "ops/cut/fill.h"

/* Scratch, kept from one body to the next. It starts as its filler does. */
struct mm_capper {
    struct mm_filler filler;
    struct mm_hash_map spot_numbers;
};

bool mm_cap_faces(struct mm_bench *bench, struct mm_capper *capper, struct mm_body *body,
                  struct mm_error *err);

void mm_capper_release(struct mm_capper *capper, struct mm_memory *memory);

#endif
