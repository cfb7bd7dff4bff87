#include "request/key.h"

#include "request/common.h"
#include "request/unsettle.h"

#include <meshoptimizer.h>
#include <png.h>
#include <string.h>
#include <xxhash.h>
#include <zlib.h>

/* In every ETag: raise it whenever a layout or a format gives other bytes for the same source. */
enum { OUTPUT_REVISION = 1 };

static uint64_t mix_name(uint64_t seed, const char *name)
{
    return XXH3_64bits_withSeed(name, strlen(name), seed);
}

/* Another library's results may vary with its version and the CPU. */
static uint64_t mix_meshoptimizer(uint64_t seed)
{
    return mix_name(seed, MM_HOST_CPU) ^ MESHOPTIMIZER_VERSION;
}

static uint64_t mix_revision(uint64_t seed, unsigned revision)
{
    const unsigned char bytes[] = {revision & 255, revision >> 8 & 255};
    return XXH3_64bits_withSeed(bytes, sizeof bytes, seed);
}

/* All but its own generator. */
static uint64_t mix_recipe(uint64_t seed, const struct mm_recipe *recipe)
{
    struct mm_list items = mm_recipe_items(recipe);
    for (size_t i = 0; i < items.count; i++) {
        const struct mm_recipe *item = (const struct mm_recipe *)items.items + i;
        seed = mix_recipe(mix_revision(seed, item->generator->revision), item);
    }
    for (size_t i = 0; i < recipe->step_count; i++) {
        const struct mm_op *op = recipe->steps[i].op;
        seed = mix_revision(op->uses_meshoptimizer ? mix_meshoptimizer(seed) : seed, op->revision);
    }
    return seed;
}

/* What decides the bytes besides the key. */
static uint64_t revisions_of(const struct mm_request *request)
{
    uint64_t ours = (uint64_t)OUTPUT_REVISION << 32 | request->recipe.generator->revision;
    ours = mix_recipe(ours, &request->recipe);
    if (request->compression == MM_COMPRESSION_MESHOPT)
        return mix_meshoptimizer(ours);
    if (request->format == MM_FORMAT_PNG)
        return mix_name(mix_name(mix_name(ours, MM_HOST_CPU), png_get_libpng_ver(NULL)),
                        zlibVersion());
    return ours;
}

bool mm_key_make(struct mm_request *request, struct mm_memory *memory, struct mm_error *err)
{
    struct mm_text key = {.memory = memory, .err = err};
    mm_text_add(&key, request->recipe.generator->name);
    mm_text_add(&key, ".");
    mm_text_add(&key, mm_format_names[request->format]);
    size_t path_length = key.length;
    mm_settled_write(MM_SETTLED(request->recipe.generator, request->recipe.options), MM_SPELL_QUERY,
                     &key);
    mm_common_write(request, MM_SPELL_QUERY, &key);
    if (!mm_text_finish(&key))
        return false;
    if (key.length > path_length)
        key.data[path_length] = '?';

    XXH128_hash_t digest = XXH3_128bits_withSeed(key.data, key.length, revisions_of(request));
    request->key = key.data;
    request->key_length = key.length;
    request->digest[0] = digest.high64;
    request->digest[1] = digest.low64;
    return true;
}
