/* The JSON that says what a `bin` container holds and where. */
#ifndef MM_FORMATS_DESCRIPTOR_H
#define MM_FORMATS_DESCRIPTOR_H

#include "formats/plan.h"

/* Writes its members into an open object. The plan's packer is set up. */
void mm_descriptor_write(const struct mm_plan *plan, struct mm_text *out);

/* What that costs, in work.h's items. */
uint64_t mm_descriptor_items(const struct mm_source *source);

/* The members that a cut or a fracture gives a piece: `volume`, and `side` or `site`. */
void mm_descriptor_write_cut(const struct mm_piece *piece, struct mm_text *out);

#endif
