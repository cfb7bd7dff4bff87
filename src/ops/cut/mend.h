/* Undoes the harm that rounding new points to float32 does to the thinnest triangles. */
#ifndef MM_OPS_CUT_MEND_H
#define MM_OPS_CUT_MEND_H

#include "ops/cut/body.h"

/* Afterwards every triangle has an area, and normals and tangents that agree with it. */
bool mm_mend_slivers(struct mm_bench *bench, struct mm_body *body, struct mm_error *err);

#endif
