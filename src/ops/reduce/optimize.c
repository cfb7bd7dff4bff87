#include "base/size.h"
#include "geometry/weld.h"
#include "ops/op.h"
#include "ops/reduce/library.h"

#include <meshoptimizer.h>

/* How much worse the vertex cache may do for the sake of less overdraw. */
#define CACHE_SACRIFICE 1.05F

static bool reorder_part(struct mm_work *work, void *state, size_t index, struct mm_error *err)
{
    const struct mm_model *model = state;
    const struct mm_part *part = &model->parts[index];
    struct mm_vertex *vertices = model->vertices + part->first_vertex;
    uint32_t *indices = model->indices + 3 * (size_t)part->first_triangle;
    size_t corners = 3 * (size_t)part->triangle_count, count = part->vertex_count;
    for (size_t i = 0; i < corners; i++)
        indices[i] -= part->first_vertex;

    uint64_t for_triangles = 16 * (uint64_t)count + 10 * (uint64_t)corners;
    uint64_t for_vertices = (sizeof *vertices + 4) * (uint64_t)count;
    if (!mm_library_check_fans(indices, part->triangle_count, NULL, part->vertex_count,
                               &work->memory, err) ||
        !mm_library_begin(MM_MAX(for_triangles, for_vertices), &work->memory, err))
        return false;
    meshopt_optimizeVertexCache(indices, indices, corners, count);
    meshopt_optimizeOverdraw(indices, indices, corners, vertices->position, count, sizeof *vertices,
                             CACHE_SACRIFICE);
    meshopt_optimizeVertexFetch(vertices, indices, corners, vertices, count, sizeof *vertices);
    mm_library_end(&work->memory);

    for (size_t i = 0; i < corners; i++)
        indices[i] += part->first_vertex;
    return true;
}

static bool merge(struct mm_work *work, void *state, size_t index, struct mm_error *err)
{
    (void)index;
    return mm_merge_vertices(state, &work->memory, err);
}

static bool apply(const void *options, struct mm_model *model, struct mm_findings *findings,
                  struct mm_work *work, struct mm_error *err)
{
    (void)options;
    (void)findings;
    uint64_t largest = 0;
    for (uint32_t i = 0; i < model->part_count; i++)
        largest = MM_MAX(largest, model->parts[i].triangle_count);
    return mm_work_add(work, merge, model, 1, 4 * (uint64_t)model->vertex_count, err) &&
           mm_work_add(work, reorder_part, model, model->part_count, 30 * largest, err);
}

static const struct mm_param params[] = {{0}};

static const char *const examples[] = {
    "{\"generator\": \"torus\", \"ops\": [{\"op\": \"optimize\"}]}",
    NULL,
};

const struct mm_op mm_optimize_op = {
    .name = "optimize",
    .description = "Merges equal vertices and reorders each part to draw faster: for the GPU's "
                   "vertex cache, for less overdraw, and to fetch vertices in order. The "
                   "triangles stay the same. Put it last.",
    .revision = 1,
    .uses_meshoptimizer = true,
    .params = params,
    .examples = examples,
    .apply = apply,
};
