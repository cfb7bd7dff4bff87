#include "ops/reduce/nearest.h"

#include "base/size.h"

/* Below MIDDLE_DEPTH, nodes split by count, which bounds the depth whatever the input. */
enum { LEAF_SIZE = 4, MIDDLE_DEPTH = 48, MOST_DEPTH = MIDDLE_DEPTH + 32 };

struct mm_box_item {
    float centre[3];
    uint32_t triangle;
};

/* A leaf holds `count` items from `first`. Otherwise `first` and the next are its children. */
struct mm_box_node {
    struct mm_bounds box;
    uint32_t first, count;
};

static void widen(struct mm_bounds *box, const float point[3])
{
    for (int axis = 0; axis < 3; axis++) {
        box->min[axis] = MM_MIN(box->min[axis], point[axis]);
        box->max[axis] = MM_MAX(box->max[axis], point[axis]);
    }
}

static const struct mm_bounds no_box = {{INFINITY, INFINITY, INFINITY},
                                        {-INFINITY, -INFINITY, -INFINITY}};

/* Puts first the items below the middle of their longest side, and counts them. */
static uint32_t partition(struct mm_box_item *items, uint32_t count)
{
    struct mm_bounds box = no_box;
    for (uint32_t i = 0; i < count; i++)
        widen(&box, items[i].centre);
    int axis = 0;
    for (int other = 1; other < 3; other++)
        if (box.max[other] - box.min[other] > box.max[axis] - box.min[axis])
            axis = other;
    float middle = box.min[axis] / 2 + box.max[axis] / 2;
    uint32_t below = 0;
    for (uint32_t i = 0; i < count; i++) {
        struct mm_box_item item = items[i];
        if (item.centre[axis] < middle) {
            items[i] = items[below];
            items[below++] = item;
        }
    }
    return below;
}

/* Splits the nodes level by level, so that children come after their parents. */
static bool split_nodes(struct mm_box_tree *tree, uint32_t *node_count, struct mm_work *work,
                        struct mm_error *err)
{
    uint32_t used = 1, level_end = 1, depth = 0;
    tree->nodes[0] = (struct mm_box_node){no_box, 0, tree->skin.triangle_count};
    for (uint32_t i = 0; i < used; i++) {
        if (i == level_end) {
            level_end = used;
            depth++;
            if (!mm_work_wanted(work, err))
                return false;
        }
        uint32_t first = tree->nodes[i].first, count = tree->nodes[i].count;
        if (count <= LEAF_SIZE)
            continue;
        uint32_t below = depth < MIDDLE_DEPTH ? partition(tree->items + first, count) : 0;
        /* Two to a leaf at least, so there are no more nodes than triangles. */
        below = below == 0 || below == count ? count / 2 : MM_MIN(MM_MAX(below, 2), count - 2);
        tree->nodes[i] = (struct mm_box_node){no_box, used, 0};
        tree->nodes[used++] = (struct mm_box_node){no_box, first, below};
        tree->nodes[used++] = (struct mm_box_node){no_box, first + below, count - below};
    }
    *node_count = used;
    return true;
}

bool mm_box_tree_build(struct mm_box_tree *tree, const struct mm_skin *skin, struct mm_work *work,
                       struct mm_error *err)
{
    *tree = (struct mm_box_tree){
        .skin = *skin,
        .nodes = mm_alloc(&work->memory, skin->triangle_count, sizeof *tree->nodes, err),
        .items = mm_alloc(&work->memory, skin->triangle_count, sizeof *tree->items, err),
    };
    if (!tree->nodes || !tree->items)
        return false;
    for (uint32_t i = 0; i < skin->triangle_count; i++) {
        struct mm_vec3 points[3];
        mm_skin_points(skin, i, points);
        mm_vec3_store(tree->items[i].centre, mm_point_within(points, 1.0 / 3, 1.0 / 3));
        tree->items[i].triangle = i;
    }
    uint32_t count;
    if (!split_nodes(tree, &count, work, err))
        return false;
    while (count--) {
        struct mm_box_node *node = &tree->nodes[count];
        for (uint32_t i = node->first; i < node->first + node->count; i++)
            for (size_t k = 0; k < 3; k++)
                widen(&node->box, mm_skin_corner(skin, tree->items[i].triangle, k)->position);
        for (uint32_t child = 0; child < 2 && !node->count; child++)
            mm_bounds_include(&node->box, &tree->nodes[node->first + child].box);
    }
    return true;
}

void mm_box_tree_release(struct mm_box_tree *tree, struct mm_memory *memory)
{
    mm_free(memory, tree->nodes);
    mm_free(memory, tree->items);
    *tree = (struct mm_box_tree){0};
}

void mm_locate_point(const struct mm_vec3 points[3], struct mm_vec3 point, double *s, double *t)
{
    struct mm_vec3 first = mm_vec3_sub(points[1], points[0]);
    struct mm_vec3 last = mm_vec3_sub(points[2], points[0]);
    struct mm_vec3 facet = mm_vec3_cross(first, last);
    struct mm_vec3 turned = mm_vec3_cross(facet, mm_vec3_sub(point, points[0]));
    double scale = 1 / mm_vec3_dot(facet, facet);
    *s = mm_vec3_dot(turned, last) * scale;
    *t = -mm_vec3_dot(turned, first) * scale;
}

/* Distances from here on are squared. */

static double to_segment(struct mm_vec3 point, struct mm_vec3 from, struct mm_vec3 to)
{
    struct mm_vec3 edge = mm_vec3_sub(to, from), offset = mm_vec3_sub(point, from);
    double along = mm_vec3_dot(offset, edge) / mm_vec3_dot(edge, edge);
    struct mm_vec3 gap = mm_vec3_add_scaled(offset, edge, -MM_MIN(MM_MAX(along, 0), 1));
    return mm_vec3_dot(gap, gap);
}

static double to_triangle(const struct mm_skin *skin, uint32_t triangle, struct mm_vec3 point,
                          const struct mm_vec3 *facing)
{
    if (facing && mm_vec3_dot(*facing, mm_skin_facet(skin, triangle)) <= 0)
        return INFINITY;
    struct mm_vec3 points[3];
    mm_skin_points(skin, triangle, points);
    double s, t;
    mm_locate_point(points, point, &s, &t);
    bool outside[3] = {t<0, s + t> 1, s < 0};
    if (!outside[0] && !outside[1] && !outside[2]) {
        struct mm_vec3 gap = mm_vec3_sub(point, mm_point_within(points, s, t));
        return mm_vec3_dot(gap, gap);
    }
    double least = INFINITY;
    for (int k = 0; k < 3; k++) {
        double distance = outside[k] ? to_segment(point, points[k], points[(k + 1) % 3]) : least;
        least = MM_MIN(least, distance);
    }
    return least;
}

static inline double to_box(const struct mm_bounds *box, struct mm_vec3 point)
{
    double sum = 0, at[3] = {point.x, point.y, point.z};
    for (int axis = 0; axis < 3; axis++) {
        double low = box->min[axis], high = box->max[axis];
        double inside = MM_MAX(at[axis], low), gap = at[axis] - MM_MIN(inside, high);
        sum += gap * gap;
    }
    return sum;
}

double mm_box_tree_nearest(struct mm_box_tree *tree, struct mm_vec3 point,
                           const struct mm_vec3 *facing, double enough)
{
    struct visit {
        uint32_t node;
        double distance;
    } stack[MOST_DEPTH + 2];
    stack[0] = (struct visit){0, 0};
    double least = to_triangle(&tree->skin, tree->last, point, facing);
    for (size_t waiting = 1; waiting && least > enough * enough;) {
        struct visit visit = stack[--waiting];
        if (visit.distance >= least)
            continue;
        const struct mm_box_node *node = &tree->nodes[visit.node];
        for (uint32_t i = node->first; i < node->first + node->count; i++) {
            double distance = to_triangle(&tree->skin, tree->items[i].triangle, point, facing);
            if (distance < least) {
                least = distance;
                tree->last = tree->items[i].triangle;
            }
        }
        if (node->count)
            continue;
        struct visit a = {node->first, to_box(&tree->nodes[node->first].box, point)};
        struct visit b = {node->first + 1, to_box(&tree->nodes[node->first + 1].box, point)};
        stack[waiting++] = a.distance < b.distance ? b : a;
        stack[waiting++] = a.distance < b.distance ? a : b;
    }
    return sqrt(least);
}
