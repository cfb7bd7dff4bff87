/* The reader behind request.h, for any list of generators (which ends with NULL). */
#ifndef MM_REQUEST_READER_H
#define MM_REQUEST_READER_H

#include "request/parse.h"
#include "request/request.h"

const struct mm_request *mm_request_read(const struct mm_generator *const *generators,
                                         mm_parser *parse, const char *text, size_t length,
                                         struct mm_memory *memory, struct mm_error *err);

/* Reads "terrain.glb?extent=4000" as the mesh that a tileset's tiles are like, and fills in the
 * tiling's extent and place, which its key leaves out. */
struct mm_request *mm_request_read_tiled(const struct mm_generator *const *generators,
                                         const char *text, size_t length, struct mm_memory *memory,
                                         struct mm_error *err);

#endif
