/* source -> model -> each op in turn -> source */
#include "generators/recipe.h"

#include "base/json_writer.h"

enum { SITE_ITEMS = 25 };

struct making {
    struct mm_model model; /* first, since the finished source's `state` points here */
    struct mm_findings findings;
    const struct mm_recipe *recipe;
    struct mm_source *source, generated;
    size_t next_step;
    struct mm_scope scope;
};

static void write_findings(const struct mm_findings *findings, struct mm_text *out)
{
    if (findings->sites) {
        mm_json_array(out, "sites");
        for (uint32_t i = 0; i < findings->site_count; i++) {
            struct mm_vec3 site = findings->sites[i];
            mm_json_doubles(out, NULL, (double[]){site.x + 0.0, site.y + 0.0, site.z + 0.0}, 3);
        }
        mm_json_array_end(out);
    }
    if (findings->capped)
        mm_json_int(out, "missing_caps", (int64_t)findings->missing_caps);
    if (findings->simplified) {
        mm_json_object(out, "simplify");
        mm_json_double(out, "ratio", findings->simplify_ratio);
        mm_json_double(out, "error", findings->simplify_error);
        mm_json_object_end(out);
    }
}

static void write_data(const void *state, struct mm_text *out)
{
    const struct making *making = state;
    if (making->generated.write_data)
        making->generated.write_data(making->generated.state, out);
    write_findings(&making->findings, out);
}

static bool apply_step(struct mm_work *work, void *state, size_t index, struct mm_error *err)
{
    (void)index;
    struct making *making = state;
    const struct mm_op_step *step = &making->recipe->steps[making->next_step];
    making->scope = (struct mm_scope){.list = "ops", .index = making->next_step++};
    mm_work_enter(work, &making->scope);
    return step->op->apply(step->options, &making->model, &making->findings, work, err);
}

static bool replace_source(struct mm_work *work, void *state, size_t index, struct mm_error *err)
{
    (void)index;
    struct making *making = state;
    struct mm_source *source = making->source;
    making->generated = *source;
    *source = (struct mm_source){
        .limit = source->limit,
        .write_data = write_data,
        .data_items = source->data_items + (uint64_t)making->findings.site_count * SITE_ITEMS,
    };
    return mm_model_as_source(&making->model, source, work, err);
}

bool mm_recipe_apply_ops(const struct mm_recipe *recipe, struct mm_source *source,
                         struct mm_work *work, struct mm_error *err)
{
    struct making *making = mm_zalloc(&work->memory, 1, sizeof *making, err);
    if (!making || !mm_model_from_source(&making->model, source, work, err))
        return false;
    making->recipe = recipe;
    making->source = source;
    for (size_t i = 0; i < recipe->step_count; i++)
        if (!mm_work_add(work, apply_step, making, 1, 1, err))
            return false;
    return mm_work_add(work, replace_source, making, 1, 1, err);
}

bool mm_recipe_prepare(const struct mm_recipe *recipe, struct mm_source *source,
                       struct mm_work *work, struct mm_error *err)
{
    if (!recipe->step_count)
        return recipe->generator->prepare(recipe->options, source, work, err);
    source->data_only = false;
    return recipe->generator->prepare(recipe->options, source, work, err) &&
           mm_recipe_apply_ops(recipe, source, work, err);
}
