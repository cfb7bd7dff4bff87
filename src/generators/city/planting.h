/* Where a city's trees stand, outside its parks. No crown reaches a building. */
#ifndef MM_GENERATORS_CITY_PLANTING_H
#define MM_GENERATORS_CITY_PLANTING_H

#include "generators/city/city.h"

/* On the pavement, wherever the block faces an avenue. */
void mm_plant_avenues(struct mm_mesh_builder *builder, const struct mm_city *city, size_t cell,
                      const struct mm_city_block *block);

/* In a courtyard, or on a lot with no building. */
void mm_plant_garden(struct mm_mesh_builder *builder, const struct mm_city *city,
                     const struct mm_lot *lot);

/* In the country round the town's outline. */
void mm_plant_woods(struct mm_mesh_builder *builder, const struct mm_city *city,
                    const struct mm_vec2 *outline, size_t count);

#endif
