/* Generators by name, and the values of MM_PARAM_RECIPE: {"generator": NAME, ..., "ops": [...]}. */
#ifndef MM_REQUEST_RECIPES_H
#define MM_REQUEST_RECIPES_H

#include "generators/recipe.h"
#include "request/params.h"

enum { MM_MAX_GENERATORS = 128 };

/* Lists of generators end with NULL, and so does `names`. */
void mm_generator_names(const struct mm_generator *const *generators,
                        const char *names[MM_MAX_GENERATORS + 1]);

const struct mm_generator *mm_generator_find(const struct mm_generator *const *generators,
                                             const char *name, size_t length, struct mm_error *err);

/* The one that the object's `generator` names. */
const struct mm_generator *mm_generator_read(const struct mm_generator *const *generators,
                                             const struct mm_value *object, struct mm_error *err);

/* Reads and settles. */
bool mm_recipe_read(const struct mm_value *value, struct mm_recipe *recipe,
                    struct mm_memory *memory, struct mm_error *err);

void mm_recipe_write(const struct mm_recipe *recipe, enum mm_spelling spelling, struct mm_text *out,
                     const char *key);

/* As members of the open object. The other keys are left to each generator's own schema. */
void mm_recipe_schema(struct mm_text *out);

#endif
