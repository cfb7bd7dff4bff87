/* The key `ops`: a list of {"op": NAME, ...}. */
#ifndef MM_REQUEST_STEPS_H
#define MM_REQUEST_STEPS_H

#include "generators/recipe.h"
#include "request/params.h"

enum {
    MM_MAX_OPS = 64,   /* in the registry */
    MM_MAX_STEPS = 64, /* in one list */
};

/* Fills `names` and ends it with NULL. */
void mm_op_names(const char *names[MM_MAX_OPS + 1]);

/* NULL if there is none of that name. */
const struct mm_op *mm_op_find(const char *name, size_t length);

/* Reads and settles the recipe's steps. A name alone stands for an op with its defaults, and one op
 * for a list of one. */
bool mm_steps_read(const struct mm_value *value, struct mm_recipe *recipe, struct mm_memory *memory,
                   struct mm_error *err);

/* After mm_value_members() has refused a recipe: if its unknown key is an op's, says so instead. */
void mm_steps_claim_key(const struct mm_value *recipe, const char *const *names,
                        struct mm_error *err);

void mm_steps_write(const struct mm_recipe *recipe, enum mm_spelling spelling, struct mm_text *out,
                    const char *key);

/* As members of the open object. The other keys are left to each op's own schema. */
void mm_steps_schema(struct mm_text *out);

#endif
