/* EXT_meshopt_compression. */
#ifndef MM_IMPORT_MODELS_GLTF_COMPRESSED_H
#define MM_IMPORT_MODELS_GLTF_COMPRESSED_H

#include "import/models/gltf/document.h"

/* Replaces *bytes with what they decode to. `stream` is a bufferView's extension object. */
bool mm_gltf_decompress(const struct mm_gltf_item *stream, struct mm_gltf_bytes *bytes);

#endif
