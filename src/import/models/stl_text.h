/* The text form of STL. */
#ifndef MM_IMPORT_MODELS_STL_TEXT_H
#define MM_IMPORT_MODELS_STL_TEXT_H

#include "import/models/model_format.h"

/* Binary files may start with "solid" too, so this looks further. */
bool mm_is_stl_text(const struct mm_input *input);

/* If the file has solids of several names, each name becomes a part. */
bool mm_read_stl_text(struct mm_input *input, struct mm_model_file *file, struct mm_error *err);

#endif
