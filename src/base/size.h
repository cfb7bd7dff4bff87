/* Arithmetic on sizes. Sums and products saturate, so one comparison with a limit checks a whole
 * formula. */
#ifndef MM_BASE_SIZE_H
#define MM_BASE_SIZE_H

#include <stddef.h>
#include <stdint.h>

#define MM_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MM_MIN(a, b) ((a) < (b) ? (a) : (b))
#define MM_MAX(a, b) ((a) > (b) ? (a) : (b))

static inline uint64_t mm_size_add(uint64_t a, uint64_t b)
{
    uint64_t sum;
    return __builtin_add_overflow(a, b, &sum) ? UINT64_MAX : sum;
}

static inline uint64_t mm_size_mul(uint64_t a, uint64_t b)
{
    uint64_t product;
    return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

static inline uint64_t mm_div_up(uint64_t size, uint64_t unit)
{
    return size / unit + (size % unit != 0);
}

static inline uint64_t mm_round_up(uint64_t size, uint64_t unit)
{
    return mm_size_mul(mm_div_up(size, unit), unit);
}

#endif
