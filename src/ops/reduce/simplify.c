/* Shares the triangles out among the pieces, simplifies each on its own, and joins them again. */
#include "ops/reduce/simplify.h"

#include "base/size.h"
#include "geometry/weld.h"
#include "ops/op.h"
#include "ops/reduce/library.h"
#include "ops/reduce/refit.h"

#include <string.h>

enum {
    ITEMS_PER_TRIANGLE = 300,
    SMALL_PIECE = 12, /* triangles, which a piece keeps if the others can make up for them */
};

struct simplify {
    double ratio, max_error;
};

static const struct mm_param params[] = {
    {MM_REAL(struct simplify, ratio), .min = 0, .max = 1, .preset = {0.5}, .usual = {0.01, 1},
     .help = "The share of the triangles to keep. More stay if max_error needs them, or if a piece "
             "would vanish or stop being a solid. With 0, max_error alone decides."},
    {MM_REAL(struct simplify, max_error), .flags = MM_OPTIONAL, MM_LENGTH_OR_ZERO,
     .usual = {0, 0.1},
     .help = "How far the new surface may lie from the old. Left out, there is no limit. The "
             "distance and the ratio that were reached are in `data`."},
    {0},
};

struct job {
    struct mm_original original;
    uint32_t target;
    struct mm_model result;
    double error;
};

struct simplifying {
    const struct simplify *options;
    struct mm_model *model;
    struct mm_findings *findings;
    struct job *jobs;                     /* one to a piece */
    uint32_t *part_of, *twin, *next_twin; /* which the jobs share out */
};

/* Counts the piece's indices from its own first vertex, which spoils them for the model. */
static bool open_piece(const struct simplifying *all, uint32_t *part, struct mm_original *original,
                       struct mm_memory *memory, struct mm_error *err)
{
    const struct mm_model *model = all->model;
    uint32_t first_part = *part;
    struct mm_part piece = mm_next_piece(model, part);
    struct mm_skin skin = {model->vertices + piece.first_vertex,
                           model->indices + 3 * (size_t)piece.first_triangle, piece.vertex_count,
                           piece.triangle_count};
    *original = (struct mm_original){
        .skin = skin,
        .parts = model->parts + first_part,
        .part_count = *part - first_part,
        .part_of = all->part_of + piece.first_vertex,
        .twin = all->twin + piece.first_vertex,
        .next_twin = all->next_twin + piece.first_vertex,
    };
    for (size_t i = 0; i < 3 * (size_t)skin.triangle_count; i++)
        skin.indices[i] -= piece.first_vertex;
    for (uint32_t i = 0; i < original->part_count; i++)
        for (uint32_t k = 0; k < original->parts[i].vertex_count; k++)
            all->part_of[original->parts[i].first_vertex + k] = i;
    if (!mm_find_twins(skin.vertices, skin.vertex_count, original->twin, memory, err))
        return false;
    for (uint32_t i = 0; i < skin.vertex_count; i++) {
        uint32_t *link = &original->next_twin[original->twin[i]];
        original->next_twin[i] = original->twin[i] == i ? MM_NO_VERTEX : *link;
        if (original->twin[i] != i)
            *link = i;
        for (int axis = 0; axis < 3; axis++)
            original->noise =
                MM_MAX(original->noise, fabsf(skin.vertices[i].position[axis]) * MM_FLOAT32_NOISE);
    }
    return mm_library_check_fans(skin.indices, skin.triangle_count, original->twin,
                                 skin.vertex_count, memory, err);
}

/* Sets each piece's target to what it keeps when all are simplified as one, so that triangles go
 * where they do most. Each is shifted a little, or the library would join those that touch. */
static bool rehearse(const struct simplifying *all, uint32_t target, struct mm_work *work,
                     struct mm_error *err)
{
    const struct mm_model *model = all->model;
    struct mm_memory *memory = &work->memory;
    uint32_t *indices = mm_alloc(memory, model->triangle_count, 3 * sizeof *indices, err);
    float *positions = mm_alloc(memory, model->vertex_count, 3 * sizeof *positions, err);
    uint32_t *piece_of = mm_alloc(memory, model->vertex_count, sizeof *piece_of, err);
    uint32_t *place_of = mm_alloc(memory, model->vertex_count, sizeof *place_of, err);
    if (!indices || !positions || !piece_of || !place_of)
        return false;
    struct mm_bounds bounds = mm_model_bounds(model);
    struct mm_vec3 corner = mm_vec3_of(bounds.min);
    double extent = mm_vec3_distance(corner, mm_vec3_of(bounds.max));
    uint32_t places = 0, *out = indices;
    for (uint32_t piece = 0; piece < model->piece_count; piece++) {
        const struct mm_original *original = &all->jobs[piece].original;
        struct mm_vec3 from = mm_vec3_add_scaled(corner, (struct mm_vec3){0.1372, 0.0917, 0.1163},
                                                 extent * piece / model->piece_count);
        for (uint32_t i = 0; i < original->skin.vertex_count; i++) {
            if (original->twin[i] != i)
                continue;
            mm_vec3_store(positions + 3 * (size_t)places,
                          mm_vec3_sub(mm_vec3_of(original->skin.vertices[i].position), from));
            piece_of[places] = piece;
            place_of[i] = places++;
        }
        for (size_t i = 0; i < 3 * (size_t)original->skin.triangle_count; i++)
            *out++ = place_of[original->twin[original->skin.indices[i]]];
    }
    float estimate;
    struct mm_bare_mesh bare = {indices, positions, model->triangle_count, places};
    if (!mm_collapse_edges(&bare, target, &estimate, work, err))
        return false;
    for (size_t i = 0; i < bare.triangle_count; i++)
        all->jobs[piece_of[indices[3 * i]]].target++;
    mm_free(memory, indices);
    mm_free(memory, positions);
    mm_free(memory, piece_of);
    mm_free(memory, place_of);
    return true;
}

/* Raises the targets of small pieces, and lowers the others' to keep the sum. */
static void spare_small_pieces(const struct simplifying *all, uint32_t target)
{
    uint32_t count = all->model->piece_count;
    uint32_t small = MM_MIN((uint32_t)SMALL_PIECE, target / MM_MAX(count, 1));
    uint64_t left = target, asked = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t least = MM_MIN(small, all->jobs[i].original.skin.triangle_count);
        all->jobs[i].target = MM_MAX(all->jobs[i].target, least);
        left -= least;
        asked += all->jobs[i].target - least;
    }
    for (uint32_t i = 0; i < count && asked > left; i++) {
        uint32_t least = MM_MIN(small, all->jobs[i].original.skin.triangle_count);
        all->jobs[i].target = least + (uint32_t)((all->jobs[i].target - least) * left / asked);
    }
}

static bool share_out(struct mm_work *work, void *state, size_t index, struct mm_error *err)
{
    (void)index;
    struct simplifying *all = state;
    const struct mm_model *model = all->model;
    struct mm_memory *memory = &work->memory;
    all->jobs = mm_zalloc(memory, model->piece_count, sizeof *all->jobs, err);
    all->part_of = mm_alloc(memory, model->vertex_count, sizeof *all->part_of, err);
    all->twin = mm_alloc(memory, model->vertex_count, sizeof *all->twin, err);
    all->next_twin = mm_alloc(memory, model->vertex_count, sizeof *all->next_twin, err);
    if (!all->jobs || !all->part_of || !all->twin || !all->next_twin)
        return false;
    for (uint32_t piece = 0, part = 0; piece < model->piece_count; piece++)
        if (!open_piece(all, &part, &all->jobs[piece].original, memory, err))
            return false;
    uint32_t target = (uint32_t)(all->options->ratio * model->triangle_count);
    if (model->piece_count == 1) {
        all->jobs[0].target = target;
        return true;
    }
    if (!rehearse(all, target, work, err))
        return false;
    spare_small_pieces(all, target);
    return true;
}

static bool simplify_piece(struct mm_work *work, void *state, size_t index, struct mm_error *err)
{
    const struct simplifying *all = state;
    struct job *job = &all->jobs[index];
    struct mm_original *original = &job->original;
    double max_error = isnan(all->options->max_error) ? INFINITY : all->options->max_error;
    struct mm_sketch sketch;
    if (!mm_box_tree_build(&original->tree, &original->skin, work, err) ||
        !mm_search_sketches(original, job->target, max_error, &sketch, work, err) ||
        !mm_dress(original, &sketch, &job->result, work, err))
        return false;
    job->error = sketch.error;
    mm_sketch_release(&sketch, &work->memory);
    mm_box_tree_release(&original->tree, &work->memory);
    return true;
}

/* `at` counts what the model holds so far. */
static void append(struct mm_model *model, const struct mm_model *piece, struct mm_model_size *at)
{
    memcpy(model->vertices + at->vertices, piece->vertices,
           piece->vertex_count * sizeof *piece->vertices);
    for (size_t i = 0; i < 3 * (size_t)piece->triangle_count; i++)
        model->indices[3 * at->triangles + i] = piece->indices[i] + (uint32_t)at->vertices;
    for (uint32_t i = 0; i < piece->part_count; i++) {
        struct mm_part *part = &model->parts[at->parts++];
        *part = piece->parts[i];
        part->first_vertex += (uint32_t)at->vertices;
        part->first_triangle += (uint32_t)at->triangles;
    }
    at->vertices += piece->vertex_count;
    at->triangles += piece->triangle_count;
}

static bool join(struct mm_work *work, void *state, size_t index, struct mm_error *err)
{
    (void)index;
    const struct simplifying *all = state;
    struct mm_model *model = all->model, old = *model;
    struct mm_model_size size = {.pieces = old.piece_count}, at = {0};
    double error = 0;
    for (uint32_t i = 0; i < old.piece_count; i++) {
        size.vertices += all->jobs[i].result.vertex_count;
        size.triangles += all->jobs[i].result.triangle_count;
        size.parts += all->jobs[i].result.part_count;
        error = MM_MAX(error, all->jobs[i].error);
    }
    if (!mm_model_allocate(model, size, &work->memory, err))
        return false;
    for (uint32_t i = 0; i < old.piece_count; i++) {
        model->pieces[i] = old.pieces[i];
        append(model, &all->jobs[i].result, &at);
        mm_model_release(&all->jobs[i].result, &work->memory);
    }
    all->findings->simplify_error += error;
    all->findings->simplify_ratio = (double)model->triangle_count / old.triangle_count;
    mm_model_release(&old, &work->memory);
    mm_free(&work->memory, all->jobs);
    mm_free(&work->memory, all->part_of);
    mm_free(&work->memory, all->twin);
    mm_free(&work->memory, all->next_twin);
    return mm_refit(model, work, err);
}

static bool apply(const void *options, struct mm_model *model, struct mm_findings *findings,
                  struct mm_work *work, struct mm_error *err)
{
    findings->simplified = true;
    findings->simplify_ratio = 1;
    if (!model->triangle_count || ((const struct simplify *)options)->ratio == 1)
        return true;
    struct simplifying *all = mm_alloc(&work->memory, 1, sizeof *all, err);
    if (!all)
        return false;
    *all = (struct simplifying){.options = options, .model = model, .findings = findings};
    uint64_t triangles = model->triangle_count, largest = 0;
    for (uint32_t part = 0; part < model->part_count;) {
        struct mm_part piece = mm_next_piece(model, &part);
        largest = MM_MAX(largest, piece.triangle_count);
    }
    return mm_work_add(work, share_out, all, 1, (model->piece_count > 1 ? 100 : 5) * triangles,
                       err) &&
           mm_work_add(work, simplify_piece, all, model->piece_count, ITEMS_PER_TRIANGLE * largest,
                       err) &&
           mm_work_add(work, join, all, 1, triangles, err);
}

static const char *const examples[] = {
    "{\"generator\": \"torus\", \"ops\": [{\"op\": \"simplify\", \"ratio\": 0.25}]}",
    "{\"generator\": \"uv_sphere\", \"resolution\": 16, \"ops\": [{\"op\": \"simplify\", "
    "\"ratio\": 0, \"max_error\": 0.02}]}",
    NULL,
};

const struct mm_op mm_simplify_op = {
    .name = "simplify",
    .description =
        "Takes away the triangles that matter least to the shape, for a level of detail. "
        "Solids stay closed and parts stay joined. Seams in uvs and normals are kept "
        "unless they stand in the way.",
    .revision = 1,
    .has_findings = true,
    .uses_meshoptimizer = true,
    .params = params,
    .options_size = sizeof(struct simplify),
    .examples = examples,
    .apply = apply,
};
