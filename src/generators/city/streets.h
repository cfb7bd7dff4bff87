/* The styles of street network. Each fills an empty network with a town that is centred on zero and
 * reaches no further than `reach` along either axis. */
#ifndef MM_GENERATORS_CITY_STREETS_H
#define MM_GENERATORS_CITY_STREETS_H

#include "base/random.h"
#include "generators/city/network.h"

typedef void mm_street_style(struct mm_network *network, double reach, double block_size,
                             struct mm_random *random);

mm_street_style mm_lay_grid_streets, mm_lay_radial_streets, mm_lay_organic_streets;

#endif
