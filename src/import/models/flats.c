#include "import/models/flats.h"

/* The cosine of 0.03 degrees. */
#define COPLANAR (1 - 1.4e-7)

/* How many times larger a plane must be. Neighbouring strips of a curved face differ by less. */
#define DOMINANCE 3

/* A forest of triangles, in which each tree is a plane. */
struct plane {
    uint32_t parent;
    double area; /* of a root: the whole tree's */
};

/* The planes that use a vertex. */
struct meeting {
    uint32_t largest; /* one of its triangles */
    double area, next_area;
};

static uint32_t root_of(struct plane *planes, uint32_t triangle)
{
    while (planes[triangle].parent != triangle) {
        planes[triangle].parent = planes[planes[triangle].parent].parent;
        triangle = planes[triangle].parent;
    }
    return triangle;
}

static struct mm_vec3 facing(const struct mm_model *model, uint32_t triangle)
{
    return mm_vec3_unit(mm_model_facet(model, triangle));
}

static void rank_planes(const struct mm_model *model, struct plane *planes,
                        struct meeting *meetings)
{
    for (uint32_t i = 0; i < model->vertex_count; i++)
        meetings[i] = (struct meeting){0};
    for (uint32_t i = 0; i < model->triangle_count; i++) {
        uint32_t root = root_of(planes, i);
        double area = planes[root].area;
        for (size_t k = 0; k < 3; k++) {
            struct meeting *meeting = &meetings[model->indices[3 * (size_t)i + k]];
            if (area > meeting->area)
                *meeting = (struct meeting){i, area, meeting->area};
            else if (area > meeting->next_area && root != root_of(planes, meeting->largest))
                meeting->next_area = area;
        }
    }
}

/* Joins each triangle to the largest plane at each of its corners, if it lies in that. */
static void grow_planes(const struct mm_model *model, struct plane *planes,
                        const struct meeting *meetings)
{
    for (uint32_t i = 0; i < model->triangle_count; i++) {
        struct mm_vec3 own = facing(model, i);
        for (size_t k = 0; k < 3; k++) {
            uint32_t other = meetings[model->indices[3 * (size_t)i + k]].largest;
            uint32_t joined = root_of(planes, i), kept = root_of(planes, other);
            if (joined == kept || mm_vec3_dot(own, facing(model, other)) < COPLANAR)
                continue;
            planes[joined].parent = kept;
            planes[kept].area += planes[joined].area;
        }
    }
}

bool mm_flatten_planes(struct mm_model *model, struct mm_memory *memory, struct mm_error *err)
{
    struct plane *planes = mm_alloc(memory, model->triangle_count, sizeof *planes, err);
    struct meeting *meetings =
        planes ? mm_alloc(memory, model->vertex_count, sizeof *meetings, err) : NULL;
    if (!meetings)
        return false;
    for (uint32_t i = 0; i < model->triangle_count; i++)
        planes[i] = (struct plane){i, mm_vec3_length(mm_model_facet(model, i))};
    rank_planes(model, planes, meetings);
    /* The second round takes in the slivers that a fillet's triangles outweighed in the first. */
    for (int round = 0; round < 2; round++) {
        grow_planes(model, planes, meetings);
        rank_planes(model, planes, meetings);
    }
    for (uint32_t i = 0; i < model->vertex_count; i++)
        if (meetings[i].next_area > 0 && meetings[i].area > DOMINANCE * meetings[i].next_area)
            mm_vec3_store(model->vertices[i].normal, facing(model, meetings[i].largest));
    mm_free(memory, planes);
    mm_free(memory, meetings);
    return true;
}
