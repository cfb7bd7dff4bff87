/* A mesh's primitive as a list of triangles over just the vertices that they use. */
#ifndef MM_IMPORT_MODELS_GLTF_PRIMITIVE_H
#define MM_IMPORT_MODELS_GLTF_PRIMITIVE_H

#include "geometry/source.h"
#include "import/models/gltf/accessor.h"

struct mm_gltf_primitive {
    const struct mm_gltf_accessor *attributes[MM_ATTRIBUTE_COUNT], *indices; /* NULL if absent */
    unsigned mode;
    size_t material; /* one past the file's last if it has none */
    uint32_t triangle_count;

    /* From mm_gltf_primitive_unpack(). */
    uint32_t vertex_count;
    uint32_t *vertices; /* their places in the accessors, rising */
    uint32_t *corners;  /* places in `vertices` */
};

/* Scratch for one primitive after another. Starts as zeros. */
struct mm_gltf_marks {
    uint32_t *of_vertex;
    uint64_t count;
};

/* Opens the accessors and counts the triangles: none, for points and lines. */
bool mm_gltf_primitive_open(const struct mm_gltf_item *item, struct mm_gltf_primitive *primitive);

bool mm_gltf_primitive_unpack(struct mm_gltf_primitive *primitive, struct mm_gltf_marks *marks);

#endif
