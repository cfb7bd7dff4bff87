#include "support/unit.h"

/* Not static, so that it is compiled without knowing its arguments. */
void triple_rounded(const double *exact, double *out);

__attribute__((noinline)) void triple_rounded(const double *exact, double *out)
{
    float first = (float)exact[0], second = (float)exact[1];
    out[0] = first * 3.0;
    out[1] = second * 3.0;
}

TEST(the_compiler_keeps_a_rounding_to_float32)
{
    double tripled[2];
    triple_rounded((const double[]){0.1, 0.2}, tripled);
    ck_assert(tripled[0] == 0x1.99999ap-4 * 3 && tripled[1] == 0x1.99999ap-3 * 3);
}
