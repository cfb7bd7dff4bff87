/* Carries out the plans of plan.h. Steps work on whole vectors, so past a short block's end they
 * convert whatever lies there; none of it is written out. */
#include "base/wide.h"
#include "layout/plan.h"

static inline mm_wuint load_column(const unsigned char *columns, size_t column, size_t vertex)
{
    mm_wuint value;
    memcpy(&value, columns + column + 4 * vertex, sizeof value);
    return value;
}

static inline void store_column(unsigned char *columns, size_t column, size_t vertex,
                                mm_wuint value)
{
    memcpy(columns + column + 4 * vertex, &value, sizeof value);
}

static inline mm_wuint half_without_negative_zero(mm_wfloat value)
{
    mm_wuint half = mm_wto_half(value);
    return half & ~(mm_wuint)(half == 0x8000U);
}

/* `kind` is a constant in each caller, which so gets a loop of its own. */
__attribute__((always_inline)) static inline void run_step_of_kind(enum mm_step_kind kind,
                                                                   struct mm_pack_step step,
                                                                   unsigned char *columns,
                                                                   size_t count)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i += MM_LANES) {
        mm_wfloat value = (mm_wfloat)load_column(columns, step.from, i);
        mm_wuint result;
        if (kind == MM_STEP_CHANGE_SPACE) {
            result = (mm_wuint)(value * (float)step.scale + step.bias);
        } else if (kind == MM_STEP_ID_TO_FLOAT) {
            result = (mm_wuint)mm_wfrom_int((mm_wint)value);
        } else {
            result = kind == MM_STEP_HALF
                         ? half_without_negative_zero(value)
                         : (mm_wround_product(value, step.scale) - step.centre) & step.mask;
            result = load_column(columns, step.beside, i) | result << step.shift;
        }
        store_column(columns, step.to, i, result);
    }
}

static void run_step(const struct mm_pack_step *step, unsigned char *columns, size_t count)
{
    switch (step->kind) {
    case MM_STEP_CHANGE_SPACE:
        run_step_of_kind(MM_STEP_CHANGE_SPACE, *step, columns, count);
        break;
    case MM_STEP_ID_TO_FLOAT:
        run_step_of_kind(MM_STEP_ID_TO_FLOAT, *step, columns, count);
        break;
    case MM_STEP_HALF:
        run_step_of_kind(MM_STEP_HALF, *step, columns, count);
        break;
    case MM_STEP_NORMALISE:
        run_step_of_kind(MM_STEP_NORMALISE, *step, columns, count);
        break;
    }
}

/* Each of these writes two, three or four words of MM_LANES vertices. */

static inline void transpose_2(mm_wuint a, mm_wuint b, unsigned char *out)
{
    mm_wstore_quads(out, 32, MM_WSHUFFLE(a, b, 0, 4, 1, 5));
    mm_wstore_quads(out + 16, 32, MM_WSHUFFLE(a, b, 2, 6, 3, 7));
}

static inline void transpose_3(mm_wuint a, mm_wuint b, mm_wuint c, unsigned char *out)
{
    mm_wuint a0a2b0b2 = MM_WSHUFFLE(a, b, 0, 2, 4, 6);
    mm_wuint b1b3c1c3 = MM_WSHUFFLE(b, c, 1, 3, 5, 7);
    mm_wuint c0c2a1a3 = MM_WSHUFFLE(c, a, 0, 2, 5, 7);
    mm_wstore_quads(out, 48, MM_WSHUFFLE(a0a2b0b2, c0c2a1a3, 0, 2, 4, 6));
    mm_wstore_quads(out + 16, 48, MM_WSHUFFLE(b1b3c1c3, a0a2b0b2, 0, 2, 5, 7));
    mm_wstore_quads(out + 32, 48, MM_WSHUFFLE(c0c2a1a3, b1b3c1c3, 1, 3, 5, 7));
}

static inline void transpose_4(mm_wuint a, mm_wuint b, mm_wuint c, mm_wuint d, size_t stride,
                               unsigned char *out)
{
    mm_wuint ab01 = MM_WSHUFFLE(a, b, 0, 4, 1, 5), ab23 = MM_WSHUFFLE(a, b, 2, 6, 3, 7);
    mm_wuint cd01 = MM_WSHUFFLE(c, d, 0, 4, 1, 5), cd23 = MM_WSHUFFLE(c, d, 2, 6, 3, 7);
    mm_wstore_quads(out, 4 * stride, MM_WSHUFFLE(ab01, cd01, 0, 1, 4, 5));
    mm_wstore_quads(out + stride, 4 * stride, MM_WSHUFFLE(ab01, cd01, 2, 3, 6, 7));
    mm_wstore_quads(out + 2 * stride, 4 * stride, MM_WSHUFFLE(ab23, cd23, 0, 1, 4, 5));
    mm_wstore_quads(out + 3 * stride, 4 * stride, MM_WSHUFFLE(ab23, cd23, 2, 3, 6, 7));
}

/* Interleaves the columns `words` for vertices [first, end), a whole number of vectors. */
static void transpose(const unsigned char *columns, const uint16_t *words, size_t stride,
                      size_t first, size_t end, unsigned char *restrict out)
{
#define WORD(number) load_column(columns, words[number], i)
    size_t advance = MM_LANES * stride;
    if (stride == 4) {
        memcpy(out, columns + words[0] + 4 * first, 4 * (end - first));
    } else if (stride == 8) {
        for (size_t i = first; i < end; i += MM_LANES, out += advance)
            transpose_2(WORD(0), WORD(1), out);
    } else if (stride == 12) {
        for (size_t i = first; i < end; i += MM_LANES, out += advance)
            transpose_3(WORD(0), WORD(1), WORD(2), out);
    } else {
        /* The last four words may overlap the four before, so nothing is written past a vertex. */
        size_t last = stride / 4 - 4;
        for (size_t i = first; i < end; i += MM_LANES, out += advance) {
            for (size_t w = 0; w < last; w += 4)
                transpose_4(WORD(w), WORD(w + 1), WORD(w + 2), WORD(w + 3), stride, out + 4 * w);
            transpose_4(WORD(last), WORD(last + 1), WORD(last + 2), WORD(last + 3), stride,
                        out + 4 * last);
        }
    }
#undef WORD
}

static void write_block(const struct mm_buffer_plan *plan, unsigned char *columns, size_t count,
                        unsigned char *out)
{
    for (uint32_t i = 0; i < plan->step_count; i++)
        run_step(&plan->steps[i], columns, count);
    size_t stride = plan->stride, whole = count - count % MM_LANES;
    transpose(columns, plan->words, stride, 0, whole, out);
    if (whole < count) {
        unsigned char rest[MM_LANES * MM_MAX_STRIDE];
        transpose(columns, plan->words, stride, whole, whole + MM_LANES, rest);
        memcpy(out + whole * stride, rest, (count - whole) * stride);
    }
}

void MM_KERNEL(mm_write_vertices)(const struct mm_buffer_plan *plan, const struct mm_source *source,
                                  uint32_t first, uint32_t count, unsigned char *out)
{
    struct mm_columns columns;
    memset(columns.zeros, 0, sizeof columns.zeros);
    for (uint32_t done = 0; done < count; done += MM_BLOCK) {
        uint32_t batch = count - done < MM_BLOCK ? count - done : MM_BLOCK;
        mm_source_vertices(source, first + done, batch, plan->wanted, &columns.block);
        write_block(plan, (unsigned char *)&columns, batch, out + (size_t)done * plan->stride);
    }
}

enum { TRIANGLE_BATCH = 512 };

/* Turns a, b, c into a, c, b, in a vector whose lanes are these corners of their triangles. */
static inline mm_wuint load_swapped(const uint32_t *indices, mm_wint corners)
{
    mm_wfloat before = (mm_wfloat)mm_wload_uint(indices - 1);
    mm_wfloat here = (mm_wfloat)mm_wload_uint(indices);
    mm_wfloat after = (mm_wfloat)mm_wload_uint(indices + 1);
    return (mm_wuint)mm_wselect(corners == 0, here, mm_wselect(corners == 1, after, before));
}

/* Writes `count` triangles, a multiple of MM_LANES. Reads one index before them and one after. */
static void convert_triangles(struct mm_index_plan plan, const uint32_t *indices, size_t count,
                              unsigned char *out)
{
    for (const uint32_t *end = indices + 3 * count; indices < end;) {
#pragma GCC unroll 3
        for (int vector = 0; vector < 3; vector++) {
            mm_wuint value = plan.swaps_corners
                                 ? load_swapped(indices, (MM_LANE_NUMBERS + vector * MM_LANES) % 3)
                                 : mm_wload_uint(indices);
            value -= plan.base;
            if (plan.size == 2)
                mm_wstore_narrow(out, value);
            else
                memcpy(out, &value, sizeof value);
            indices += MM_LANES;
            out += (size_t)MM_LANES * plan.size;
        }
    }
}

void MM_KERNEL(mm_write_triangles)(struct mm_index_plan plan, const struct mm_source *source,
                                   uint32_t first, uint32_t count, unsigned char *out)
{
    if (count > 0 && plan.size == 4 && plan.base == 0 && !plan.swaps_corners &&
        (uintptr_t)out % alignof(uint32_t) == 0) {
        source->fill_triangles(source->state, first, count, (uint32_t *)(void *)out);
        return;
    }
    alignas(mm_wuint) uint32_t room[MM_LANES + 3 * TRIANGLE_BATCH + 1];
    uint32_t *indices = room + MM_LANES;
    size_t size = 3 * (size_t)plan.size;
    for (uint32_t done = 0; done < count; done += TRIANGLE_BATCH) {
        uint32_t batch = count - done < TRIANGLE_BATCH ? count - done : TRIANGLE_BATCH;
        size_t whole = batch - batch % MM_LANES;
        source->fill_triangles(source->state, first + done, batch, indices);
        convert_triangles(plan, indices, whole, out + done * size);
        if (whole < batch) {
            unsigned char rest[3 * sizeof(mm_wuint)];
            convert_triangles(plan, indices + 3 * whole, MM_LANES, rest);
            memcpy(out + (done + whole) * size, rest, (batch - whole) * size);
        }
    }
}
