/* Moving or rounding positions can leave triangles without an area. */
#ifndef MM_GEOMETRY_FLAT_TRIANGLES_H
#define MM_GEOMETRY_FLAT_TRIANGLES_H

#include "geometry/model.h"

/* Gives them some or drops them, so that a closed model stays closed, and compacts the model. */
bool mm_clear_flat_triangles(struct mm_model *model, struct mm_memory *memory,
                             struct mm_error *err);

#endif
