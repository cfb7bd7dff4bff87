#include "generators/hex/data.h"

#include "base/json_writer.h"
#include "geometry/vec3.h"

static void write_places(const struct mm_hex_scene *scene, struct mm_text *out)
{
    const struct mm_hex_world *world = scene->world;
    mm_json_array(out, "center");
    for (int32_t number = 0; number < world->count && !out->failed; number++) {
        struct mm_hex_cell cell = mm_hex_cell_of(world, number);
        float centre[] = {mm_to_float(mm_hex_x(cell)), mm_to_float(mm_hex_height(scene, cell)),
                          mm_to_float(-MM_HEX_ROW_PITCH * cell.row)};
        mm_json_floats(out, NULL, centre, 3);
    }
    mm_json_array_end(out);
    mm_json_array(out, "axial");
    for (int32_t number = 0; number < world->count && !out->failed; number++) {
        struct mm_hex_cell cell = mm_hex_cell_of(world, number);
        mm_json_array(out, NULL);
        mm_json_int(out, NULL, cell.column - cell.row / 2);
        mm_json_int(out, NULL, cell.row);
        mm_json_array_end(out);
    }
    mm_json_array_end(out);
}

static void write_bytes(struct mm_text *out, const char *key, const void *values, int32_t count)
{
    mm_json_array(out, key);
    for (int32_t number = 0; number < count && !out->failed; number++)
        mm_json_int(out, NULL, ((const int8_t *)values)[number]);
    mm_json_array_end(out);
}

void mm_hex_write_data(const struct mm_hex_scene *scene, struct mm_text *out)
{
    const struct mm_hex_world *world = scene->world;
    mm_json_int(out, "columns", world->columns);
    mm_json_int(out, "rows", world->rows);
    mm_json_int(out, "land_cells", world->land_cells);
    mm_json_int(out, "land_shortfall", world->land_target - world->land_cells);
    if (world->wrap)
        mm_json_double(out, "period", scene->period);
    mm_json_object(out, "cells");
    write_places(scene, out);
    write_bytes(out, "elevation", world->elevation, world->count);
    write_bytes(out, "water_level", world->water_level, world->count);
    mm_json_floats(out, "moisture", world->moisture, (size_t)world->count);
    mm_json_floats(out, "temperature", world->temperature, (size_t)world->count);
    write_bytes(out, "terrain", world->terrain, world->count);
    write_bytes(out, "plants", world->plants, world->count);
    write_bytes(out, "river_in", world->river_in, world->count);
    write_bytes(out, "river_out", world->river_out, world->count);
    mm_json_object_end(out);
}
