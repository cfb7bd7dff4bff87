/* `stl`: binary. A facet is its normal, its three corners and two zero bytes. */
#include "base/size.h"
#include "formats/plan.h"
#include "geometry/vec3.h"

#include <string.h>

enum { HEADER_SIZE = 80, FACET_SIZE = 50 };

/* Lines are long enough to spread the cost of a call over a grid's row, and short enough that
 * scattered corners waste little. */
enum { LINE_VERTICES = 16, SLOT_BITS = 7, SLOTS = 1 << SLOT_BITS };

/* Direct-mapped, by a hash, so that no width of grid makes its rows evict each other. */
struct position_cache {
    const struct mm_packer *packer;
    uint32_t lines[SLOTS];
    float positions[SLOTS][LINE_VERTICES][3];
};

/* Valid until the next call. */
static const float *position_of(struct position_cache *cache, uint32_t vertex)
{
    uint32_t line = vertex / LINE_VERTICES, slot = line * 0x9E3779B1U >> (32 - SLOT_BITS);
    if (cache->lines[slot] != line) {
        uint32_t first = line * LINE_VERTICES, left = cache->packer->source->vertex_count - first;
        mm_pack_vertices(cache->packer, 0, first, MM_MIN(left, LINE_VERTICES),
                         cache->positions[slot]);
        cache->lines[slot] = line;
    }
    return cache->positions[slot][vertex % LINE_VERTICES];
}

static void write_facet(struct position_cache *cache, const uint32_t vertices[3], double outward,
                        uint8_t *out)
{
    struct mm_vec3 corners[3];
    for (size_t i = 0; i < 3; i++) {
        const float *position = position_of(cache, vertices[i]);
        corners[i] = (struct mm_vec3){position[0], position[1], position[2]};
        memcpy(out + 12 * (i + 1), position, 12);
    }
    struct mm_vec3 across =
        mm_vec3_cross(mm_vec3_sub(corners[1], corners[0]), mm_vec3_sub(corners[2], corners[0]));
    double length = mm_vec3_length(across);
    across = mm_vec3_scale(across, length > 0 ? outward / length : 0);
    const float normal[3] = {mm_to_float(across.x), mm_to_float(across.y), mm_to_float(across.z)};
    memcpy(out, normal, sizeof normal);
    out[FACET_SIZE - 2] = out[FACET_SIZE - 1] = 0;
}

static void make_facets(const void *state, uint32_t unused, uint64_t first, size_t count, void *out)
{
    (void)unused;
    struct position_cache cache;
    cache.packer = state;
    memset(cache.lines, 0xFF, sizeof cache.lines);

    /* Swapping corners turns their cross product inward, and so does a mirror. */
    const struct mm_space_rule *rule = &mm_space_rules[cache.packer->space];
    double outward = rule->swaps_corners ? -rule->tangent_sign : rule->tangent_sign;
    for (size_t done = 0; done < count; done += MM_BLOCK) {
        uint32_t run = (uint32_t)MM_MIN(count - done, MM_BLOCK), triangles[MM_BLOCK][3];
        mm_pack_triangles(cache.packer, (uint32_t)(first + done), run, 0, triangles);
        for (uint32_t i = 0; i < run; i++)
            write_facet(&cache, triangles[i], outward, (uint8_t *)out + (done + i) * FACET_SIZE);
    }
}

static bool lay_out(struct mm_plan *plan, struct mm_error *err)
{
    /* Readers take a file that starts with "solid" for text. */
    static const char header[HEADER_SIZE] = "meshmill binary STL";
    static const struct mm_layout_buffer positions = {12, 1, {{MM_POSITION, MM_FLOAT32X3, 0}}};
    if (!mm_plan_fixed_packer(plan, &positions, 1, err))
        return false;
    struct mm_builder builder = mm_plan_builder(plan, err);
    mm_add_bytes(&builder, header, sizeof header);
    mm_add_words(&builder, &plan->source->triangle_count, 1);
    mm_add_records(&builder, (struct mm_records){.make = make_facets,
                                                 .state = &plan->packer,
                                                 .size = FACET_SIZE,
                                                 .count = plan->source->triangle_count});
    return mm_plan_finish(plan, &builder);
}

static void least_bytes(const struct mm_request *request, struct mm_output_limit *limit)
{
    (void)request;
    limit->triangle_bytes = FACET_SIZE;
}

static uint64_t items(const struct mm_source *source)
{
    return source->part_count;
}

const struct mm_file_format mm_stl_format = {
    .media_type = "model/stl",
    .least_bytes = least_bytes,
    .items = items,
    .lay_out = lay_out,
};
