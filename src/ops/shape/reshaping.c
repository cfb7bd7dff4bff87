#include "ops/shape/reshaping.h"

#include "base/size.h"
#include "geometry/ranges.h"
#include "geometry/weld.h"

#include <string.h>

/* A nudge can flatten a neighbour in turn, though seldom. */
enum { MOST_PASSES = 8 };

struct mending {
    struct mm_model *model;
    atomic_bool needed;
};

static bool is_zero(struct mm_vec3 vector)
{
    return vector.x == 0 && vector.y == 0 && vector.z == 0;
}

static bool look_for_flat(void *state, uint32_t first, uint32_t end, struct mm_error *err)
{
    (void)err;
    struct mending *mending = state;
    bool found = false;
    for (uint32_t i = first; i < end && !found; i++)
        found = is_zero(mm_model_facet(mending->model, i));
    if (found)
        atomic_store(&mending->needed, true);
    return true;
}

/* Dropping three distinct points in a line would open a crack, so the first is moved off the line
 * by float32's least step. A triangle with two corners in one place leaves none. */
static bool nudge_if_in_line(float *a, const float *b, const float *c)
{
    if (!is_zero(mm_facet(a, b, c)))
        return false;
    struct mm_vec3 from = mm_vec3_of(a), middle = mm_vec3_of(b), to = mm_vec3_of(c);
    if (is_zero(mm_vec3_sub(from, middle)) || is_zero(mm_vec3_sub(middle, to)) ||
        is_zero(mm_vec3_sub(to, from)))
        return false;
    int across = 0;
    float extent = 0;
    for (int axis = 0; axis < 3; axis++) {
        extent = MM_MAX(extent, MM_MAX(fabsf(a[axis]), fabsf(b[axis])));
        if (fabsf(b[axis] - c[axis]) < fabsf(b[across] - c[across]))
            across = axis;
    }
    a[across] = mm_to_float(a[across] + extent * 0x1p-23);
    return true;
}

static bool give_area(struct mm_model *model, struct mm_memory *memory, struct mm_error *err)
{
    struct mm_vertex *vertices = model->vertices;
    uint32_t *twins = mm_alloc(memory, model->vertex_count, sizeof *twins, err);
    if (!twins || !mm_find_twins(vertices, model->vertex_count, twins, memory, err))
        return false;
    bool nudged = true;
    for (size_t pass = 0; pass < MOST_PASSES && nudged; pass++) {
        nudged = false;
        for (size_t i = 0; i < model->triangle_count; i++) {
            float *points[3];
            for (size_t k = 0; k < 3; k++)
                points[k] = vertices[twins[model->indices[3 * i + (k + pass) % 3]]].position;
            nudged |= nudge_if_in_line(points[0], points[1], points[2]);
        }
    }
    for (uint32_t i = 0; i < model->vertex_count; i++)
        memmove(vertices[i].position, vertices[twins[i]].position, sizeof vertices->position);
    mm_free(memory, twins);
    return true;
}

static bool mend(struct mm_work *work, void *state, size_t index, struct mm_error *err)
{
    (void)index;
    struct mending *mending = state;
    struct mm_model *model = mending->model;
    if (atomic_load(&mending->needed) &&
        !(give_area(model, &work->memory, err) && mm_model_compact(model, &work->memory, err)))
        return false;
    return !model->guarantees || mm_find_guarantees(model, &work->memory, err);
}

bool mm_mend_moved_model(struct mm_model *model, struct mm_work *work, struct mm_error *err)
{
    struct mending *mending = mm_zalloc(&work->memory, 1, sizeof *mending, err);
    if (!mending)
        return false;
    mending->model = model;
    return mm_add_ranges(work, look_for_flat, mending, model->triangle_count, 1, err) &&
           mm_work_add(work, mend, mending, 1, 5 * (uint64_t)model->triangle_count, err);
}

static bool reverse(void *state, uint32_t first, uint32_t end, struct mm_error *err)
{
    (void)err;
    uint32_t *indices = ((struct mm_model *)state)->indices;
    for (size_t i = first; i < end; i++) {
        uint32_t second = indices[3 * i + 1];
        indices[3 * i + 1] = indices[3 * i + 2];
        indices[3 * i + 2] = second;
    }
    return true;
}

bool mm_reverse_triangles(struct mm_model *model, struct mm_work *work, struct mm_error *err)
{
    return mm_add_ranges(work, reverse, model, model->triangle_count, 1, err);
}
