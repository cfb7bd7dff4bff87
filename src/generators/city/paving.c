#include "generators/city/paving.h"

#include "base/size.h"
#include "base/trig.h"

static const struct mm_color asphalt = {0.062F, 0.066F, 0.076F}, kerbstone = {0.3F, 0.3F, 0.29F},
                             flagstone = {0.44F, 0.42F, 0.39F}, forecourt = {0.36F, 0.34F, 0.31F},
                             sandstone = {0.55F, 0.45F, 0.32F}, lawn = {0.15F, 0.31F, 0.07F},
                             garden = {0.18F, 0.29F, 0.09F}, meadow = {0.22F, 0.33F, 0.1F};

/* The centrality above which the land between buildings is paved. */
#define DOWNTOWN 0.55

/* A corner of an outline, and one of the directions that fan out from it. */
struct mm_rim_point {
    struct mm_vec2 at, outward;
};

#define APPEND(paver, array, ...)                                                                \
    ((paver)->builder->failed =                                                                  \
         (paver)->builder->failed || !MM_APPEND(&(paver)->builder->work->memory, (paver)->array, \
                                                (paver)->builder->err, __VA_ARGS__))

static void use(const struct mm_paver *paver, enum mm_city_part part, struct mm_color color)
{
    paver->builder->part = part;
    paver->builder->color = color;
}

/* Sets the rim of a convex outline, so that what runs round it has rounded corners. */
static void find_rim(struct mm_paver *paver, const struct mm_vec2 *corners, size_t count)
{
    static const double widest_steps[] = {100, 50, 35, 20};
    double widest = widest_steps[paver->city->options->resolution - MM_CITY_BLOCKS];
    paver->rim.count = 0;
    for (size_t i = 0; i < count; i++) {
        struct mm_vec2 at = corners[i];
        struct mm_vec2 in = mm_vec2_unit(mm_vec2_sub(at, corners[(i + count - 1) % count]));
        struct mm_vec2 out = mm_vec2_unit(mm_vec2_sub(corners[(i + 1) % count], at));
        double turn = mm_atan2(mm_vec2_cross(in, out), mm_vec2_dot(in, out)) * 180 / MM_PI;
        uint32_t steps = turn < 16 ? 0 : (uint32_t)ceil(turn / widest);
        for (uint32_t k = 0; k <= steps; k++) {
            struct mm_angle angle = mm_angle_degrees(steps ? turn * k / steps : turn / 2);
            struct mm_vec2 outward =
                mm_vec2_add_scaled(mm_vec2_scale(mm_vec2_left(in), -angle.cos), in, angle.sin);
            APPEND(paver, rim, (struct mm_rim_point){at, outward});
        }
    }
}

static struct mm_vec2 on_rim(const struct mm_paver *paver, size_t number, double distance)
{
    const struct mm_rim_point *point = &paver->rim.at[number % paver->rim.count];
    return mm_vec2_add_scaled(point->at, point->outward, distance);
}

/* Covers what lies between two distances from the outline. */
static void cover_band(const struct mm_paver *paver, double near, double far, double lift)
{
    for (size_t i = 0; i < paver->rim.count; i++) {
        struct mm_plot piece = {.count = 4,
                                .corners = {on_rim(paver, i, near), on_rim(paver, i, far),
                                            on_rim(paver, i + 1, far), on_rim(paver, i + 1, near)}};
        piece.count -= mm_vec2_equal(piece.corners[0], piece.corners[3]);
        mm_relief_cover(paver->builder, &paver->city->relief, &piece, lift);
    }
}

static void add_kerb(const struct mm_paver *paver, double distance, bool faces_out)
{
    use(paver, MM_CITY_PAVEMENTS, kerbstone);
    for (size_t i = 0; i < paver->rim.count; i++)
        mm_relief_step_down(paver->builder, &paver->city->relief,
                            on_rim(paver, i + !faces_out, distance),
                            on_rim(paver, i + faces_out, distance), MM_KERB_HEIGHT);
}

static void add_rim_to_points(struct mm_paver *paver, double distance)
{
    for (size_t i = 0; i < paver->rim.count; i++)
        APPEND(paver, points, on_rim(paver, i, distance));
}

static void add_plot_to_points(struct mm_paver *paver, const struct mm_plot *plot)
{
    for (uint32_t i = 0; i < plot->count; i++)
        APPEND(paver, points, plot->corners[i]);
}

/* Covers and clears `points`: a ring of `outer_count`, and then any hole in it. */
static void cover_points(struct mm_paver *paver, size_t outer_count, double lift)
{
    struct mm_mesh_builder *builder = paver->builder;
    const struct mm_vec2 *points = paver->points.at;
    uint32_t ends[2] = {(uint32_t)outer_count, (uint32_t)paver->points.count};
    struct mm_polygon polygon = {points, ends, ends[1] > ends[0] ? 2 : 1};
    paver->points.count = 0;
    builder->failed =
        builder->failed || !mm_triangulate(&paver->triangulator, &polygon, builder->err);
    for (size_t i = 0; !builder->failed && i < paver->triangulator.triangle_count; i++) {
        const uint32_t *at = paver->triangulator.corners + 3 * i;
        struct mm_plot piece = {.count = 3,
                                .corners = {points[at[0]], points[at[1]], points[at[2]]}};
        mm_relief_cover(builder, &paver->city->relief, &piece, lift);
    }
}

struct mm_plot mm_square_lawn(const struct mm_city_block *block)
{
    double radius = mm_plot_clearance(&block->land, mm_plot_centre(&block->land));
    struct mm_plot inner = mm_plot_inset(&block->land, 0.3 * radius);
    mm_plot_simplify(&inner, 0.25);
    return inner;
}

static void cover_land(struct mm_paver *paver, const struct mm_city_block *block)
{
    struct mm_plot land = block->land;
    if (block->use == MM_BLOCK_SQUARE) {
        land = mm_square_lawn(block);
        add_plot_to_points(paver, &block->land);
        add_plot_to_points(paver, &land);
        use(paver, MM_CITY_PAVEMENTS, sandstone);
        cover_points(paver, block->land.count, 0);
    }
    if (block->use == MM_BLOCK_BUILT)
        use(paver, MM_CITY_GROUND, block->centrality > DOWNTOWN ? forecourt : garden);
    else
        use(paver, MM_CITY_PARKS, lawn);
    mm_relief_cover(paver->builder, &paver->city->relief, &land, 0);
}

void mm_pave_cell(struct mm_paver *paver, size_t cell, const struct mm_city_block *block)
{
    const struct mm_network *network = &paver->city->network;
    double pavement = mm_pavement_width(paver->city);
    uint32_t first = network->cells.at[cell], count = 0;
    for (uint32_t side = first; !count || side != first; side = network->sides.at[side].next) {
        APPEND(paver, points, mm_side_start(network, side));
        count++;
    }
    find_rim(paver, block->land.corners, block->land.count);
    add_rim_to_points(paver, pavement);
    use(paver, MM_CITY_ROADS, asphalt);
    cover_points(paver, count, -MM_KERB_HEIGHT);
    add_kerb(paver, pavement, true);
    use(paver, MM_CITY_PAVEMENTS, flagstone);
    cover_band(paver, 0, pavement, 0);
    cover_land(paver, block);
}

void mm_pave_outskirts(struct mm_paver *paver)
{
    const struct mm_city *city = paver->city;
    const struct mm_network *network = &city->network;
    uint32_t first = 0;
    while (network->sides.at[first].twin != MM_NONE)
        first++;
    uint32_t side = first;
    do {
        APPEND(paver, outline, mm_side_start(network, side));
        side = mm_network_next_on_outline(network, side);
    } while (side != first);
    if (paver->builder->failed)
        return;
    double kerb = city->options->road_width / 2, verge = kerb + mm_pavement_width(city);
    find_rim(paver, paver->outline.at, paver->outline.count);
    use(paver, MM_CITY_ROADS, asphalt);
    cover_band(paver, 0, kerb, -MM_KERB_HEIGHT);
    add_kerb(paver, kerb, false);
    use(paver, MM_CITY_PAVEMENTS, flagstone);
    cover_band(paver, kerb, verge, 0);
    struct mm_plot square = mm_plot_square(city->options->size / 2);
    add_plot_to_points(paver, &square);
    add_rim_to_points(paver, verge);
    use(paver, MM_CITY_GROUND, meadow);
    cover_points(paver, square.count, 0);
}

void mm_paver_release(struct mm_paver *paver)
{
    struct mm_memory *memory = &paver->builder->work->memory;
    mm_triangulator_release(&paver->triangulator);
    mm_free(memory, paver->outline.at);
    mm_free(memory, paver->points.at);
    mm_free(memory, paver->rim.at);
}
