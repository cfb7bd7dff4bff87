/* A triangle that kept to its seams keeps its vertices. Any other takes after the original triangle
 * under its middle: of the vertices at each corner it picks the one most like that. */
#include "base/size.h"
#include "geometry/weld.h"
#include "ops/reduce/simplify.h"

#include <string.h>

#define FLAT_COSINE (1 - 1e-6)

struct dressing {
    struct mm_original *original;
    const struct mm_sketch *sketch;
    struct mm_model *out;
    uint32_t *under;  /* for each triangle that needs one, its original */
    uint32_t *placed; /* for each vertex, its number in `out` plus 1 */
    double uv_min[2], uv_max[2];
};

static enum mm_seams seams_of(const struct mm_sketch *sketch, size_t triangle)
{
    return sketch->strays[triangle] ? MM_SEAMS_NONE : sketch->seams;
}

/* A vertex with the part and id that the triangle is to have. */
static uint32_t kin_of(const struct dressing *dressing, size_t triangle)
{
    if (seams_of(dressing->sketch, triangle) >= MM_SEAMS_PARTS)
        return dressing->sketch->skin.indices[3 * triangle];
    return dressing->original->skin.indices[3 * (size_t)dressing->under[triangle]];
}

static bool is_flat_shaded(const struct mm_skin *skin, size_t triangle)
{
    struct mm_vec3 facing = mm_vec3_unit(mm_skin_facet(skin, triangle));
    for (size_t k = 0; k < 3; k++)
        if (mm_vec3_dot(facing, mm_vec3_of(mm_skin_corner(skin, triangle, k)->normal)) <
            FLAT_COSINE)
            return false;
    return true;
}

/* What a triangle would look like if its original went on as far as its corners. */
struct likeness {
    struct mm_vec3 facing;
    bool flat;
    double uv[3][2], uv_span;
};

static double uv_gap(const double a[2], double u, double v)
{
    return fabs(a[0] - u) + fabs(a[1] - v);
}

static struct likeness likeness_of(const struct dressing *dressing, size_t triangle)
{
    const struct mm_skin *skin = &dressing->original->skin;
    uint32_t under = dressing->under[triangle];
    struct likeness like = {
        .facing = mm_vec3_unit(mm_skin_facet(&dressing->sketch->skin, triangle)),
        .flat = is_flat_shaded(skin, under),
        .uv_span = 1e-9,
    };
    struct mm_vec3 points[3], corners[3];
    mm_skin_points(skin, under, points);
    mm_skin_points(&dressing->sketch->skin, triangle, corners);
    for (size_t k = 0; k < 3; k++) {
        double s, t;
        mm_locate_point(points, corners[k], &s, &t);
        for (size_t axis = 0; axis < 2; axis++) {
            double value = (1 - s - t) * mm_skin_corner(skin, under, 0)->uv[axis] +
                           s * mm_skin_corner(skin, under, 1)->uv[axis] +
                           t * mm_skin_corner(skin, under, 2)->uv[axis];
            like.uv[k][axis] =
                MM_MIN(MM_MAX(value, dressing->uv_min[axis]), dressing->uv_max[axis]);
        }
        like.uv_span += uv_gap(like.uv[0], like.uv[k][0], like.uv[k][1]);
    }
    return like;
}

static struct mm_vertex dress_corner(const struct dressing *dressing, size_t triangle,
                                     size_t corner, const struct likeness *like)
{
    const struct mm_original *original = dressing->original;
    const struct mm_vertex *vertices = original->skin.vertices;
    enum mm_seams seams = seams_of(dressing->sketch, triangle);
    uint32_t own = dressing->sketch->skin.indices[3 * triangle + corner];
    uint32_t kin = seams ? own : kin_of(dressing, triangle), best = seams ? own : MM_NO_VERTEX;
    double best_score = -INFINITY;
    uint32_t twin = original->twin[own];
    for (int i = 0; i < MM_MOST_TWINS && twin != MM_NO_VERTEX; i++) {
        const struct mm_vertex *vertex = &vertices[twin];
        double score = mm_vec3_dot(like->facing, mm_vec3_of(vertex->normal)) -
                       uv_gap(like->uv[corner], vertex->uv[0], vertex->uv[1]) / like->uv_span;
        if (score > best_score &&
            mm_same_side(original, twin, kin, MM_MAX(seams, MM_SEAMS_PARTS))) {
            best = twin;
            best_score = score;
        }
        twin = original->next_twin[twin];
    }

    struct mm_vertex vertex = vertices[best == MM_NO_VERTEX ? kin : best];
    memcpy(vertex.position, vertices[own].position, sizeof vertex.position);
    /* A uv from beyond a seam would drag the whole texture across the triangle. */
    if (best == MM_NO_VERTEX ||
        (seams < MM_SEAMS_TEXTURE &&
         uv_gap(like->uv[corner], vertex.uv[0], vertex.uv[1]) > like->uv_span / 4))
        for (size_t axis = 0; axis < 2; axis++)
            vertex.uv[axis] = mm_to_float(like->uv[corner][axis]);
    if (like->flat && mm_vec3_dot(like->facing, mm_vec3_of(vertex.normal)) < FLAT_COSINE) {
        mm_vec3_store(vertex.normal, like->facing);
        vertex.tangent[0] = NAN;
    }
    return vertex;
}

static void add_triangle(const struct dressing *dressing, size_t triangle)
{
    struct mm_model *out = dressing->out;
    uint32_t *corners = out->indices + 3 * (size_t)out->triangle_count++;
    if (seams_of(dressing->sketch, triangle) == MM_SEAMS_SHADING) {
        for (size_t k = 0; k < 3; k++) {
            uint32_t vertex = dressing->sketch->skin.indices[3 * triangle + k];
            if (!dressing->placed[vertex]) {
                out->vertices[out->vertex_count++] = dressing->original->skin.vertices[vertex];
                dressing->placed[vertex] = out->vertex_count;
            }
            corners[k] = dressing->placed[vertex] - 1;
        }
        return;
    }
    struct likeness like = likeness_of(dressing, triangle);
    for (size_t k = 0; k < 3; k++) {
        corners[k] = out->vertex_count++;
        out->vertices[corners[k]] = dress_corner(dressing, triangle, k, &like);
    }
}

/* Also counts the triangles that need one. */
static bool find_originals(const struct dressing *dressing, uint64_t *count, struct mm_work *work,
                           struct mm_error *err)
{
    const struct mm_skin *skin = &dressing->sketch->skin;
    struct mm_box_tree *tree = &dressing->original->tree;
    for (size_t i = 0; i < skin->triangle_count; i++) {
        if (seams_of(dressing->sketch, i) == MM_SEAMS_SHADING)
            continue;
        if (++*count % 256 == 0 && !mm_work_wanted(work, err))
            return false;
        struct mm_vec3 points[3], facing = mm_skin_facet(skin, i);
        mm_skin_points(skin, i, points);
        struct mm_vec3 middle = mm_point_within(points, 1.0 / 3, 1.0 / 3);
        if (isinf(mm_box_tree_nearest(tree, middle, &facing, 0)))
            mm_box_tree_nearest(tree, middle, NULL, 0);
        dressing->under[i] = tree->last;
    }
    return true;
}

static void find_uv_range(struct dressing *dressing)
{
    const struct mm_skin *skin = &dressing->original->skin;
    for (uint32_t i = 0; i < skin->vertex_count; i++) {
        for (size_t axis = 0; axis < 2; axis++) {
            double value = skin->vertices[i].uv[axis];
            dressing->uv_min[axis] = i ? MM_MIN(dressing->uv_min[axis], value) : value;
            dressing->uv_max[axis] = i ? MM_MAX(dressing->uv_max[axis], value) : value;
        }
    }
}

/* `links` has a zero for each part and then for each triangle, to chain the triangles by part. */
static void add_parts(const struct dressing *dressing, uint32_t *links)
{
    const struct mm_original *original = dressing->original;
    struct mm_model *out = dressing->out;
    uint32_t *next = links + original->part_count;
    for (uint32_t i = dressing->sketch->skin.triangle_count; i > 0; i--) {
        uint32_t *first = &links[original->part_of[kin_of(dressing, i - 1)]];
        next[i - 1] = *first;
        *first = i;
    }
    for (uint32_t i = 0; i < original->part_count; i++) {
        struct mm_part part = original->parts[i];
        part.first_vertex = out->vertex_count;
        part.first_triangle = out->triangle_count;
        for (uint32_t link = links[i]; link; link = next[link - 1])
            add_triangle(dressing, link - 1);
        part.vertex_count = out->vertex_count - part.first_vertex;
        part.triangle_count = out->triangle_count - part.first_triangle;
        if (part.triangle_count)
            out->parts[out->part_count++] = part;
    }
}

bool mm_dress(struct mm_original *original, const struct mm_sketch *sketch, struct mm_model *out,
              struct mm_work *work, struct mm_error *err)
{
    struct mm_memory *memory = &work->memory;
    uint64_t triangles = sketch->skin.triangle_count, redone = 0;
    struct dressing dressing = {
        .original = original,
        .sketch = sketch,
        .out = out,
        .under = mm_zalloc(memory, triangles, sizeof *dressing.under, err),
        .placed = mm_zalloc(memory, original->skin.vertex_count, sizeof *dressing.placed, err),
    };
    uint32_t *links = mm_zalloc(memory, original->part_count + triangles, sizeof *links, err);
    if (!dressing.under || !dressing.placed || !links ||
        !find_originals(&dressing, &redone, work, err))
        return false;
    /* The output limit is for the merged vertices, so it waits until the pieces are joined. */
    *out = (struct mm_model){.limit.max_bytes = UINT64_MAX};
    uint64_t vertices = 3 * redone + MM_MIN(3 * (triangles - redone), original->skin.vertex_count);
    if (!mm_model_allocate(
            out, (struct mm_model_size){vertices, triangles, original->part_count, 0}, memory, err))
        return false;
    out->vertex_count = out->triangle_count = out->part_count = 0;
    find_uv_range(&dressing);
    add_parts(&dressing, links);
    mm_free(memory, dressing.under);
    mm_free(memory, dressing.placed);
    mm_free(memory, links);
    return mm_merge_vertices(out, memory, err);
}
