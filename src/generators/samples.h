/* Small assets built into the program, so that examples work wherever it runs. */
#ifndef MM_GENERATORS_SAMPLES_H
#define MM_GENERATORS_SAMPLES_H

#include "base/asset.h"

/* The id of samples/island.asc.gz: a volcanic island as a grid in degrees. */
#define MM_SAMPLE_ISLAND "9f64d2755ace5e4e2aaee7ce60c2e6438d3436267ac896d98fad4b37e0c933bb"

/* The assets to ask for this one: the built-in ones if it is among them, else `assets`. Never NULL,
 * even if `assets` is. */
const struct mm_assets *mm_assets_holding(const struct mm_assets *assets,
                                          const struct mm_asset *asset);

/* Made from the file by the build. */
extern const unsigned char mm_sample_island[];
extern const size_t mm_sample_island_size;

#endif
