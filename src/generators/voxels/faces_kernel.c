/* Greedy meshing and vertex occlusion, after Mikola Lysenko's "Meshing in a Minecraft Game" and
 * "Ambient occlusion for Minecraft-like worlds", on masks: a layer of faces is a word for each v
 * with a bit for each u. Two more such words say which faces may join the one before them, so that
 * merging never looks at a voxel. */
#include "generators/voxels/faces.h"

/* Each axis gets code of its own, in which the strides are constants. */
#define INLINE static inline __attribute__((always_inline))

enum { OCCLUSION_BITS = 8 };

struct search {
    const struct mm_voxel_mesh *mesh;
    struct mm_voxel_block block;
    mm_voxel_quads *quads;
    struct mm_memory *memory;
    struct mm_error *err;
    struct mm_voxel_masks masks;
};

/* The faces of one slice of the block that look the same way. */
struct layer {
    uint64_t rows; /* bit v: whether that row has a face. Only those rows have joins. */
    uint64_t faces[64];
    uint64_t joins_u[64], joins_v[64];
    uint64_t occlusion[64][OCCLUSION_BITS]; /* a word for each bit of a quad's */
};

INLINE uint64_t word_of(const mm_voxel_mask mask, int axis, int slice, int v)
{
    return axis == 2 ? mask[v][slice] : mask[slice][v];
}

/* `front` is the slice that the faces look into. */
INLINE void expose(struct layer *layer, const struct search *search, int axis, int slice, int front)
{
    const struct mm_voxel_masks *masks = &search->masks;
    uint64_t own = (UINT64_C(2) << search->block.size[MM_FACE_U(axis)]) - 2, rows = 0;
    int last = search->block.size[MM_FACE_V(axis)];
    layer->faces[last + 1] = 0;
    for (int v = last; v > 0; v--) {
        uint64_t faces =
            (word_of(masks->solid, axis, slice, v) & ~word_of(masks->solid, axis, front, v)) |
            (word_of(masks->filled, axis, slice, v) & ~word_of(masks->filled, axis, front, v));
        layer->faces[v] = faces & own;
        rows = 2 * rows + ((faces & own) != 0);
    }
    layer->rows = 2 * rows;
}

/* Counts, in two bits, the solid voxels round a corner. Two sides hide the one between them. */
INLINE void count_round(uint64_t count[2], uint64_t side, uint64_t other_side, uint64_t between)
{
    uint64_t both = side & other_side, one = side ^ other_side;
    count[0] = both | (one ^ between);
    count[1] = both | (one & between);
}

/* Finds a row's occlusion, and parts the faces that differ in it. */
INLINE void occlude(struct layer *layer, const mm_voxel_mask solid, int axis, int front, int v)
{
    uint64_t before = word_of(solid, axis, front, v - 1), beside = word_of(solid, axis, front, v);
    uint64_t after = word_of(solid, axis, front, v + 1), *bits = layer->occlusion[v];
    count_round(bits + 0, beside << 1, before, before << 1);
    count_round(bits + 2, beside >> 1, before, before >> 1);
    count_round(bits + 4, beside << 1, after, after << 1);
    count_round(bits + 6, beside >> 1, after, after >> 1);
    /* Neighbours agree at the corners that they share, so they are equal if neither changes along
     * the line from one to the other. */
    uint64_t varies_u = 0, varies_v = 0;
    for (int bit = 0; bit < 2; bit++) {
        varies_u |= (bits[bit] ^ bits[2 + bit]) | (bits[4 + bit] ^ bits[6 + bit]);
        varies_v |= (bits[bit] ^ bits[4 + bit]) | (bits[2 + bit] ^ bits[6 + bit]);
    }
    layer->joins_u[v] &= ~(varies_u | varies_u << 1);
    layer->joins_v[v] &= ~varies_v;
    layer->joins_v[v + 1] &= ~varies_v;
}

INLINE uint8_t occlusion_at(const struct layer *layer, int u, int v)
{
    uint64_t occlusion = 0;
#pragma GCC unroll 8
    for (int bit = 0; bit < OCCLUSION_BITS; bit++)
        occlusion |= (layer->occlusion[v][bit] >> u & 1) << bit;
    return (uint8_t)occlusion;
}

INLINE void find_joins(struct layer *layer, const struct search *search, int axis, int slice,
                       int front)
{
    const struct mm_voxel_masks *masks = &search->masks;
    uint64_t allowed = search->mesh->options.meshing == MM_MESHING_GREEDY ? UINT64_MAX : 0;
    for (uint64_t rows = layer->rows; rows; rows &= rows - 1) {
        int v = __builtin_ctzll(rows);
        layer->joins_u[v] = word_of(masks->alike[MM_FACE_U(axis)], axis, slice, v) & allowed;
        layer->joins_v[v] = word_of(masks->alike[MM_FACE_V(axis)], axis, slice, v) & allowed;
    }
    if (search->mesh->options.occlusion) {
        for (uint64_t rows = layer->rows; rows; rows &= rows - 1)
            occlude(layer, masks->solid, axis, front, __builtin_ctzll(rows));
    }
}

/* Takes the faces of `run` from the rows after v for as long as all of them join. Returns the
 * number of rows, with v. */
INLINE int extend(struct layer *layer, uint64_t run, int v)
{
    int end = v + 1;
    for (; (layer->faces[end] & layer->joins_v[end] & run) == run; end++)
        layer->faces[end] ^= run;
    return end - v;
}

/* Empties the layer into quads, each as wide as it can be and then as long. Returns their end. */
INLINE struct mm_voxel_quad *merge(struct layer *layer, const struct search *search, int axis,
                                   int slice, bool positive, struct mm_voxel_quad *out)
{
    const int u_axis = MM_FACE_U(axis), v_axis = MM_FACE_V(axis);
    const struct mm_voxel_grid *grid = &search->mesh->grid;
    const bool occluded = search->mesh->options.occlusion;
    const int32_t *first = search->block.first;
    int32_t start[3] = {first[0] - 1, first[1] - 1, first[2] - 1};
    start[axis] += slice;
    const uint8_t *cells = mm_voxel_at(grid, start[0], start[1], start[2]);
    ptrdiff_t row = grid->size[0] + 2, steps[3] = {1, row, row * (grid->size[1] + 2)};

    for (uint64_t rows = layer->rows; rows; rows &= rows - 1) {
        int v = __builtin_ctzll(rows);
        for (uint64_t left = layer->faces[v]; left; out++) {
            /* Adding the first face carries through all that join it. */
            uint64_t lowest = left & -left, joined = (left & layer->joins_u[v]) | lowest;
            uint64_t carried = joined + lowest, run = joined & ~carried;
            int u = __builtin_ctzll(left);
            left ^= run;
            out->corner[axis] = (uint16_t)(start[axis] + positive);
            out->corner[u_axis] = (uint16_t)(start[u_axis] + u);
            out->corner[v_axis] = (uint16_t)(start[v_axis] + v);
            out->size[axis] = 0;
            out->size[u_axis] = (uint8_t)(__builtin_ctzll(carried) - u);
            out->side = (uint8_t)(2 * axis + positive);
            out->material = cells[u * steps[u_axis] + v * steps[v_axis]];
            out->occlusion = occluded ? occlusion_at(layer, u, v) : 0;
            out->size[v_axis] = (uint8_t)extend(layer, run, v);
        }
    }
    return out;
}

INLINE bool search_axis(const struct search *search, int axis)
{
    const int32_t *size = search->block.size;
    uint32_t most = (uint32_t)(size[MM_FACE_U(axis)] * size[MM_FACE_V(axis)]);
    mm_voxel_quads *quads = search->quads;
    struct layer layer = {0};
    for (int slice = 1; slice <= size[axis]; slice++) {
        for (int front = slice - 1; front <= slice + 1; front += 2) {
            expose(&layer, search, axis, slice, front);
            if (!layer.rows)
                continue;
            if (!MM_MAKE_ROOM(search->memory, *quads, most, search->err))
                return false;
            find_joins(&layer, search, axis, slice, front);
            struct mm_voxel_quad *end =
                merge(&layer, search, axis, slice, front > slice, quads->at + quads->count);
            quads->count = (size_t)(end - quads->at);
        }
    }
    return true;
}

static void list_see_through(struct mm_see_through *list, const struct mm_voxel_palette *palette)
{
    list->count = 0;
    for (int material = 1; material < MM_VOXEL_MATERIALS; material++) {
        if (!palette->parts[palette->part[material]].see_through)
            continue;
        if (!list->count || list->runs[list->count - 1].last != material - 1)
            list->runs[list->count++].first = (uint8_t)material;
        list->runs[list->count - 1].last = (uint8_t)material;
    }
}

bool MM_KERNEL(mm_voxel_find_quads)(const struct mm_voxel_mesh *mesh,
                                    const struct mm_voxel_block *block, mm_voxel_quads *quads,
                                    struct mm_memory *memory, struct mm_error *err)
{
    struct search *search = mm_zalloc(memory, 1, sizeof *search, err);
    if (!search)
        return false;
    search->mesh = mesh;
    search->block = *block;
    search->quads = quads;
    search->memory = memory;
    search->err = err;

    struct mm_see_through see_through;
    list_see_through(&see_through, &mesh->palette);
    MM_KERNEL(mm_voxel_masks_read)(&search->masks, &mesh->grid, block, &see_through);
    bool found = search_axis(search, 1) && search_axis(search, 2);
    if (found) {
        MM_KERNEL(mm_voxel_masks_turn)(&search->masks, block);
        found = search_axis(search, 0);
    }
    mm_free(memory, search);
    return found;
}
