#include "base/size.h"
#include "ops/reduce/simplify.h"

#include <string.h>

/* Keeping seams may cost this many times the error of ignoring them. */
#define SEAM_TOLL 2

static bool same_values(const float *a, const float *b, size_t count, float tolerance)
{
    for (size_t i = 0; i < count; i++)
        if (fabsf(a[i] - b[i]) > tolerance)
            return false;
    return true;
}

bool mm_same_side(const struct mm_original *original, uint32_t a, uint32_t b, enum mm_seams seams)
{
    const struct mm_vertex *p = &original->skin.vertices[a], *q = &original->skin.vertices[b];
    return (seams < MM_SEAMS_PARTS ||
            (original->part_of[a] == original->part_of[b] && p->id == q->id)) &&
           (seams < MM_SEAMS_TEXTURE ||
            (same_values(p->uv, q->uv, 2, 1e-6F) && same_values(p->color, q->color, 4, 1e-6F))) &&
           (seams < MM_SEAMS_SHADING || same_values(p->normal, q->normal, 3, 1e-4F));
}

/* What the library is shown: one wedge for the twins on each side of a seam. */
struct wedges {
    uint32_t *of_vertex, *vertex;
    float *positions;
    uint32_t count;
    uint32_t junctions; /* places with three or more, which the library never removes */
    uint32_t spokes;    /* the wedges of those, each of which may pin a neighbour too */
};

static void find_wedges(const struct mm_original *original, enum mm_seams seams,
                        struct wedges *wedges)
{
    wedges->count = wedges->junctions = wedges->spokes = 0;
    for (uint32_t place = 0; place < original->skin.vertex_count; place++) {
        if (original->twin[place] != place)
            continue;
        uint32_t first = wedges->count;
        for (uint32_t i = place; i != MM_NO_VERTEX; i = original->next_twin[i]) {
            uint32_t wedge = wedges->count - MM_MIN(wedges->count - first, MM_MOST_TWINS);
            while (wedge < wedges->count &&
                   !mm_same_side(original, i, wedges->vertex[wedge], seams))
                wedge++;
            wedges->of_vertex[i] = wedge;
            if (wedge < wedges->count)
                continue;
            wedges->vertex[wedges->count++] = i;
            memcpy(wedges->positions + 3 * (size_t)wedge, original->skin.vertices[place].position,
                   3 * sizeof(float));
        }
        if (wedges->count - first > 2) {
            wedges->junctions++;
            wedges->spokes += wedges->count - first;
        }
    }
}

static bool collapse_wedges(const struct mm_original *original, const struct wedges *wedges,
                            uint32_t target, struct mm_skin *out, float *estimate,
                            struct mm_work *work, struct mm_error *err)
{
    *out = original->skin;
    out->indices = mm_alloc(&work->memory, out->triangle_count, 3 * sizeof *out->indices, err);
    if (!out->indices)
        return false;
    for (size_t i = 0; i < 3 * (size_t)out->triangle_count; i++)
        out->indices[i] = wedges->of_vertex[original->skin.indices[i]];
    struct mm_bare_mesh bare = {out->indices, wedges->positions, out->triangle_count,
                                wedges->count};
    if (!mm_collapse_edges(&bare, target, estimate, work, err))
        return false;
    out->triangle_count = bare.triangle_count;
    for (size_t i = 0; i < 3 * (size_t)out->triangle_count; i++)
        out->indices[i] = wedges->vertex[out->indices[i]];
    return true;
}

/* Keeps the most seams that neither block the target nor spoil the shape. */
static bool choose_seams(const struct mm_original *original, struct wedges *wedges, uint32_t target,
                         struct mm_sketch *sketch, struct mm_work *work, struct mm_error *err)
{
    struct mm_skin seamless = {0};
    float least = 0, estimate;
    uint32_t tried = 0;
    for (int seams = MM_SEAMS_SHADING; seams >= MM_SEAMS_NONE; seams--) {
        find_wedges(original, (enum mm_seams)seams, wedges);
        if (wedges->count == tried || (seams && wedges->junctions > target))
            continue;
        tried = wedges->count;
        *sketch = (struct mm_sketch){.seams = (enum mm_seams)seams};
        if (!seams && seamless.indices)
            break;
        if (!collapse_wedges(original, wedges, target, &sketch->skin, &estimate, work, err))
            return false;
        uint32_t count = sketch->skin.triangle_count;
        bool good = !seams || (count <= target && wedges->spokes <= target / 32);
        if (!good && !seamless.indices) {
            find_wedges(original, MM_SEAMS_NONE, wedges);
            if (!collapse_wedges(original, wedges, target, &seamless, &least, work, err))
                return false;
        }
        if (good || (count <= MM_MAX(target, seamless.triangle_count) &&
                     estimate <= SEAM_TOLL * least + MM_ESTIMATE_NOISE)) {
            mm_free(&work->memory, seamless.indices);
            return true;
        }
        mm_free(&work->memory, sketch->skin.indices);
    }
    *sketch = (struct mm_sketch){.skin = seamless, .seams = MM_SEAMS_NONE};
    return true;
}

bool mm_collapse(const struct mm_original *original, uint32_t target, struct mm_sketch *sketch,
                 struct mm_work *work, struct mm_error *err)
{
    struct mm_memory *memory = &work->memory;
    uint32_t count = original->skin.vertex_count;
    struct wedges wedges = {
        .of_vertex = mm_alloc(memory, count, sizeof *wedges.of_vertex, err),
        .vertex = mm_alloc(memory, count, sizeof *wedges.vertex, err),
        .positions = mm_alloc(memory, count, 3 * sizeof *wedges.positions, err),
    };
    if (!wedges.of_vertex || !wedges.vertex || !wedges.positions ||
        !choose_seams(original, &wedges, target, sketch, work, err))
        return false;
    mm_free(memory, wedges.of_vertex);
    mm_free(memory, wedges.vertex);
    mm_free(memory, wedges.positions);
    return true;
}
