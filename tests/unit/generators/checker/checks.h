/* The checker's steps, in order: each may rely on those before it. */
#ifndef TESTS_CHECKER_CHECKS_H
#define TESTS_CHECKER_CHECKS_H

#include "unit/generators/checker/checker.h"

#include <stdio.h>

struct inspection {
    const struct mm_source *source;
    struct arrays mesh;
    struct fault *fault;
};

/* Records the fault, with the value false. */
#define FAULT(inspection, ...) \
    (snprintf((inspection)->fault->text, sizeof(inspection)->fault->text, __VA_ARGS__), false)

bool check_parts(const struct inspection *in);
bool check_indices(const struct inspection *in);
bool check_vertices(const struct inspection *in);
bool check_triangles(const struct inspection *in);
bool check_declared_ranges(const struct inspection *in);
bool check_guarantees(const struct inspection *in);
bool check_partial_fills(const struct inspection *in);

#endif
