/* Gives a model uvs by projecting it onto a simple shape. */
#ifndef MM_GEOMETRY_PROJECTION_H
#define MM_GEOMETRY_PROJECTION_H

#include "geometry/frames.h"

enum mm_projection { MM_PLANAR, MM_BOX, MM_CYLINDER, MM_SPHERE };

/* Adds stages, as frames.h does, and leaves the tangents to it. The uvs are multiplied by `scale`.
 * With MM_REDO_UNFIT only triangles with a NaN among their uvs get new ones. */
bool mm_project_uvs(struct mm_model *model, enum mm_projection projection, const double scale[2],
                    enum mm_redo redo, struct mm_work *work, struct mm_error *err);

#endif
