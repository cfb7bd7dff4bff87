#include "geometry/solid.h"

#include "geometry/predicates.h"

void mm_mass_join(struct mm_solid_mass *mass, const struct mm_solid_mass *other)
{
    struct mm_vec3 shift = mm_vec3_sub(other->base, mass->base);
    mass->six_volumes += other->six_volumes;
    mass->two_areas += other->two_areas;
    mass->volume_moment = mm_vec3_add_scaled(mm_vec3_add(mass->volume_moment, other->volume_moment),
                                             shift, 4 * other->six_volumes);
    mass->area_moment = mm_vec3_add_scaled(mm_vec3_add(mass->area_moment, other->area_moment),
                                           shift, 3 * other->two_areas);
}

void mm_mass_describe(const struct mm_solid_mass *mass, bool closed, struct mm_piece *piece)
{
    /* A closed surface may still enclose nothing, as a sheet with two sides does. */
    bool encloses =
        closed && fabs(mass->six_volumes) > mass->two_areas * sqrt(mass->two_areas) * 0x1p-30;
    struct mm_vec3 centroid = mass->base;
    if (encloses)
        centroid = mm_vec3_add_scaled(centroid, mass->volume_moment, 0.25 / mass->six_volumes);
    else if (mass->two_areas > 0)
        centroid = mm_vec3_add_scaled(centroid, mass->area_moment, 1 / (3 * mass->two_areas));
    mm_vec3_store(piece->pivot, centroid);
    piece->volume = closed ? mass->six_volumes / 6 : (double)NAN;
}

void mm_measure_pieces(struct mm_model *model)
{
    struct mm_solid_mass mass = {0};
    for (uint32_t i = 0; i < model->part_count; i++) {
        const struct mm_part *part = &model->parts[i];
        struct mm_piece *piece = &model->pieces[part->piece];
        if (piece->kind == MM_UNCUT)
            continue;
        if (i == 0 || part[-1].piece != part->piece)
            mass = (struct mm_solid_mass){
                .base = mm_vec3_of(model->vertices[part->first_vertex].position)};
        const uint32_t *corners = model->indices + 3 * (size_t)part->first_triangle;
        for (uint32_t k = 0; k < part->triangle_count; k++, corners += 3)
            mm_mass_add(&mass, model->vertices[corners[0]].position,
                        model->vertices[corners[1]].position, model->vertices[corners[2]].position);
        mm_mass_describe(&mass, !isnan(piece->volume), piece);
    }
}

/* The side of an edge that a point is on, after a vanishing step along X and a far smaller one
 * along Y. */
static int side_of_edge(const float from[3], const float to[3], const float point[3])
{
    int side = mm_orientation((struct mm_vec2){from[0], from[1]}, (struct mm_vec2){to[0], to[1]},
                              (struct mm_vec2){point[0], point[1]});
    if (side)
        return side;
    if (from[1] != to[1])
        return from[1] > to[1] ? 1 : -1;
    return (to[0] > from[0]) - (to[0] < from[0]);
}

int mm_line_crossing(const float point[3], const float a[3], const float b[3], const float c[3],
                     bool *ahead)
{
    int side = side_of_edge(a, b, point);
    if (side != side_of_edge(b, c, point) || side != side_of_edge(c, a, point))
        return 0;
    *ahead =
        side * mm_vec3_dot(mm_facet(a, b, c), mm_vec3_sub(mm_vec3_of(a), mm_vec3_of(point))) > 0;
    return side;
}
