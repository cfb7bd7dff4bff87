/* What a feature's properties say of a building, as OpenStreetMap's mappers and their exporters
 * spell it. What cannot be read counts as left out. */
#ifndef MM_IMPORT_BUILDING_TAGS_H
#define MM_IMPORT_BUILDING_TAGS_H

#include <jansson.h>
#include <stdint.h>

enum { MM_NO_COLOR = -1 };

struct mm_building_tags {
    double height, min_height;      /* in metres, or NaN */
    double levels, min_level;       /* or NaN */
    int32_t wall_color, roof_color; /* 0xRRGGBB in sRGB, or MM_NO_COLOR */
};

/* `properties` may be anything, or NULL. */
struct mm_building_tags mm_building_tags_of(json_t *properties);

#endif
