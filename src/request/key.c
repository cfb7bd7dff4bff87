#include "request/key.h"

#include "request/common.h"
#include "request/query_writer.h"

#include <meshoptimizer.h>
#include <png.h>
#include <string.h>
#include <xxhash.h>
#include <zlib.h>

/* In every ETag: raise it whenever a layout or a format gives other bytes for the same source. */
enum { OUTPUT_REVISION = 1 };

/* The search for the least that must be said to settle into a request's options. It starts from
 * those options alone, so that how they were spelt leaves no trace. */
struct search {
    const struct mm_generator *generator;
    const char *settled;
    char *said, *trial;
};

static bool is_derivable(const struct mm_param *row)
{
    return row->flags & (MM_OPTIONAL | MM_SHORTHAND);
}

static void leave_out(const struct mm_param *row, void *options)
{
    if (!(row->flags & MM_REQUIRED))
        mm_param_set_default(row, options);
}

static void shorten(const struct mm_param *row, void *options)
{
    if (row->flags & MM_SHORTHAND)
        mm_param_shorten(row, options);
}

typedef void cut_function(const struct mm_param *row, void *options);

static void cut_rows(const struct mm_param *rows, size_t count, cut_function *cut, void *options)
{
    for (size_t i = 0; i < count; i++)
        if (is_derivable(&rows[i]))
            cut(&rows[i], options);
}

/* Makes the cut if the options still settle as they did. */
static bool try_cut(struct search *search, const struct mm_param *rows, size_t count,
                    cut_function *cut)
{
    const struct mm_generator *generator = search->generator;
    memcpy(search->trial, search->said, generator->options_size);
    cut_rows(rows, count, cut, search->trial);
    struct mm_error ignored;
    if (!generator->settle(search->trial, &ignored))
        return false;
    for (const struct mm_param *row = generator->params; row->name; row++)
        if (memcmp(search->trial + row->offset, search->settled + row->offset, row->size) != 0)
            return false;
    cut_rows(rows, count, cut, search->said);
    return true;
}

static void unsettle(struct search *search, size_t row_count)
{
    const struct mm_param *rows = search->generator->params;
    memcpy(search->said, search->settled, search->generator->options_size);
    if (try_cut(search, rows, row_count, leave_out))
        return;
    /* Backwards, since later rows tend to be derived from earlier ones. */
    for (size_t i = row_count; i-- > 0;) {
        if (!is_derivable(&rows[i]))
            continue;
        if ((rows[i].flags & MM_REQUIRED) || !try_cut(search, &rows[i], 1, leave_out))
            try_cut(search, &rows[i], 1, shorten);
    }
}

static void write_pairs(const struct mm_param *table, const void *options, struct mm_text *out)
{
    for (const struct mm_param *row = table; row->name; row++) {
        if (mm_param_is_default(row, options))
            continue;
        size_t start = mm_query_begin_pair(out, row->name);
        mm_param_write(row, options, MM_SPELL_QUERY, out, NULL);
        mm_query_end_pair(out, start);
    }
}

static bool write_options(const struct mm_request *request, struct mm_text *out)
{
    const struct mm_generator *generator = request->generator;
    bool derives = false;
    size_t row_count = 0;
    for (; generator->params[row_count].name; row_count++)
        derives = derives || is_derivable(&generator->params[row_count]);
    if (!derives || !generator->settle) {
        write_pairs(generator->params, request->options, out);
        return true;
    }
    char *copies = mm_alloc(out->memory, 2, generator->options_size, out->err);
    if (!copies)
        return false;
    struct search search = {generator, request->options, copies, copies + generator->options_size};
    unsettle(&search, row_count);
    write_pairs(generator->params, search.said, out);
    mm_free(out->memory, copies);
    return true;
}

static uint64_t mix_name(uint64_t seed, const char *name)
{
    return XXH3_64bits_withSeed(name, strlen(name), seed);
}

/* What decides the bytes besides the key. Another library's may vary with its version and the CPU.
 */
static uint64_t revisions_of(const struct mm_request *request)
{
    uint64_t ours = (uint64_t)OUTPUT_REVISION << 32 | request->generator->revision;
    if (request->compression == MM_COMPRESSION_MESHOPT)
        return mix_name(ours, MM_HOST_CPU) ^ MESHOPTIMIZER_VERSION;
    if (request->format == MM_FORMAT_PNG)
        return mix_name(mix_name(mix_name(ours, MM_HOST_CPU), png_get_libpng_ver(NULL)),
                        zlibVersion());
    return ours;
}

bool mm_key_make(struct mm_request *request, struct mm_memory *memory, struct mm_error *err)
{
    struct mm_text key = {.memory = memory, .err = err};
    mm_text_add(&key, request->generator->name);
    mm_text_add(&key, ".");
    mm_text_add(&key, mm_format_names[request->format]);
    size_t path_length = key.length;
    if (!write_options(request, &key))
        return false;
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
