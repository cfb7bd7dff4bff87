#include "generators/city/planting.h"

#include "base/size.h"
#include "geometry/noise/noise3d.h"

#define AVENUE_SPACING 17.0
#define GARDEN_SPACING 15.0
#define WOOD_SPACING 13.0
#define LEAST_RADIUS 1.2
#define FULL_RADIUS 4.5

static void plant(struct mm_mesh_builder *builder, const struct mm_city *city, struct mm_vec2 at,
                  double radius, struct mm_random *random)
{
    radius = MM_MIN(radius, FULL_RADIUS * (0.65 + 0.35 * mm_random_unit(random)));
    if (radius >= LEAST_RADIUS)
        mm_tree_plant(builder, mm_relief_point(&city->relief, at, 0), radius,
                      mm_random_next(random), (enum mm_city_detail)city->options->resolution);
}

static bool faces_avenue(const struct mm_city *city, size_t cell, struct mm_vec2 at)
{
    const struct mm_network *network = &city->network;
    uint32_t first = network->cells.at[cell], side = first;
    do {
        struct mm_half_plane block =
            mm_left_of(mm_side_start(network, side), mm_side_end(network, side),
                       mm_street_width(city, side) / 2 + mm_pavement_width(city));
        if (network->sides.at[side].avenue && mm_depth_in(block, at) < 0.1)
            return true;
        side = network->sides.at[side].next;
    } while (side != first);
    return false;
}

void mm_plant_avenues(struct mm_mesh_builder *builder, const struct mm_city *city, size_t cell,
                      const struct mm_city_block *block)
{
    struct mm_random random = {~block->random.state};
    double distance = 0.75 * mm_pavement_width(city);
    for (uint32_t i = 0; i < block->land.count; i++) {
        struct mm_vec2 a = block->land.corners[i], b = mm_plot_corner(&block->land, i + 1);
        if (!faces_avenue(city, cell, mm_vec2_mix(a, b, 0.5)))
            continue;
        struct mm_vec2 inward = mm_left_of(a, b, 0).inward;
        uint32_t count = (uint32_t)(mm_vec2_distance(a, b) / AVENUE_SPACING + 0.4);
        for (uint32_t k = 0; k < count; k++)
            plant(builder, city,
                  mm_vec2_add_scaled(mm_vec2_mix(a, b, (k + 0.5) / count), inward, -distance),
                  distance, &random);
    }
}

static struct mm_vec2 jittered(struct mm_vec2 at, double spacing, struct mm_random *random)
{
    at.x += 0.6 * spacing * (mm_random_unit(random) - 0.5);
    at.y += 0.6 * spacing * (mm_random_unit(random) - 0.5);
    return at;
}

void mm_plant_garden(struct mm_mesh_builder *builder, const struct mm_city *city,
                     const struct mm_lot *lot)
{
    struct mm_random random = {lot->seed};
    struct mm_plot plot = {.count = lot->corner_count};
    memcpy(plot.corners, lot->corners, plot.count * sizeof *plot.corners);
    struct mm_vec2 centre = mm_plot_centre(&plot);
    double xs[2], zs[2];
    mm_plot_span(&plot, (struct mm_vec2){1, 0}, xs);
    mm_plot_span(&plot, (struct mm_vec2){0, 1}, zs);
    int columns = (int)((xs[1] - xs[0]) / GARDEN_SPACING);
    int rows = (int)((zs[1] - zs[0]) / GARDEN_SPACING);
    for (int row = -rows; row <= rows; row++) {
        for (int column = -columns; column <= columns; column++) {
            struct mm_vec2 at =
                mm_vec2_add_scaled(centre, (struct mm_vec2){column, row}, GARDEN_SPACING);
            at = jittered(at, GARDEN_SPACING / (row || column ? 1 : 3), &random);
            plant(builder, city, at, mm_plot_clearance(&plot, at), &random);
        }
    }
}

/* Where the line at `z` enters and leaves the outline, once that has grown by `margin`. */
static void cross_town(const struct mm_vec2 *outline, size_t count, double margin, double z,
                       double span[2])
{
    span[0] = -INFINITY;
    span[1] = INFINITY;
    for (size_t i = 0; i < count; i++) {
        struct mm_half_plane town = mm_left_of(outline[i], outline[(i + 1) % count], -margin);
        double depth = mm_depth_in(town, (struct mm_vec2){0, z});
        if (town.inward.x > 0)
            span[0] = MM_MAX(span[0], -depth / town.inward.x);
        else if (town.inward.x < 0)
            span[1] = MM_MIN(span[1], -depth / town.inward.x);
        else if (depth < 0)
            span[0] = INFINITY;
    }
}

void mm_plant_woods(struct mm_mesh_builder *builder, const struct mm_city *city,
                    const struct mm_vec2 *outline, size_t count)
{
    const struct mm_city_options *options = city->options;
    struct mm_noise3d cover = mm_noise3d_make(options->seed, 1, 12 * WOOD_SPACING);
    struct mm_random random = {cover.salt};
    double margin = options->road_width / 2 + mm_pavement_width(city) + 0.7 * WOOD_SPACING;
    uint32_t side = (uint32_t)(options->size / WOOD_SPACING);
    for (uint32_t row = 0; row < side && !builder->failed; row++) {
        double z = (row - (side - 1) / 2.0) * WOOD_SPACING, town[2];
        cross_town(outline, count, margin, z, town);
        for (uint32_t column = 0; column < side; column++) {
            double x = (column - (side - 1) / 2.0) * WOOD_SPACING;
            if ((x > town[0] && x < town[1]) || mm_noise3d_at(&cover, (struct mm_vec3){x, 0, z}) <
                                                    1.2 * mm_random_unit(&random) - 0.2)
                continue;
            struct mm_vec2 at = jittered((struct mm_vec2){x, z}, WOOD_SPACING, &random);
            plant(builder, city, at, options->size / 2 - MM_MAX(fabs(at.x), fabs(at.y)), &random);
        }
    }
}
