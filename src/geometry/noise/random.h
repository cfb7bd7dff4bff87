/* The random numbers that a request's seed stands for: Steele, Lea and Flood's SplitMix64.
 * Seeded worlds depend on every bit of it. */
#ifndef MM_GEOMETRY_NOISE_RANDOM_H
#define MM_GEOMETRY_NOISE_RANDOM_H

#include <stdint.h>

struct mm_random {
    uint64_t state;
};

/* `seed` is a whole number, as MM_SEED() gives. */
static inline struct mm_random mm_random_from(double seed)
{
    return (struct mm_random){(uint64_t)(int64_t)seed};
}

static inline uint32_t mm_random_bits(struct mm_random *random)
{
    uint64_t bits = random->state += 0x9E3779B97F4A7C15U;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBU;
    return (uint32_t)(bits >> 32);
}

/* From 0 up to 1, which is excluded. */
static inline double mm_random_unit(struct mm_random *random)
{
    return mm_random_bits(random) * 0x1p-32;
}

#endif
