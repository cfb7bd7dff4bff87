/* A request taken as far as its source, with no format, so that its size is the test's choice. */
#ifndef TESTS_GENERATORS_PREPARED_H
#define TESTS_GENERATORS_PREPARED_H

#include "unit/generators/checker/checker.h"

struct prepared {
    struct mm_budget budget;
    struct mm_work work;
    struct mm_source source;
};

/* `request` is a JSON object, or what follows /v1/mesh/ in a URL. A mesh of over `max_vertices` is
 * refused as too large. Release *prepared whatever the result. */
bool try_prepare(struct prepared *prepared, const char *request, uint64_t max_vertices,
                 struct mm_error *err);

/* The same with no limit; a failure fails the test. */
void prepare(struct prepared *prepared, const char *request);

void prepared_release(struct prepared *prepared);

/* The mesh of a request, given as a printf format, once it has passed the mesh checker. */
struct arrays checked_mesh(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Fails the test unless the values are exactly those listed. */
#define EXPECT_FLOATS(values, ...)                               \
    expect_floats(#values, values, (const float[]){__VA_ARGS__}, \
                  sizeof((const float[]){__VA_ARGS__}) / sizeof(float), 0)

void expect_floats(const char *name, const float *values, const float *expected, size_t count,
                   double tolerance);

#endif
