#include "base/size.h"
#include "geometry/weld.h"
#include "ops/reduce/simplify.h"

#include <string.h>

enum { MOST_TRIES = 10, MOST_NUDGES = 3, LEAST_SOLID = 4 };

/* The search ends once it knows the fewest triangles to within this factor. */
#define CLOSE_ENOUGH 1.1

/* Leaves room for what the survey of the error may miss between its samples. */
#define ERROR_MARGIN 1.03

void mm_sketch_release(struct mm_sketch *sketch, struct mm_memory *memory)
{
    mm_free(memory, sketch->skin.indices);
    mm_free(memory, sketch->strays);
    *sketch = (struct mm_sketch){0};
}

static bool find_guarantees(const struct mm_skin *skin, unsigned *guarantees,
                            struct mm_memory *memory, struct mm_error *err)
{
    struct mm_part all = {.vertex_count = skin->vertex_count,
                          .triangle_count = skin->triangle_count};
    struct mm_model model = {.vertices = skin->vertices,
                             .indices = skin->indices,
                             .parts = &all,
                             .vertex_count = all.vertex_count,
                             .triangle_count = all.triangle_count,
                             .part_count = 1};
    if (!mm_find_guarantees(&model, memory, err))
        return false;
    *guarantees = model.guarantees;
    return true;
}

/* Leaves the error infinite if nothing is left, or a solid is no longer one. */
static bool try_target(struct mm_original *original, uint32_t target, struct mm_sketch *sketch,
                       struct mm_work *work, struct mm_error *err)
{
    unsigned kept;
    if (!mm_collapse(original, target, sketch, work, err) ||
        !mm_mend(original, sketch, work, err) ||
        !find_guarantees(&sketch->skin, &kept, &work->memory, err))
        return false;
    sketch->error = INFINITY;
    if (!sketch->skin.triangle_count || (original->guarantees & ~kept & MM_CLOSED))
        return true;
    return mm_measure_deviation(original, sketch, work, err);
}

static bool copy_original(const struct mm_original *original, struct mm_sketch *sketch,
                          struct mm_memory *memory, struct mm_error *err)
{
    uint32_t count = original->skin.triangle_count;
    *sketch = (struct mm_sketch){.skin = original->skin, .seams = MM_SEAMS_SHADING};
    sketch->skin.indices = mm_alloc(memory, count, 3 * sizeof(uint32_t), err);
    sketch->strays = mm_zalloc(memory, count, sizeof *sketch->strays, err);
    if (!sketch->skin.indices || !sketch->strays)
        return false;
    memcpy(sketch->skin.indices, original->skin.indices, 3 * sizeof(uint32_t) * count);
    return true;
}

/* A target between one that fails and one that passes, given the error of the latest. */
static uint32_t next_target(double fails, double passes, double latest, double error,
                            double max_error)
{
    /* On a smooth surface the error falls as the triangles grow in number. */
    double guess = latest * error / max_error * (latest == fails ? 1.05 : 0.98);
    if (isinf(error))
        guess = MM_MIN(2 * fails, sqrt(fails * passes));
    else if (!(guess > fails * 1.04 && guess < passes / 1.04))
        guess = sqrt(fails * passes);
    return (uint32_t)MM_MAX(guess, fails + 1);
}

bool mm_search_sketches(struct mm_original *original, uint32_t target, double max_error,
                        struct mm_sketch *best, struct mm_work *work, struct mm_error *err)
{
    struct mm_memory *memory = &work->memory;
    if (!find_guarantees(&original->skin, &original->guarantees, memory, err))
        return false;
    target = MM_MAX(target, original->guarantees & MM_CLOSED ? LEAST_SOLID : 1U);
    max_error /= ERROR_MARGIN;
    *best = (struct mm_sketch){0};
    uint32_t fails = 0, passes = original->skin.triangle_count;
    for (int tries = 0, nudges = 0; tries < MOST_TRIES && target < passes; tries++) {
        struct mm_sketch sketch;
        if (!try_target(original, target, &sketch, work, err))
            return false;
        double error = sketch.error;
        if (isfinite(error) && error <= max_error) {
            mm_sketch_release(best, memory);
            *best = sketch;
            passes = target;
        } else {
            mm_sketch_release(&sketch, memory);
            /* A flaw that could not be mended is chance, and may be gone a little further on. */
            if (isinf(error) && !fails && target >= 64 && nudges++ < MOST_NUDGES) {
                target -= target / 32;
                continue;
            }
            fails = target;
        }
        if (!fails || passes <= fails * CLOSE_ENOUGH)
            break;
        target = next_target(fails, passes, target, error, max_error);
    }
    return best->skin.indices || copy_original(original, best, memory, err);
}
