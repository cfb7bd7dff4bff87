/* Arithmetic on points of a plane, in double precision. */
#ifndef MM_GEOMETRY_VEC2_H
#define MM_GEOMETRY_VEC2_H

#include "geometry/predicates.h"

static inline struct mm_vec2 mm_vec2_add(struct mm_vec2 a, struct mm_vec2 b)
{
    return (struct mm_vec2){a.x + b.x, a.y + b.y};
}

static inline struct mm_vec2 mm_vec2_sub(struct mm_vec2 a, struct mm_vec2 b)
{
    return (struct mm_vec2){a.x - b.x, a.y - b.y};
}

static inline struct mm_vec2 mm_vec2_scale(struct mm_vec2 a, double factor)
{
    return (struct mm_vec2){a.x * factor, a.y * factor};
}

static inline struct mm_vec2 mm_vec2_add_scaled(struct mm_vec2 a, struct mm_vec2 b, double factor)
{
    return mm_vec2_add(a, mm_vec2_scale(b, factor));
}

/* The point that lies `share` of the way from a to b. */
static inline struct mm_vec2 mm_vec2_mix(struct mm_vec2 a, struct mm_vec2 b, double share)
{
    return mm_vec2_add_scaled(a, mm_vec2_sub(b, a), share);
}

static inline double mm_vec2_dot(struct mm_vec2 a, struct mm_vec2 b)
{
    return a.x * b.x + a.y * b.y;
}

static inline double mm_vec2_cross(struct mm_vec2 a, struct mm_vec2 b)
{
    return a.x * b.y - a.y * b.x;
}

/* A quarter turn counter-clockwise. */
static inline struct mm_vec2 mm_vec2_left(struct mm_vec2 a)
{
    return (struct mm_vec2){-a.y, a.x};
}

static inline double mm_vec2_length(struct mm_vec2 a)
{
    return sqrt(mm_vec2_dot(a, a));
}

static inline double mm_vec2_distance(struct mm_vec2 a, struct mm_vec2 b)
{
    return mm_vec2_length(mm_vec2_sub(a, b));
}

/* `a` must have a length. */
static inline struct mm_vec2 mm_vec2_unit(struct mm_vec2 a)
{
    double length = mm_vec2_length(a);
    return (struct mm_vec2){a.x / length, a.y / length};
}

#endif
