#include "geometry/flat_triangles.h"
#include "geometry/weld.h"
#include "ops/op.h"
#include "ops/reduce/refit.h"

struct weld {
    double tolerance;
};

static const struct mm_param params[] = {
    {MM_REAL(struct weld, tolerance), MM_LENGTH_OR_ZERO, .preset = {1e-5}, .usual = {0, 0.1},
     .help = "Positions that are this close become one, whatever their normals, uvs "
             "and colours. None moves further. 0 only merges vertices that are already equal."},
    {0},
};

struct welding {
    struct mm_model *model;
    double tolerance;
};

static bool snap(struct mm_work *work, void *state, size_t index, struct mm_error *err)
{
    (void)index;
    const struct welding *welding = state;
    return mm_snap_positions(welding->model, welding->tolerance, work, err) &&
           mm_clear_flat_triangles(welding->model, &work->memory, err) &&
           mm_refit(welding->model, work, err);
}

static bool apply(const void *options, struct mm_model *model, struct mm_findings *findings,
                  struct mm_work *work, struct mm_error *err)
{
    (void)findings;
    struct welding *welding = mm_alloc(&work->memory, 1, sizeof *welding, err);
    if (!welding)
        return false;
    *welding = (struct welding){model, ((const struct weld *)options)->tolerance};
    return mm_work_add(work, snap, welding, 1, 15 * (uint64_t)model->vertex_count, err);
}

static const char *const examples[] = {
    "{\"generator\": \"uv_sphere\", \"ops\": [{\"op\": \"weld\", \"tolerance\": 0.08}]}",
    NULL,
};

const struct mm_op mm_weld_op = {
    .name = "weld",
    .description = "Closes cracks by snapping nearby positions together, then merges the vertices "
                   "that are equal and drops the triangles that have no area left.",
    .revision = 1,
    .params = params,
    .options_size = sizeof(struct weld),
    .examples = examples,
    .apply = apply,
};
