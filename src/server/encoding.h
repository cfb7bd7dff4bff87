/* Content codings, for --compress. */
#ifndef MM_SERVER_ENCODING_H
#define MM_SERVER_ENCODING_H

#include "base/work.h"
#include "formats/output.h"

enum mm_encoding { MM_IDENTITY, MM_GZIP, MM_ZSTD };

const char *mm_encoding_name(enum mm_encoding encoding);

/* What decides the compressed bytes besides the input, for the ETag. */
uint64_t mm_encoding_revision(enum mm_encoding encoding);

/* The best that an Accept-Encoding header allows. Takes hostile text, or NULL. */
enum mm_encoding mm_encoding_choose(const char *accepted);

/* Set `encoding`, `largest` and `output`. */
struct mm_encoder {
    enum mm_encoding encoding; /* becomes MM_IDENTITY if the output is left as it is */
    uint64_t largest;          /* a larger output streams sooner than it would compress */
    struct mm_output *output;
};

/* Adds a stage that replaces the output, once it is planned, by its compressed bytes. */
bool mm_encoder_add(struct mm_encoder *encoder, struct mm_work *work, struct mm_error *err);

#endif
