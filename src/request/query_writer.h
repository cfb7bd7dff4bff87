/* Appends "&name=value" to a URL. The caller writes the value, unencoded, between the two calls. */
#ifndef MM_REQUEST_QUERY_WRITER_H
#define MM_REQUEST_QUERY_WRITER_H

#include "base/text.h"

/* Returns where the value starts. */
size_t mm_query_begin_pair(struct mm_text *out, const char *name);

/* Percent-encodes all of the value but unreserved characters, commas and colons. */
void mm_query_end_pair(struct mm_text *out, size_t start);

#endif
