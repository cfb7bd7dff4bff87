/* Copies a source into a model, and shows a model as a source. */
#include "geometry/model.h"

#include "base/size.h"

#include <string.h>

struct copying {
    struct mm_model *model;
    const struct mm_source *source;
};

static void take_block(const struct mm_block *block, uint32_t count, struct mm_vertex *out)
{
    for (uint32_t i = 0; i < count; i++) {
        out[i] = (struct mm_vertex){
            {block->position[0][i], block->position[1][i], block->position[2][i]},
            {block->normal[0][i], block->normal[1][i], block->normal[2][i]},
            {block->tangent[0][i], block->tangent[1][i], block->tangent[2][i],
             block->tangent[3][i]},
            {block->uv[0][i], block->uv[1][i]},
            {block->color[0][i], block->color[1][i], block->color[2][i], block->color[3][i]},
            block->id[i],
        };
    }
}

static bool copy_chunk(struct mm_work *work, void *state, size_t index, struct mm_error *err)
{
    (void)work;
    (void)err;
    const struct copying *copying = state;
    const struct mm_source *source = copying->source;
    uint32_t start = (uint32_t)index * MM_TASK_ITEMS;
    uint32_t end = MM_MIN(start + MM_TASK_ITEMS, source->vertex_count);
    struct mm_block block;
    for (uint32_t first = start; first < end; first += MM_BLOCK) {
        uint32_t count = MM_MIN(end - first, (uint32_t)MM_BLOCK);
        mm_source_vertices(source, first, count, MM_WANT(MM_ELEVATION) - 1, &block);
        take_block(&block, count, copying->model->vertices + first);
    }
    end = MM_MIN(start + MM_TASK_ITEMS, source->triangle_count);
    if (start < end)
        source->fill_triangles(source->state, start, end - start,
                               copying->model->indices + 3 * (size_t)start);
    return true;
}

static bool start_copying(struct mm_work *work, void *state, size_t index, struct mm_error *err)
{
    (void)index;
    const struct copying *copying = state;
    const struct mm_source *source = copying->source;
    struct mm_model *model = copying->model;
    *model = (struct mm_model){
        .limit = source->limit, .has_color = source->has_color, .guarantees = source->guarantees};
    memcpy(model->origin, source->origin, sizeof model->origin);
    struct mm_model_size size = {source->vertex_count, source->triangle_count, source->part_count,
                                 source->piece_count};
    if (!mm_model_allocate(model, size, &work->memory, err))
        return false;
    for (uint32_t i = 0; i < source->part_count; i++)
        model->parts[i] = source->parts[i];
    for (uint32_t i = 0; i < source->piece_count; i++)
        model->pieces[i] = source->pieces[i];
    uint64_t most = MM_MAX(size.vertices, size.triangles);
    return mm_work_add(work, copy_chunk, state, (size_t)mm_div_up(most, MM_TASK_ITEMS),
                       2 * MM_MIN(most, (uint64_t)MM_TASK_ITEMS), err);
}

bool mm_model_from_source(struct mm_model *model, const struct mm_source *source,
                          struct mm_work *work, struct mm_error *err)
{
    struct copying *copying = mm_alloc(&work->memory, 1, sizeof *copying, err);
    if (!copying)
        return false;
    *copying = (struct copying){model, source};
    return mm_work_add(work, start_copying, copying, 1, 1, err);
}

static inline void give_rows(float (*rows)[MM_BLOCK_ROOM], int row_count,
                             const struct mm_vertex *vertices, size_t offset, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        const char *values = (const char *)&vertices[i] + offset;
        for (int row = 0; row < row_count; row++)
            memcpy(&rows[row][i], values + (size_t)row * sizeof(float), sizeof(float));
    }
}

static void fill_vertices(const void *state, uint32_t first, uint32_t count, unsigned wanted,
                          struct mm_block *out)
{
    const struct mm_vertex *vertices = ((const struct mm_model *)state)->vertices + first;
    if (wanted & MM_WANT(MM_POSITION))
        give_rows(out->position, 3, vertices, offsetof(struct mm_vertex, position), count);
    if (wanted & MM_WANT(MM_NORMAL))
        give_rows(out->normal, 3, vertices, offsetof(struct mm_vertex, normal), count);
    if (wanted & MM_WANT(MM_TANGENT))
        give_rows(out->tangent, 4, vertices, offsetof(struct mm_vertex, tangent), count);
    if (wanted & MM_WANT(MM_UV))
        give_rows(out->uv, 2, vertices, offsetof(struct mm_vertex, uv), count);
    if (wanted & MM_WANT(MM_COLOR))
        give_rows(out->color, 4, vertices, offsetof(struct mm_vertex, color), count);
    for (uint32_t i = 0; i < count && (wanted & MM_WANT(MM_ID)); i++)
        out->id[i] = vertices[i].id;
}

static void fill_triangles(const void *state, uint32_t first, uint32_t count, uint32_t *out)
{
    const struct mm_model *model = state;
    memcpy(out, model->indices + 3 * (size_t)first, 3 * sizeof *out * count);
}

static bool find_max_id(struct mm_work *work, void *state, size_t index, struct mm_error *err)
{
    (void)work;
    (void)index;
    (void)err;
    struct mm_source *source = state;
    const struct mm_model *model = source->state;
    source->max_id = 0;
    for (uint32_t i = 0; i < model->vertex_count; i++)
        source->max_id = MM_MAX(source->max_id, model->vertices[i].id);
    return true;
}

static bool show_model(struct mm_work *work, void *state, size_t index, struct mm_error *err)
{
    (void)index;
    struct mm_source *source = state;
    const struct mm_model *model = source->state;
    if (!mm_source_set_counts(source, model->vertex_count, model->triangle_count, err))
        return false;
    source->parts = model->parts;
    source->pieces = model->pieces;
    source->part_count = model->part_count;
    source->piece_count = model->piece_count;
    memcpy(source->origin, model->origin, sizeof source->origin);
    source->has_color = model->has_color;
    source->guarantees = model->triangle_count ? model->guarantees : 0;
    source->fill_vertices = fill_vertices;
    source->fill_triangles = fill_triangles;
    return mm_work_add(work, find_max_id, source, 1, model->vertex_count / 4, err) &&
           mm_source_measure(source, work, err);
}

bool mm_model_as_source(const struct mm_model *model, struct mm_source *source,
                        struct mm_work *work, struct mm_error *err)
{
    source->state = model;
    return mm_work_add(work, show_model, source, 1, 1, err);
}
