#include "base/simd.h"

#include <stdlib.h>
#include <strings.h>

bool mm_simd_enabled;

#ifdef __x86_64__
#include <cpuid.h>

__attribute__((constructor)) static void choose_kernels(void)
{
    const char *setting = getenv("MESHMILL_SIMD");
    if (setting && strcasecmp(setting, "off") == 0)
        return;
    unsigned eax, ebx, ecx, edx;
    __builtin_cpu_init();
    mm_simd_enabled = __builtin_cpu_supports("avx2") && __get_cpuid(1, &eax, &ebx, &ecx, &edx) &&
                      (ecx & bit_F16C) && (ecx & bit_FMA);
}
#endif
