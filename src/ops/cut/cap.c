#include "ops/cut/cap.h"

/* Each spot of the outline gets a corner, and in the same order. */
struct cap {
    struct mm_bench *bench;
    struct mm_capper *capper;
    struct mm_body *body;
    struct mm_view view;
    struct mm_vec3 right, down;
    struct mm_vertex vertex; /* what its corners share */
};

/* A picture on an upright face stands upright, and on a level one runs along X. */
static void choose_frame(struct cap *cap, struct mm_vec3 normal)
{
    struct mm_vec3 right = {normal.z, 0, -normal.x};
    if (mm_vec3_length(right) < 0x1p-10)
        right = mm_vec3_add_scaled((struct mm_vec3){1, 0, 0}, normal, -normal.x);
    cap->right = mm_vec3_unit(right);
    cap->down = mm_vec3_cross(cap->right, normal);
    cap->vertex = (struct mm_vertex){.tangent = {[3] = 1}, .color = {1, 1, 1, 1}};
    mm_vec3_store(cap->vertex.normal, normal);
    mm_vec3_store(cap->vertex.tangent, cap->right);
}

static bool add_spot(struct cap *cap, uint32_t point, struct mm_error *err)
{
    struct mm_memory *memory = &cap->bench->work->memory;
    const float *at = cap->body->points.at[point].at;
    float seen[2] = {at[cap->view.across] + 0.0F, at[cap->view.up] + 0.0F};
    uint64_t key;
    memcpy(&key, seen, sizeof key);
    uint32_t *hidden = mm_map_entry(&cap->capper->places, key, memory, err);
    if (!hidden)
        return false;
    /* Points that hide one another must stay apart, or the triangulator would take them for one. */
    double shift = ++*hidden * cap->bench->tolerance * 0x1p-12;
    struct mm_spot spot = {{seen[0] + shift, seen[1] + shift / 3}, MM_NONE, MM_NONE};

    cap->vertex.uv[0] = mm_to_float(mm_vec3_dot(cap->right, mm_vec3_of(at)));
    cap->vertex.uv[1] = mm_to_float(mm_vec3_dot(cap->down, mm_vec3_of(at)));
    return MM_APPEND(memory, cap->capper->filler.outline.spots, err, spot) &&
           mm_add_corner(cap->bench, cap->body, point, MM_INSIDE, &cap->vertex, err);
}

static bool find_spot(struct cap *cap, uint32_t point, uint32_t *spot, struct mm_error *err)
{
    uint32_t *known =
        mm_map_entry(&cap->capper->spot_numbers, point, &cap->bench->work->memory, err);
    if (!known)
        return false;
    bool is_new = *known == MM_NONE;
    if (is_new)
        *known = (uint32_t)cap->capper->filler.outline.spots.count;
    *spot = *known;
    return !is_new || add_spot(cap, point, err);
}

static bool cap_face(struct cap *cap, const struct mm_face *face, struct mm_error *err)
{
    struct mm_memory *memory = &cap->bench->work->memory;
    struct mm_body *body = cap->body;
    struct mm_filler *filler = &cap->capper->filler;
    struct mm_outline *outline = &filler->outline;
    uint32_t first_corner = (uint32_t)body->corners.count;
    cap->view = mm_view_along(face->plane.normal);
    choose_frame(cap, face->plane.normal);
    mm_map_clear(&cap->capper->spot_numbers);
    mm_map_clear(&cap->capper->places);
    outline->spots.count = 0;
    if (!MM_RESIZE(memory, outline->edges, face->edge_count, err))
        return false;
    for (size_t i = 0; i < face->edge_count; i++) {
        struct mm_edge edge = body->edges.at[face->first_edge + i];
        if (!find_spot(cap, edge.from, &outline->edges.at[i].from, err) ||
            !find_spot(cap, edge.to, &outline->edges.at[i].to, err))
            return false;
    }
    if (!mm_fill_outline(cap->bench, filler, body->closed, err) ||
        !MM_MAKE_ROOM(memory, body->triangles, filler->triangles.count, err))
        return false;
    for (size_t i = 0; i < filler->triangles.count; i++) {
        struct mm_triangle triangle = filler->triangles.at[i];
        for (int k = 0; k < 3; k++)
            triangle.corners[k] += first_corner;
        body->triangles.at[body->triangles.count++] = triangle;
    }
    return true;
}

bool mm_cap_faces(struct mm_bench *bench, struct mm_capper *capper, struct mm_body *body,
                  struct mm_error *err)
{
    struct cap cap = {.bench = bench, .capper = capper, .body = body};
    for (size_t i = 0; i < body->faces.count; i++)
        if (!cap_face(&cap, &body->faces.at[i], err))
            return false;
    return true;
}

void mm_capper_release(struct mm_capper *capper, struct mm_memory *memory)
{
    mm_filler_release(&capper->filler, memory);
    mm_map_release(&capper->spot_numbers, memory);
    mm_map_release(&capper->places, memory);
}
