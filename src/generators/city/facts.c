#include "generators/city/facts.h"

#include "base/json_writer.h"
#include "generators/city/lots.h"
#include "generators/city/paving.h"

static void write_points(struct mm_text *out, const char *key, const struct mm_vec2 *points,
                         size_t count)
{
    mm_json_array(out, key);
    for (size_t i = 0; i < count; i++)
        mm_json_floats(out, NULL,
                       (const float[]){mm_to_float(points[i].x), mm_to_float(points[i].y)}, 2);
    mm_json_array_end(out);
}

struct listing {
    struct mm_text *out;
    uint32_t last_id;
};

static bool write_building(void *state, const struct mm_lot *lot,
                           const struct mm_building *building)
{
    struct listing *listing = state;
    struct mm_text *out = listing->out;
    if (!building)
        return true;
    mm_json_object(out, NULL);
    mm_json_int(out, "id", ++listing->last_id);
    write_points(out, "footprint", building->footprint, building->corner_count);
    mm_json_float(out, "base", mm_to_float(building->base));
    mm_json_float(out, "height", mm_to_float(building->height));
    mm_json_string(out, "kind", building->kind);
    mm_json_string(out, "roof", building->roof);
    write_points(out, "lot", lot->corners, lot->corner_count);
    mm_json_object_end(out);
    return true;
}

static void write_buildings(const struct mm_city *city, struct mm_text *out)
{
    struct listing listing = {.out = out};
    mm_json_array(out, "buildings");
    for (size_t cell = 0; cell < city->network.cells.count; cell++) {
        struct mm_city_block block = mm_city_block_of(city, cell);
        if (block.use == MM_BLOCK_BUILT)
            mm_block_divide(city, &block, write_building, &listing);
    }
    mm_json_array_end(out);
}

static void write_roads(const struct mm_city *city, struct mm_text *out)
{
    const struct mm_network *network = &city->network;
    mm_json_object(out, "roads");
    write_points(out, "nodes", network->nodes.at, network->nodes.count);
    mm_json_array(out, "elevations");
    for (size_t i = 0; i < network->nodes.count; i++)
        mm_json_float(
            out, NULL,
            mm_to_float(mm_relief_height(&city->relief, network->nodes.at[i]) - MM_KERB_HEIGHT));
    mm_json_array_end(out);
    mm_json_array(out, "edges");
    for (uint32_t side = 0; side < network->sides.count; side++) {
        const struct mm_street_side *street = &network->sides.at[side];
        if (!mm_side_is_first(network, side))
            continue;
        mm_json_object(out, NULL);
        mm_json_int(out, "from", street->node);
        mm_json_int(out, "to", network->sides.at[street->next].node);
        mm_json_float(out, "width", mm_to_float(mm_street_width(city, side)));
        mm_json_string(out, "kind", street->avenue ? "avenue" : "street");
        mm_json_object_end(out);
    }
    mm_json_array_end(out);
    mm_json_float(out, "pavement_width", mm_to_float(mm_pavement_width(city)));
    mm_json_object_end(out);
}

static void write_parks(const struct mm_city *city, struct mm_text *out)
{
    mm_json_array(out, "parks");
    for (size_t cell = 0; cell < city->network.cells.count; cell++) {
        struct mm_city_block block = mm_city_block_of(city, cell);
        if (block.use == MM_BLOCK_BUILT)
            continue;
        mm_json_object(out, NULL);
        mm_json_string(out, "kind", block.use == MM_BLOCK_PARK ? "park" : "square");
        write_points(out, "outline", block.land.corners, block.land.count);
        mm_json_object_end(out);
    }
    mm_json_array_end(out);
}

void mm_city_write_facts(const struct mm_city *city, struct mm_text *out)
{
    write_buildings(city, out);
    write_roads(city, out);
    write_parks(city, out);
}
