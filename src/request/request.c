#include "request/request.h"

#include "base/arena.h"
#include "base/json_writer.h"
#include "request/common.h"
#include "request/key.h"
#include "request/reader.h"
#include "request/tiling.h"

#include <stdalign.h>

enum {
    MAX_GENERATORS = 128,
    MAX_KEYS = MM_MAX_PARAMS + MM_COMMON_KEY_COUNT + MM_TILING_KEY_COUNT + 1,
};

struct stored_request {
    struct mm_request request;
    alignas(max_align_t) char options[];
};

struct reading {
    const struct mm_generator *const *generators;
    mm_parser *parse;
    const char *text;
    size_t length;
    struct mm_memory *memory;
    struct mm_error *err;
    bool tiled;
    struct stored_request *stored;
};

static void list_generators(const struct mm_generator *const *generators,
                            const char *names[MAX_GENERATORS + 1])
{
    for (size_t i = 0; i < MAX_GENERATORS && generators[i]; i++)
        *names++ = generators[i]->name;
    *names = NULL;
}

const struct mm_generator *mm_generator_find(const struct mm_generator *const *generators,
                                             const char *name, size_t length, struct mm_error *err)
{
    for (size_t i = 0; generators[i]; i++)
        if (mm_name_is(generators[i]->name, name, length))
            return generators[i];
    const char *names[MAX_GENERATORS + 1];
    list_generators(generators, names);
    mm_error_set(err, MM_ERR_UNKNOWN_GENERATOR, NULL, "unknown generator %s; %s",
                 mm_quoted(name, length).text, mm_name_advice(names, name, length).text);
    return NULL;
}

static const struct mm_generator *read_generator(const struct reading *reading,
                                                 const struct mm_value *root)
{
    struct mm_value value = mm_value_member(root, "generator");
    if (!json_is_string(value.json)) {
        const char *names[MAX_GENERATORS + 1];
        list_generators(reading->generators, names);
        mm_value_lacks_name(&value, names, reading->err);
        return NULL;
    }
    const struct mm_generator *generator =
        mm_generator_find(reading->generators, json_string_value(value.json),
                          json_string_length(value.json), reading->err);
    if (!generator)
        mm_value_blame(&value, reading->err);
    return generator;
}

static bool check_has_tiles(const struct reading *reading, const struct mm_generator *generator)
{
    if (generator->survey)
        return true;
    const char *names[MAX_GENERATORS + 1], **next = names;
    for (size_t i = 0; i < MAX_GENERATORS && reading->generators[i]; i++)
        if (reading->generators[i]->survey)
            *next++ = reading->generators[i]->name;
    *next = NULL;
    return mm_fail(reading->err, MM_ERR_UNKNOWN_GENERATOR, "/generator",
                   "the generator %s makes no tilesets; use %s", generator->name,
                   mm_name_list(names).text);
}

static bool read_values(void *state)
{
    struct reading *reading = state;
    struct mm_error *err = reading->err;
    struct mm_value root = {0};
    if (!reading->parse(reading->text, reading->length, &root, err))
        return false;
    const struct mm_generator *generator = read_generator(reading, &root);
    if (!generator ||
        !(reading->tiled ? check_has_tiles(reading, generator) : mm_tiling_refuse(&root, err)))
        return false;

    const char *names[MAX_KEYS + 1];
    struct mm_value members[MAX_KEYS];
    size_t own = mm_params_names(generator->params, names);
    mm_common_names(names + own);
    size_t count = own + MM_COMMON_KEY_COUNT;
    for (size_t i = 0; reading->tiled && i < MM_TILING_KEY_COUNT; i++)
        names[count++] = mm_tiling_names[i];
    names[count++] = "generator";
    names[count] = NULL;
    if (!mm_value_members(&root, names, members, err))
        return false;

    struct stored_request *stored =
        mm_zalloc(reading->memory, 1, sizeof *stored + generator->options_size, err);
    if (!stored)
        return false;
    reading->stored = stored;
    stored->request.recipe.generator = generator;
    stored->request.recipe.options = stored->options;
    return mm_common_read(members + own, &stored->request, reading->memory, err) &&
           (!reading->tiled ||
            mm_tiling_read(members + own + MM_COMMON_KEY_COUNT, &stored->request.tiling, err)) &&
           mm_params_read(generator->params, members, stored->options, reading->memory, err);
}

static struct mm_request *read_request(struct reading reading)
{
    struct mm_error *err = reading.err;
    if (!mm_arena_run(read_values, &reading, reading.memory, err))
        return NULL;
    struct mm_request *request = &reading.stored->request;
    if (request->recipe.generator->settle &&
        !request->recipe.generator->settle(reading.stored->options, err))
        return NULL;
    return mm_key_make(request, reading.memory, err) ? request : NULL;
}

const struct mm_request *mm_request_read(const struct mm_generator *const *generators,
                                         mm_parser *parse, const char *text, size_t length,
                                         struct mm_memory *memory, struct mm_error *err)
{
    return read_request(
        (struct reading){generators, parse, text, length, memory, err, false, NULL});
}

struct mm_request *mm_request_read_tiled(const struct mm_generator *const *generators,
                                         const char *text, size_t length, struct mm_memory *memory,
                                         struct mm_error *err)
{
    return read_request(
        (struct reading){generators, mm_parse_url, text, length, memory, err, true, NULL});
}

const struct mm_request *mm_request_from_json(const void *body, size_t length,
                                              struct mm_memory *memory, struct mm_error *err)
{
    return mm_request_read(mm_generators, mm_parse_body, body, length, memory, err);
}

const struct mm_request *mm_request_from_url(const char *target, size_t length,
                                             struct mm_memory *memory, struct mm_error *err)
{
    return mm_request_read(mm_generators, mm_parse_url, target, length, memory, err);
}

void mm_request_write(const struct mm_request *request, struct mm_text *out, const char *key)
{
    mm_json_object(out, key);
    mm_json_string(out, "generator", request->recipe.generator->name);
    for (const struct mm_param *row = request->recipe.generator->params; row->name; row++)
        mm_param_write(row, request->recipe.options, MM_SPELL_FULL, out, row->name);
    mm_common_write(request, MM_SPELL_FULL, out);
    mm_json_object_end(out);
}
