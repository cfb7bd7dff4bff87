/* Finds the loops in a set of edges, and which of them are holes in which. */
#ifndef MM_OPS_CUT_OUTLINE_H
#define MM_OPS_CUT_OUTLINE_H

#include "ops/cut/body.h"

struct mm_spot {
    struct mm_vec2 at;
    uint32_t first_out, depth; /* for tracing: MM_NONE between calls */
};

struct mm_loop {
    double twice_area; /* negative for a hole */
    struct mm_vec2 min, max;
    uint32_t group; /* the loop that it is a hole in, or else itself */
    uint32_t next;  /* of its group, or MM_NONE */
};

struct mm_cut_outline {
    MM_ARRAY(struct mm_spot) spots;
    MM_ARRAY(struct mm_body_edge) edges; /* between spots */

    /* The loops, as triangulate.h takes them. None passes a spot twice. */
    MM_ARRAY(uint32_t) ring_spots, ring_ends;
    MM_ARRAY(struct mm_vec2) ring_points;
    MM_ARRAY(struct mm_loop) loops; /* after grouping */

    MM_ARRAY(uint32_t) next_out, path;
};

/* Turns the edges, which it uses up, into loops. An edge and its reverse cancel. *open_chains is
 * the number of runs that lead nowhere, which are left out. */
bool mm_trace_loops(struct mm_cut_outline *outline, uint32_t *open_chains, struct mm_memory *memory,
                    struct mm_error *err);

/* Gives each hole to the smallest loop around it. */
bool mm_group_loops(struct mm_cut_outline *outline, struct mm_work *work, struct mm_error *err);

static inline uint32_t mm_ring_start(const struct mm_cut_outline *outline, size_t ring)
{
    return ring ? outline->ring_ends.at[ring - 1] : 0;
}

void mm_outline_release(struct mm_cut_outline *outline, struct mm_memory *memory);

#endif
