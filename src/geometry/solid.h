/* What a set of triangles encloses. */
#ifndef MM_GEOMETRY_SOLID_H
#define MM_GEOMETRY_SOLID_H

#include "geometry/model.h"

/* Sums over triangles. Start with `base` at a point among them, which keeps a small solid far from
 * zero accurate, and all else zero. */
struct mm_solid_mass {
    struct mm_vec3 base;
    double six_volumes, two_areas;
    struct mm_vec3 volume_moment, area_moment;
};

static inline void mm_mass_add(struct mm_solid_mass *mass, const float a[3], const float b[3],
                               const float c[3])
{
    struct mm_vec3 facet = mm_facet(a, b, c);
    struct mm_vec3 sum = mm_vec3_add(mm_vec3_add(mm_vec3_of(a), mm_vec3_of(b)), mm_vec3_of(c));
    sum = mm_vec3_add_scaled(sum, mass->base, -3);
    double six_volumes = mm_vec3_dot(facet, mm_vec3_sub(mm_vec3_of(a), mass->base));
    double two_areas = mm_vec3_length(facet);
    mass->six_volumes += six_volumes;
    mass->two_areas += two_areas;
    mass->volume_moment = mm_vec3_add_scaled(mass->volume_moment, sum, six_volumes);
    mass->area_moment = mm_vec3_add_scaled(mass->area_moment, sum, two_areas);
}

void mm_mass_join(struct mm_solid_mass *mass, const struct mm_solid_mass *other);

/* Sets the volume and the pivot: the solid's centroid if it is `closed`, else the surface's. */
void mm_mass_describe(const struct mm_solid_mass *mass, bool closed, struct mm_piece *piece);

/* Measures anew the pieces that a cut or fracture made. Open ones stay without a volume. */
void mm_measure_pieces(struct mm_model *model);

/* 1 if the line through `point` along Z passes through the triangle and it faces +Z, -1 if it faces
 * -Z, else 0. A line through an edge or corner passes through just one of the triangles around it.
 * Unless the result is 0, *ahead says whether that is at a greater Z than the point. */
int mm_line_crossing(const float point[3], const float a[3], const float b[3], const float c[3],
                     bool *ahead);

#endif
