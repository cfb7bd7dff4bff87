#include "layout/space.h"

const char *const mm_space_names[] = {"gltf", "opengl", "unity", "godot", "blender", NULL};

const struct mm_space_rule mm_space_rules[] = {
    [MM_SPACE_GLTF] = {{0, 1, 2}, {1, 1, 1}, 1, .flips_v = false, .swaps_corners = false},
    [MM_SPACE_OPENGL] = {{0, 1, 2}, {1, 1, 1}, 1, .flips_v = true, .swaps_corners = false},
    [MM_SPACE_UNITY] = {{0, 1, 2}, {1, 1, -1}, -1, .flips_v = true, .swaps_corners = true},
    [MM_SPACE_GODOT] = {{0, 1, 2}, {1, 1, 1}, 1, .flips_v = false, .swaps_corners = true},
    [MM_SPACE_BLENDER] = {{0, 2, 1}, {1, -1, 1}, 1, .flips_v = true, .swaps_corners = false},
};

void mm_space_origin(enum mm_space space, const double in[3], double out[3])
{
    const struct mm_space_rule *rule = &mm_space_rules[space];
    const double point[3] = {in[0], in[1], in[2]};
    for (int i = 0; i < 3; i++)
        out[i] = point[rule->axis[i]] * rule->sign[i] + 0.0; /* the sum clears a -0 */
}

void mm_space_point(enum mm_space space, const float in[3], float out[3])
{
    double point[3] = {in[0], in[1], in[2]};
    mm_space_origin(space, point, point);
    for (int i = 0; i < 3; i++)
        out[i] = (float)point[i];
}

struct mm_bounds mm_space_bounds(enum mm_space space, struct mm_bounds bounds)
{
    float a[3], b[3];
    mm_space_point(space, bounds.min, a);
    mm_space_point(space, bounds.max, b);
    for (int i = 0; i < 3; i++) {
        bounds.min[i] = a[i] < b[i] ? a[i] : b[i];
        bounds.max[i] = a[i] < b[i] ? b[i] : a[i];
    }
    return bounds;
}
