/* Finds the triangle nearest to a point, in a tree of boxes. */
#ifndef MM_OPS_REDUCE_NEAREST_H
#define MM_OPS_REDUCE_NEAREST_H

#include "geometry/model.h"

/* Triangles, each with an area, over vertices that they need not all use. */
struct mm_skin {
    struct mm_vertex *vertices;
    uint32_t *indices;
    uint32_t vertex_count, triangle_count;
};

static inline const struct mm_vertex *mm_skin_corner(const struct mm_skin *skin, size_t triangle,
                                                     size_t corner)
{
    return &skin->vertices[skin->indices[3 * triangle + corner]];
}

static inline void mm_skin_points(const struct mm_skin *skin, size_t triangle,
                                  struct mm_vec3 points[3])
{
    for (size_t k = 0; k < 3; k++)
        points[k] = mm_vec3_of(mm_skin_corner(skin, triangle, k)->position);
}

static inline struct mm_vec3 mm_skin_facet(const struct mm_skin *skin, size_t triangle)
{
    return mm_facet(mm_skin_corner(skin, triangle, 0)->position,
                    mm_skin_corner(skin, triangle, 1)->position,
                    mm_skin_corner(skin, triangle, 2)->position);
}

/* The point that lies `s` of the way along the first edge and `t` along the last. */
static inline struct mm_vec3 mm_point_within(const struct mm_vec3 points[3], double s, double t)
{
    struct mm_vec3 along = mm_vec3_add_scaled(points[0], mm_vec3_sub(points[1], points[0]), s);
    return mm_vec3_add_scaled(along, mm_vec3_sub(points[2], points[0]), t);
}

/* The reverse, for the foot of any point in the triangle's plane. */
void mm_locate_point(const struct mm_vec3 points[3], struct mm_vec3 point, double *s, double *t);

struct mm_box_tree {
    struct mm_skin skin; /* borrowed, and not empty */
    struct mm_box_node *nodes;
    struct mm_box_item *items;
    uint32_t last; /* the latest answer, which is tried first */
};

bool mm_box_tree_build(struct mm_box_tree *tree, const struct mm_skin *skin, struct mm_work *work,
                       struct mm_error *err);
void mm_box_tree_release(struct mm_box_tree *tree, struct mm_memory *memory);

/* Returns the distance to the nearest triangle, or to any that is within `enough`, and leaves its
 * number in `last`. Unless `facing` is NULL it ignores those that face away from that, and returns
 * infinity if all do. */
double mm_box_tree_nearest(struct mm_box_tree *tree, struct mm_vec3 point,
                           const struct mm_vec3 *facing, double enough);

#endif
