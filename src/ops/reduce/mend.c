/* A triangle whose corners are in a line cannot just be dropped, as that would open the surface.
 * Turning its long edge removes it, and the same move undoes a fold:
 *
 *         c                c
 *       /   \            / | \
 *      a --- b    ->    a  |  b
 *       \   /            \ | /
 *         d                d
 *
 * An edge has the number of the corner that it starts from. */
#include "base/size.h"
#include "ops/reduce/simplify.h"

#include <stdlib.h>

enum { MOST_PASSES = 32, MOST_TURNS = 256 };

#define NO_EDGE SIZE_MAX
#define FOLDED_COSINE (-0.9)

struct mending {
    const struct mm_original *original;
    struct mm_sketch *sketch;
    size_t *opposite; /* NO_EDGE unless exactly two triangles share the edge, one each way */
};

static size_t after(size_t edge)
{
    return edge % 3 == 2 ? edge - 2 : edge + 1;
}

static size_t before(size_t edge)
{
    return after(after(edge));
}

static uint32_t place_at(const struct mending *mending, size_t corner)
{
    return mending->original->twin[mending->sketch->skin.indices[corner]];
}

static const float *position_at(const struct mending *mending, size_t corner)
{
    return mm_skin_corner(&mending->sketch->skin, 0, corner)->position;
}

struct sorted_edge {
    uint32_t low, high, apex;
    bool downwards;
    size_t number;
};

static int compare_edges(const void *left, const void *right)
{
    const struct sorted_edge *a = left, *b = right;
    if (a->low != b->low)
        return a->low < b->low ? -1 : 1;
    if (a->high != b->high)
        return a->high < b->high ? -1 : 1;
    if (a->apex != b->apex)
        return a->apex < b->apex ? -1 : 1;
    return (a->number > b->number) - (a->number < b->number);
}

static bool same_ends(const struct sorted_edge *a, const struct sorted_edge *b)
{
    return a->low == b->low && a->high == b->high;
}

/* Marks the fins of a solid: pairs of triangles that lie back to back. */
static void find_fins(const struct sorted_edge *edges, size_t count, bool *dropped)
{
    for (size_t i = 0; i + 1 < count; i++) {
        const struct sorted_edge *a = &edges[i], *b = a + 1;
        if (same_ends(a, b) && a->apex == b->apex && a->downwards != b->downwards &&
            !dropped[a->number / 3] && !dropped[b->number / 3])
            dropped[a->number / 3] = dropped[b->number / 3] = true;
    }
}

static bool link_edges(const struct mending *mending, bool *dropped, struct mm_memory *memory,
                       struct mm_error *err)
{
    size_t count = 3 * (size_t)mending->sketch->skin.triangle_count, kept = 0;
    struct sorted_edge *edges = mm_alloc(memory, count, sizeof *edges, err);
    if (!edges)
        return false;
    for (size_t i = 0; i < count; i++) {
        uint32_t from = place_at(mending, i), to = place_at(mending, after(i));
        edges[i] = (struct sorted_edge){MM_MIN(from, to), MM_MAX(from, to),
                                        place_at(mending, before(i)), from > to, i};
        mending->opposite[i] = NO_EDGE;
        dropped[i / 3] |= from == to;
    }
    qsort(edges, count, sizeof *edges, compare_edges);
    if (mending->original->guarantees)
        find_fins(edges, count, dropped);
    for (size_t i = 0; i < count; i++)
        if (!dropped[edges[i].number / 3])
            edges[kept++] = edges[i];
    for (size_t i = 0, end = 0; i < kept; i = end) {
        while (end < kept && same_ends(&edges[i], &edges[end]))
            end++;
        if (end - i == 2 && edges[i].downwards != edges[i + 1].downwards) {
            mending->opposite[edges[i].number] = edges[i + 1].number;
            mending->opposite[edges[i + 1].number] = edges[i].number;
        }
    }
    mm_free(memory, edges);
    return true;
}

/* Whether the corner is seen to have an edge to `place`, going round it both ways. */
static bool is_joined(const struct mending *mending, size_t corner, uint32_t place)
{
    for (int way = 0; way < 2; way++) {
        size_t at = corner;
        for (int turn = 0; turn < MOST_TURNS; turn++) {
            if (place_at(mending, after(at)) == place || place_at(mending, before(at)) == place)
                return true;
            size_t across = mending->opposite[way ? at : before(at)];
            if (across == NO_EDGE)
                break;
            at = way ? after(across) : across;
            if (at == corner)
                return false;
        }
    }
    return false;
}

static double gap(const float a[3], const float b[3])
{
    return mm_vec3_distance(mm_vec3_of(a), mm_vec3_of(b));
}

/* Whether c lies between a and b, but for rounding. */
static bool is_between(const float a[3], const float b[3], const float c[3], double noise)
{
    double length = gap(a, b);
    return mm_vec3_length(mm_facet(a, b, c)) <= noise * length && gap(a, c) < length &&
           gap(b, c) < length;
}

static bool should_turn(const struct mending *mending, size_t edge, size_t other)
{
    const float *a = position_at(mending, edge), *b = position_at(mending, other);
    const float *c = position_at(mending, before(edge)), *d = position_at(mending, before(other));
    if (is_between(a, b, c, mending->original->noise))
        return gap(c, d) < gap(a, b) ||
               mm_vec3_length(mm_facet(b, a, d)) > mending->original->noise * gap(a, b);
    struct mm_vec3 own = mm_facet(a, b, c), beside = mm_facet(b, a, d);
    if (mm_vec3_dot(own, beside) >= 0)
        return false;
    double own_area = mm_vec3_length(own), beside_area = mm_vec3_length(beside);
    return mm_vec3_dot(own, beside) < FOLDED_COSINE * own_area * beside_area &&
           own_area <= beside_area &&
           mm_vec3_length(mm_facet(c, a, d)) + mm_vec3_length(mm_facet(d, b, c)) <
               0.999999 * (own_area + beside_area);
}

static void pair_edges(const struct mending *mending, size_t edge, size_t other)
{
    mending->opposite[edge] = other;
    if (other != NO_EDGE)
        mending->opposite[other] = edge;
}

/* abc and bad become adc and bcd, which lie where bad did. */
static void turn_edge(const struct mending *mending, size_t edge, size_t other)
{
    uint32_t *indices = mending->sketch->skin.indices;
    bool *strays = mending->sketch->strays;
    bool stray = strays[edge / 3] || strays[other / 3] || indices[edge] != indices[after(other)] ||
                 indices[other] != indices[after(edge)];
    strays[edge / 3] = strays[other / 3] = stray;
    indices[after(edge)] = indices[before(other)];
    indices[after(other)] = indices[before(edge)];
    size_t beyond_bc = mending->opposite[after(edge)], beyond_ad = mending->opposite[after(other)];
    pair_edges(mending, edge, beyond_ad);
    pair_edges(mending, other, beyond_bc);
    pair_edges(mending, after(edge), after(other));
}

static bool turn_edges(const struct mending *mending)
{
    bool turned = false;
    for (size_t edge = 0; edge < 3 * (size_t)mending->sketch->skin.triangle_count; edge++) {
        size_t other = mending->opposite[edge];
        if (other == NO_EDGE || !should_turn(mending, edge, other))
            continue;
        uint32_t apex = place_at(mending, before(other));
        if (apex == place_at(mending, before(edge)) || is_joined(mending, before(edge), apex))
            continue;
        turn_edge(mending, edge, other);
        turned = true;
    }
    return turned;
}

static void drop_triangles(struct mm_sketch *sketch, const bool *dropped)
{
    struct mm_skin *skin = &sketch->skin;
    size_t kept = 0;
    for (size_t i = 0; i < skin->triangle_count; i++) {
        struct mm_vec3 facet = mm_skin_facet(skin, i);
        if (dropped[i] || mm_vec3_dot(facet, facet) == 0)
            continue;
        for (size_t k = 0; k < 3; k++)
            skin->indices[3 * kept + k] = skin->indices[3 * i + k];
        sketch->strays[kept++] = sketch->strays[i];
    }
    skin->triangle_count = (uint32_t)kept;
}

bool mm_mend(const struct mm_original *original, struct mm_sketch *sketch, struct mm_work *work,
             struct mm_error *err)
{
    struct mm_memory *memory = &work->memory;
    uint32_t count = sketch->skin.triangle_count;
    struct mending mending = {original, sketch, mm_alloc(memory, count, 3 * sizeof(size_t), err)};
    bool *dropped = mm_zalloc(memory, count, sizeof *dropped, err);
    sketch->strays = mm_zalloc(memory, count, sizeof *sketch->strays, err);
    if (!mending.opposite || !dropped || !sketch->strays ||
        !link_edges(&mending, dropped, memory, err))
        return false;
    for (int pass = 0; pass < MOST_PASSES && turn_edges(&mending); pass++)
        if (!mm_work_wanted(work, err))
            return false;
    drop_triangles(sketch, dropped);
    mm_free(memory, mending.opposite);
    mm_free(memory, dropped);
    return true;
}
