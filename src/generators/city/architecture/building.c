#include "base/random.h"
#include "generators/city/site.h"

bool mm_building_plan(struct mm_building *building, const struct mm_lot *lot)
{
    uint32_t count = lot->corner_count;
    struct mm_vec2 middle = {0};
    double area = 0;
    for (uint32_t i = 0; i < count; i++) {
        middle.x += lot->corners[i].x / count;
        middle.y += lot->corners[i].y / count;
        area += mm_twice_area(lot->corners[0], lot->corners[i], lot->corners[(i + 1) % count]) / 2;
    }
    double least = lot->highest - lot->lowest + 3;
    if (area < 30 || lot->max_height < least)
        return false;
    struct mm_random random = {lot->seed};
    *building =
        (struct mm_building){.corner_count = count,
                             .base = lot->lowest,
                             .height = least + (lot->max_height - least) * mm_random_unit(&random),
                             .kind = "block",
                             .roof = "flat"};
    for (uint32_t i = 0; i < count; i++)
        building->footprint[i] = (struct mm_vec2){0.85 * lot->corners[i].x + 0.15 * middle.x,
                                                  0.85 * lot->corners[i].y + 0.15 * middle.y};
    return true;
}

void mm_building_build(struct mm_mesh_builder *builder, const struct mm_building *building,
                       const struct mm_lot *lot, enum mm_city_detail detail)
{
    (void)lot, (void)detail;
    uint32_t count = building->corner_count;
    double base = building->base, top = base + building->height;
    struct mm_vec3 roof[MM_MOST_FOOTPRINT_CORNERS];
    builder->part = MM_CITY_WALLS;
    builder->color = (struct mm_color){0.7F, 0.62F, 0.5F};
    for (uint32_t i = 0; i < count; i++) {
        struct mm_vec2 a = building->footprint[i], b = building->footprint[(i + 1) % count];
        roof[count - 1 - i] = (struct mm_vec3){a.x, top, a.y};
        mm_build_quad(builder, (struct mm_vec3){b.x, base, b.y}, (struct mm_vec3){a.x, base, a.y},
                      (struct mm_vec3){a.x, top, a.y}, (struct mm_vec3){b.x, top, b.y});
    }
    builder->part = MM_CITY_ROOFS;
    builder->color = (struct mm_color){0.3F, 0.3F, 0.3F};
    mm_build_face(builder, roof, NULL, count);
}

void mm_tree_plant(struct mm_mesh_builder *builder, struct mm_vec3 foot, double radius,
                   uint64_t seed, enum mm_city_detail detail)
{
    (void)seed, (void)detail;
    builder->part = MM_CITY_PARKS;
    builder->color = (struct mm_color){0.08F, 0.25F, 0.05F};
    mm_build_box(builder, mm_vec3_add(foot, (struct mm_vec3){-radius / 2, -0.3, -radius / 2}),
                 mm_vec3_add(foot, (struct mm_vec3){radius / 2, 2 * radius, radius / 2}),
                 MM_ALL_SIDES);
}

void mm_park_furnish(struct mm_mesh_builder *builder, const struct mm_lot *lot,
                     enum mm_city_detail detail)
{
    struct mm_vec2 middle = {0};
    for (uint32_t i = 0; i < lot->corner_count; i++) {
        middle.x += lot->corners[i].x / lot->corner_count;
        middle.y += lot->corners[i].y / lot->corner_count;
    }
    mm_tree_plant(builder, (struct mm_vec3){middle.x, lot->ground(lot->land, middle), middle.y}, 2,
                  lot->seed, detail);
}
