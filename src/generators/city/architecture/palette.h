/* The colours of a district. They are 0xRRGGBB in sRGB until they are painted. */
#ifndef MM_GENERATORS_CITY_ARCHITECTURE_PALETTE_H
#define MM_GENERATORS_CITY_ARCHITECTURE_PALETTE_H

#include "base/random.h"
#include "geometry/mesh_builder.h"

enum mm_palette {
    MM_BRICK,
    MM_STUCCO,
    MM_LIMESTONE,
    MM_PAINTED,
    MM_DISTRICT_PALETTES,
    MM_OFFICES = MM_DISTRICT_PALETTES,
    MM_WORKS,
    MM_MONUMENTS,
};

struct mm_scheme {
    uint32_t wall, roof, deck, trim, glass, accent; /* `deck` is for flat roofs */
};

struct mm_scheme mm_scheme_pick(enum mm_palette palette, struct mm_random *random);

struct mm_color mm_paint(uint32_t srgb);

static inline struct mm_color mm_shaded(struct mm_color color, double factor)
{
    double r = color.r * factor, g = color.g * factor, b = color.b * factor;
    return (struct mm_color){r < 1 ? (float)r : 1, g < 1 ? (float)g : 1, b < 1 ? (float)b : 1};
}

static inline struct mm_color mm_blended(struct mm_color a, struct mm_color b, double share)
{
    return (struct mm_color){(float)(a.r * (1 - share) + b.r * share),
                             (float)(a.g * (1 - share) + b.g * share),
                             (float)(a.b * (1 - share) + b.b * share)};
}

static inline double mm_roll(struct mm_random *random, double low, double high)
{
    return low + (high - low) * mm_random_unit(random);
}

static inline bool mm_chance(struct mm_random *random, double odds)
{
    return mm_random_unit(random) < odds;
}

#endif
