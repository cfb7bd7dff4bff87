/* The spellings of `layout`:
 *
 *     layout    = preset | buffer | [buffer, ...]
 *     buffer    = [attribute, ...] | {"stride": 32, "attributes": [attribute, ...]}
 *     attribute = "uv" | "uv:unorm16x2" | {"name": "uv", "format": "unorm16x2", "offset": 12}
 *
 * A lone attribute is a buffer too, at the top. */
#ifndef MM_REQUEST_LAYOUT_SYNTAX_H
#define MM_REQUEST_LAYOUT_SYNTAX_H

#include "layout/layout.h"
#include "request/params.h"

/* Fills a zeroed *layout with one that has passed mm_layout_check(), the same for any spelling. */
bool mm_layout_read(const struct mm_value *value, bool for_gltf, struct mm_layout *layout,
                    struct mm_error *err);

void mm_layout_write(const struct mm_layout *layout, bool for_gltf, enum mm_spelling spelling,
                     struct mm_text *out, const char *key);

/* Writes members into the open object. */
void mm_layout_schema(struct mm_text *out);

#endif
