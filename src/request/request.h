/* A request, read and validated: every default filled in, and one canonical spelling. */
#ifndef MM_REQUEST_REQUEST_H
#define MM_REQUEST_REQUEST_H

#include "generators/recipe.h"
#include "layout/layout.h"
#include "layout/space.h"

enum mm_format {
    MM_FORMAT_GLB,
    MM_FORMAT_GLTF,
    MM_FORMAT_BIN,
    MM_FORMAT_JSON,
    MM_FORMAT_OBJ,
    MM_FORMAT_STL,
    MM_FORMAT_PLY,
    MM_FORMAT_PNG,
};

extern const char *const mm_format_names[]; /* ends with NULL */

enum mm_compression { MM_COMPRESSION_NONE, MM_COMPRESSION_MESHOPT };

/* Values of `buffer` besides a vertex buffer's number. */
enum { MM_BUFFER_ALL = -1, MM_BUFFER_INDEX = -2 };

enum mm_resource { MM_RESOURCE_MESH, MM_RESOURCE_TILE, MM_RESOURCE_TILESET };

enum mm_place_kind { MM_PLACE_NONE, MM_PLACE_GIVEN, MM_PLACE_SOURCE };

/* What a request below /v1/tiles/ has besides a mesh's keys: see tiles.h. */
struct mm_tiling {
    struct mm_tile tile; /* or the root of the tileset */
    double extent;       /* NaN if left out */
    enum mm_place_kind place;
    double longitude, latitude; /* with MM_PLACE_GIVEN */

    const char *name;       /* of the whole tileset, as it is signed: "terrain?seed=2" */
    const char *link_query; /* what each URI in a tileset ends with */
    size_t secret_length;   /* of the signature, and its expiry, that end the key */
};

struct mm_request {
    struct mm_recipe recipe;

    enum mm_format format;
    struct mm_layout layout;
    enum mm_index_format index_format;
    enum mm_space space;
    int buffer;
    bool descriptor;
    enum mm_compression compression;
    int32_t image_size[2]; /* width and height in pixels */
    double view[2];        /* azimuth and elevation in degrees */
    bool wireframe;

    enum mm_resource resource;
    struct mm_tiling tiling; /* zeros for a mesh */

    /* The GET twin below /v1/mesh/, percent-encoded, with the values that differ from their
     * defaults in a fixed order: "plane.bin?resolution=64,32". Equal requests have equal keys, and
     * reading a key gives the same request again. A tile's or tileset's is its URL below
     * /v1/tiles/. */
    const char *key;
    size_t key_length;
    /* 128 bits over the key and the revision of everything that decides the bytes. */
    uint64_t digest[2];
};

/* The readers take hostile input, from any thread. The request and all that it points to are
 * allocated from `memory`; the input is only borrowed. NULL, with *err set, on failure. */

/* A JSON object in UTF-8 or UTF-16, with or without a byte-order mark. */
const struct mm_request *mm_request_from_json(const void *body, size_t length,
                                              struct mm_memory *memory, struct mm_error *err);

/* What follows /v1/mesh/ in a URL, still percent-encoded: "plane.glb?size=4,2". */
const struct mm_request *mm_request_from_url(const char *target, size_t length,
                                             struct mm_memory *memory, struct mm_error *err);

/* Writes the request as a JSON object with every default filled in. */
void mm_request_write(const struct mm_request *request, struct mm_text *out, const char *key);

#endif
