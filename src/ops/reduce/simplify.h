/* The steps of `simplify`, each of which works on one piece.
 *
 * meshoptimizer collapses edges, but stops at vertices where seams meet, may leave triangles flat
 * or folded over, and only estimates its error. So collapse.c shows it as many seams as it can
 * bear, mend.c repairs what it returns, deviation.c measures that, search.c finds the fewest
 * triangles that pass, and dress.c gives them their attributes. */
#ifndef MM_OPS_REDUCE_SIMPLIFY_H
#define MM_OPS_REDUCE_SIMPLIFY_H

#include "ops/reduce/nearest.h"

/* How many of a position's vertices are compared before giving up: a fan may have any number. */
enum { MM_MOST_TWINS = 64 };

#define MM_NO_VERTEX UINT32_MAX

/* Which differences between twins make a seam that triangles may not cross. Each adds to the last.
 */
enum mm_seams {
    MM_SEAMS_NONE,
    MM_SEAMS_PARTS,   /* and ids */
    MM_SEAMS_TEXTURE, /* uvs and colours */
    MM_SEAMS_SHADING, /* normals */
};

/* A piece as it was. Vertices are counted from its first. */
struct mm_original {
    struct mm_skin skin;
    const struct mm_part *parts;
    uint32_t part_count;
    uint32_t *part_of;   /* each vertex's, among `parts` */
    uint32_t *twin;      /* the first vertex in the same place */
    uint32_t *next_twin; /* or MM_NO_VERTEX */
    unsigned guarantees;
    double noise; /* the distance that rounding positions accounts for */
    struct mm_box_tree tree;
};

/* Fewer triangles over the same vertices. */
struct mm_sketch {
    struct mm_skin skin;
    enum mm_seams seams; /* that were kept */
    bool *strays;        /* for each triangle: it crosses one of those all the same */
    double error;
};

bool mm_same_side(const struct mm_original *original, uint32_t a, uint32_t b, enum mm_seams seams);

/* What meshoptimizer is shown. */
struct mm_bare_mesh {
    uint32_t *indices;
    float *positions;
    uint32_t triangle_count, position_count;
};

/* An estimate that meshoptimizer's float32 sums cannot tell from none. */
#define MM_ESTIMATE_NOISE 5e-4F

/* Simplifies in place, and estimates the error as a share of the extent. */
bool mm_collapse_edges(struct mm_bare_mesh *mesh, uint32_t target, float *estimate,
                       struct mm_work *work, struct mm_error *err);

/* Makes a sketch of at most `target` triangles if it can, without `strays` or `error`. */
bool mm_collapse(const struct mm_original *original, uint32_t target, struct mm_sketch *sketch,
                 struct mm_work *work, struct mm_error *err);

/* Takes out flat triangles, folds and fins without opening the surface, and sets `strays`. */
bool mm_mend(const struct mm_original *original, struct mm_sketch *sketch, struct mm_work *work,
             struct mm_error *err);

/* Sets `error` to the greatest distance from either surface to the other. */
bool mm_measure_deviation(struct mm_original *original, struct mm_sketch *sketch,
                          struct mm_work *work, struct mm_error *err);

/* The sketch nearest to `target` triangles that stays within `max_error`, is not empty, and is
 * closed if the original is. At worst that is a copy of the original. */
bool mm_search_sketches(struct mm_original *original, uint32_t target, double max_error,
                        struct mm_sketch *best, struct mm_work *work, struct mm_error *err);

void mm_sketch_release(struct mm_sketch *sketch, struct mm_memory *memory);

/* Makes a model of the sketch, without `pieces`. Some normals and tangents may not fit, or be NaN.
 */
bool mm_dress(struct mm_original *original, const struct mm_sketch *sketch, struct mm_model *out,
              struct mm_work *work, struct mm_error *err);

#endif
