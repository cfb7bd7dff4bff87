/* The Hausdorff distance, by sampling both surfaces and climbing from the samples that come near
 * the greatest distance so far. Most samples are dismissed by the first triangle that they try. */
#include "base/size.h"
#include "ops/reduce/simplify.h"

enum { CLIMB_STEPS = 12, TRIANGLES_PER_ASKING = 256 };

/* A sample that is closer than this share of the greatest distance is not followed up. */
#define PROMISING 0.7

struct survey {
    struct mm_box_tree *other;
    double greatest, noise;
};

struct sample {
    double s, t, distance;
};

static double threshold(const struct survey *survey)
{
    return MM_MAX(PROMISING * survey->greatest, survey->noise);
}

/* Makes the point *best if it is in the triangle, and further from the other surface. */
static bool try_sample(struct survey *survey, const struct mm_vec3 points[3], double s, double t,
                       struct sample *best)
{
    if (s < 0 || t < 0 || s + t > 1)
        return false;
    double distance =
        mm_box_tree_nearest(survey->other, mm_point_within(points, s, t), NULL, best->distance);
    if (distance <= best->distance)
        return false;
    *best = (struct sample){s, t, distance};
    return true;
}

static void survey_inside(struct survey *survey, const struct mm_vec3 points[3])
{
    static const double starts[][2] = {{0.5, 0}, {0.5, 0.5}, {0, 0.5}, {0.3125, 0.3125}};
    static const double ways[][2] = {{1, 0}, {-1, 0}, {0, 1}, {0, -1}, {1, -1}, {-1, 1}};
    struct sample best = {.distance = threshold(survey)};
    bool promising = false;
    for (size_t i = 0; i < MM_COUNT_OF(starts); i++)
        promising |= try_sample(survey, points, starts[i][0], starts[i][1], &best);
    if (!promising)
        return;
    double stride = 0.25;
    for (int step = 0; step < CLIMB_STEPS && stride > 0.01; step++) {
        struct sample from = best;
        bool climbed = false;
        for (size_t i = 0; i < MM_COUNT_OF(ways); i++)
            climbed |= try_sample(survey, points, from.s + stride * ways[i][0],
                                  from.t + stride * ways[i][1], &best);
        if (climbed)
            continue;
        /* What is left to gain shrinks with the stride. */
        if (best.distance < (1 - stride) * survey->greatest)
            break;
        stride /= 2;
    }
    survey->greatest = MM_MAX(survey->greatest, best.distance);
}

static bool survey_triangles(struct survey *survey, const struct mm_skin *skin,
                             struct mm_work *work, struct mm_error *err)
{
    for (uint32_t i = 0; i < skin->triangle_count; i++) {
        if (i % TRIANGLES_PER_ASKING == 0 && !mm_work_wanted(work, err))
            return false;
        struct mm_vec3 points[3];
        mm_skin_points(skin, i, points);
        survey_inside(survey, points);
    }
    return true;
}

static bool survey_vertices(struct survey *survey, const struct mm_original *original,
                            struct mm_work *work, struct mm_error *err)
{
    for (uint32_t i = 0; i < original->skin.vertex_count; i++) {
        if (i % TRIANGLES_PER_ASKING == 0 && !mm_work_wanted(work, err))
            return false;
        if (original->twin[i] != i)
            continue;
        double enough = MM_MAX(survey->greatest, survey->noise);
        double distance = mm_box_tree_nearest(
            survey->other, mm_vec3_of(original->skin.vertices[i].position), NULL, enough);
        if (distance > enough)
            survey->greatest = distance;
    }
    return true;
}

bool mm_measure_deviation(struct mm_original *original, struct mm_sketch *sketch,
                          struct mm_work *work, struct mm_error *err)
{
    struct mm_box_tree tree;
    struct survey survey = {.other = &tree, .noise = original->noise};
    if (!mm_box_tree_build(&tree, &sketch->skin, work, err) ||
        !survey_vertices(&survey, original, work, err) ||
        !survey_triangles(&survey, &original->skin, work, err))
        return false;
    mm_box_tree_release(&tree, &work->memory);
    survey.other = &original->tree;
    if (!survey_triangles(&survey, &sketch->skin, work, err))
        return false;
    sketch->error = survey.greatest;
    return true;
}
