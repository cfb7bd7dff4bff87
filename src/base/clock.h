#ifndef MM_BASE_CLOCK_H
#define MM_BASE_CLOCK_H

#include <stdint.h>
#include <time.h>

#define MM_MILLISECOND UINT64_C(1000000)
#define MM_SECOND UINT64_C(1000000000)

/* Monotonic nanoseconds. For scheduling only: no output may depend on it. */
static inline uint64_t mm_clock_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * MM_SECOND + (uint64_t)now.tv_nsec;
}

#endif
