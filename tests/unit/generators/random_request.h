/* Seeded random values for parameter tables, as JSON. */
#ifndef TESTS_GENERATORS_RANDOM_REQUEST_H
#define TESTS_GENERATORS_RANDOM_REQUEST_H

#include "base/param.h"
#include "base/text.h"

/* Requests for a few small meshes: closed and open, smooth and flat, plain and coloured. */
extern const char *const small_shapes[];

/* One of a list that ends with NULL. */
const char *random_choice(const char *const *choices, uint64_t *seed);

/* Writes nothing for an asset. */
void write_random_value(struct mm_text *out, const struct mm_param *param, uint64_t *seed);

/* The required rows and most others, as members of the open object. */
void write_random_fields(struct mm_text *out, const struct mm_param *table, uint64_t *seed);

#endif
