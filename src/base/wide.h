/* Wide floats and integers for kernels (see simd.h): 8 lanes with AVX2, else 4.
 * C's operators work lane by lane; a comparison gives an mm_wint of 0 or -1. */
#ifndef MM_BASE_WIDE_H
#define MM_BASE_WIDE_H

#include "base/simd.h"

#include <stdint.h>
#include <string.h>

#ifdef __SSE2__
#include <immintrin.h>
#endif

#ifdef MM_KERNEL_AVX2
enum { MM_LANES = 8 };
#define MM_LANE_NUMBERS ((mm_wint){0, 1, 2, 3, 4, 5, 6, 7})
#else
enum { MM_LANES = 4 };
#define MM_LANE_NUMBERS ((mm_wint){0, 1, 2, 3})
#endif

typedef float mm_wfloat __attribute__((vector_size(4 * MM_LANES)));
typedef int32_t mm_wint __attribute__((vector_size(4 * MM_LANES)));
typedef uint32_t mm_wuint __attribute__((vector_size(4 * MM_LANES)));

/* Loads and stores need no alignment. */
static inline mm_wfloat mm_wload(const float *from)
{
    mm_wfloat value;
    memcpy(&value, from, sizeof value);
    return value;
}

static inline void mm_wstore(float *to, mm_wfloat value)
{
    memcpy(to, &value, sizeof value);
}

static inline mm_wuint mm_wload_uint(const uint32_t *from)
{
    mm_wuint value;
    memcpy(&value, from, sizeof value);
    return value;
}

static inline void mm_wstore_uint(uint32_t *to, mm_wuint value)
{
    memcpy(to, &value, sizeof value);
}

static inline mm_wfloat mm_wsplat(float value)
{
    return value - (mm_wfloat){0};
}

static inline mm_wfloat mm_wfrom_int(mm_wint value)
{
    return __builtin_convertvector(value, mm_wfloat);
}

/* Rounds toward zero. The value must fit: CPUs disagree about those that do not. */
static inline mm_wint mm_wtruncate(mm_wfloat value)
{
    return __builtin_convertvector(value, mm_wint);
}

static inline mm_wfloat mm_wselect(mm_wint mask, mm_wfloat if_set, mm_wfloat if_clear)
{
#ifdef MM_KERNEL_AVX2
    return _mm256_blendv_ps(if_clear, if_set, (mm_wfloat)mask);
#else
    return (mm_wfloat)((mask & (mm_wint)if_set) | (~mask & (mm_wint)if_clear));
#endif
}

/* a < b ? a : b, so that zeros of either sign compare alike on every CPU. */
static inline mm_wfloat mm_wmin(mm_wfloat a, mm_wfloat b)
{
#if defined(MM_KERNEL_AVX2)
    return _mm256_min_ps(a, b);
#elif defined(__SSE2__)
    return _mm_min_ps(a, b);
#else
    return mm_wselect(a < b, a, b);
#endif
}

static inline mm_wfloat mm_wmax(mm_wfloat a, mm_wfloat b)
{
#if defined(MM_KERNEL_AVX2)
    return _mm256_max_ps(a, b);
#elif defined(__SSE2__)
    return _mm_max_ps(a, b);
#else
    return mm_wselect(a > b, a, b);
#endif
}

static inline mm_wfloat mm_wsqrt(mm_wfloat value)
{
#if defined(MM_KERNEL_AVX2)
    return _mm256_sqrt_ps(value);
#elif defined(__SSE2__)
    return _mm_sqrt_ps(value);
#else
    for (int lane = 0; lane < MM_LANES; lane++)
        value[lane] = __builtin_sqrtf(value[lane]);
    return value;
#endif
}

#endif
