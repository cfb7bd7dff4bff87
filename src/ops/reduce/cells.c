/* meshoptimizer adds up squared distances in float32, so it cannot tell errors apart that are under
 * about 1/2000 of the extent that it is shown, and then collapses edges at random. Where such
 * errors are all that it needs, it is shown the mesh a cell at a time, in ever larger cells. */
#include "base/size.h"
#include "ops/reduce/library.h"
#include "ops/reduce/simplify.h"

#include <float.h>
#include <meshoptimizer.h>
#include <string.h>

enum { MOST_CELLS = 32, CELL_TRIANGLES = 512 };

/* The error that a cell may take on, as a share of its side. */
#define CELL_ERROR 6e-4F

/* Returns the library's estimate, or a negative number on failure. */
static float run_library(struct mm_bare_mesh *mesh, size_t target, float limit, unsigned options,
                         struct mm_work *work, struct mm_error *err)
{
    size_t corners = 3 * (size_t)mesh->triangle_count;
    uint64_t room = 96 * (uint64_t)mesh->position_count + 24 * (uint64_t)corners;
    if (!mm_work_wanted(work, err) || !mm_library_begin(room, &work->memory, err))
        return -1;
    float estimate;
    corners = meshopt_simplify(mesh->indices, mesh->indices, corners, mesh->positions,
                               mesh->position_count, 3 * sizeof(float), MM_MIN(3 * target, corners),
                               limit, options, &estimate);
    mm_library_end(&work->memory);
    mesh->triangle_count = (uint32_t)(corners / 3);
    return estimate;
}

static float extent_of(const struct mm_bare_mesh *mesh)
{
    return meshopt_simplifyScale(mesh->positions, mesh->position_count, 3 * sizeof(float));
}

struct sweep {
    struct mm_bare_mesh *mesh;
    uint32_t target;
    float low[3], extent;

    uint32_t *indices;      /* the mesh's, as they were before this sweep */
    uint32_t *first, *next; /* chains of triangles by cell: a number plus 1, or 0 */
    struct mm_bare_mesh cell;
    uint32_t *outer, *inner; /* a position's number in the mesh, and in the cell */
};

static void chain_triangles(const struct sweep *sweep, uint32_t across, double shift)
{
    size_t side = across + 1;
    memset(sweep->first, 0, side * side * side * sizeof *sweep->first);
    for (uint32_t i = sweep->mesh->triangle_count; i > 0; i--) {
        const float *position =
            sweep->mesh->positions + 3 * (size_t)sweep->indices[3 * (size_t)i - 3];
        size_t cell = 0;
        for (int axis = 0; axis < 3; axis++) {
            double share = ((double)position[axis] - sweep->low[axis]) / sweep->extent;
            cell = cell * side + MM_MIN((size_t)(share * across + shift), (size_t)across);
        }
        sweep->next[i - 1] = sweep->first[cell];
        sweep->first[cell] = i;
    }
}

static void gather_cell(struct sweep *sweep, uint32_t link)
{
    struct mm_bare_mesh *cell = &sweep->cell;
    cell->triangle_count = cell->position_count = 0;
    for (; link; link = sweep->next[link - 1], cell->triangle_count++) {
        for (size_t k = 0; k < 3; k++) {
            uint32_t outer = sweep->indices[3 * (size_t)(link - 1) + k];
            uint32_t *inner = &sweep->inner[outer];
            if (*inner >= cell->position_count || sweep->outer[*inner] != outer) {
                *inner = cell->position_count++;
                sweep->outer[*inner] = outer;
                memcpy(cell->positions + 3 * (size_t)*inner,
                       sweep->mesh->positions + 3 * (size_t)outer, 3 * sizeof(float));
            }
            cell->indices[3 * (size_t)cell->triangle_count + k] = *inner;
        }
    }
}

/* A `fair` sweep takes from each cell its share of the excess. The other takes all that it can,
 * from cells that lie across the borders which the first had to leave. */
static bool sweep_cells(struct sweep *sweep, uint32_t across, bool fair, struct mm_work *work,
                        struct mm_error *err)
{
    struct mm_bare_mesh *mesh = sweep->mesh, *cell = &sweep->cell;
    memcpy(sweep->indices, mesh->indices, 3 * sizeof(uint32_t) * mesh->triangle_count);
    chain_triangles(sweep, across, fair ? 0.125 : 0.625);
    uint32_t *out = mesh->indices;
    uint64_t waiting = mesh->triangle_count;
    for (uint32_t i = 0; waiting; i++) {
        gather_cell(sweep, sweep->first[i]);
        uint32_t count = cell->triangle_count;
        uint64_t excess = mesh->triangle_count - MM_MIN(sweep->target, mesh->triangle_count);
        uint64_t take = fair ? excess * count / waiting : MM_MIN(excess, count);
        if (take) {
            float limit = CELL_ERROR * sweep->extent / (float)across / extent_of(cell);
            if (run_library(cell, count - take, limit, meshopt_SimplifyLockBorder, work, err) < 0)
                return false;
        }
        for (size_t k = 0; k < 3 * (size_t)cell->triangle_count; k++)
            *out++ = sweep->outer[cell->indices[k]];
        mesh->triangle_count -= count - cell->triangle_count;
        waiting -= count;
    }
    return true;
}

static bool collapse_by_cells(struct mm_bare_mesh *mesh, uint32_t target, uint32_t across,
                              struct mm_work *work, struct mm_error *err)
{
    struct mm_memory *memory = &work->memory;
    uint64_t triangles = mesh->triangle_count, positions = mesh->position_count, side = across + 1;
    struct sweep sweep = {
        .mesh = mesh,
        .target = target,
        .extent = extent_of(mesh),
        .indices = mm_alloc(memory, triangles, 3 * sizeof(uint32_t), err),
        .first = mm_alloc(memory, side * side * side, sizeof(uint32_t), err),
        .next = mm_alloc(memory, triangles, sizeof(uint32_t), err),
        .cell.indices = mm_alloc(memory, triangles, 3 * sizeof(uint32_t), err),
        .cell.positions = mm_alloc(memory, positions, 3 * sizeof(float), err),
        .outer = mm_alloc(memory, positions, sizeof(uint32_t), err),
        .inner = mm_zalloc(memory, positions, sizeof(uint32_t), err),
    };
    if (!sweep.indices || !sweep.first || !sweep.next || !sweep.cell.indices ||
        !sweep.cell.positions || !sweep.outer || !sweep.inner)
        return false;
    for (size_t i = 0; i < 3 * positions; i++)
        sweep.low[i % 3] =
            i < 3 ? mesh->positions[i] : MM_MIN(sweep.low[i % 3], mesh->positions[i]);
    for (; across > 1; across /= 2)
        for (int fair = 1; fair >= 0 && mesh->triangle_count > target; fair--)
            if (!sweep_cells(&sweep, across, fair, work, err))
                return false;
    void *blocks[] = {sweep.indices,        sweep.first, sweep.next, sweep.cell.indices,
                      sweep.cell.positions, sweep.outer, sweep.inner};
    for (size_t i = 0; i < MM_COUNT_OF(blocks); i++)
        mm_free(memory, blocks[i]);
    return mesh->triangle_count <= target || run_library(mesh, target, FLT_MAX, 0, work, err) >= 0;
}

bool mm_collapse_edges(struct mm_bare_mesh *mesh, uint32_t target, float *estimate,
                       struct mm_work *work, struct mm_error *err)
{
    uint32_t count = mesh->triangle_count, across = 1;
    while (across < MOST_CELLS && 4 * across * across * CELL_TRIANGLES <= count)
        across *= 2;
    size_t size = 3 * sizeof(uint32_t) * count;
    uint32_t *given = mm_alloc(&work->memory, size, 1, err);
    if (!given)
        return false;
    memcpy(given, mesh->indices, size);
    *estimate = run_library(mesh, target, FLT_MAX, 0, work, err);
    bool too_fine = *estimate >= 0 && *estimate < MM_ESTIMATE_NOISE && across > 1;
    if (too_fine) {
        memcpy(mesh->indices, given, size);
        mesh->triangle_count = count;
    }
    mm_free(&work->memory, given);
    return too_fine ? collapse_by_cells(mesh, target, across, work, err) : *estimate >= 0;
}
