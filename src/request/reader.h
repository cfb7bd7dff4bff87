/* The reader behind request.h, for any list of generators (which ends with NULL). */
#ifndef MM_REQUEST_READER_H
#define MM_REQUEST_READER_H

#include "request/parse.h"
#include "request/request.h"

const struct mm_generator *mm_generator_find(const struct mm_generator *const *generators,
                                             const char *name, size_t length, struct mm_error *err);

const struct mm_request *mm_request_read(const struct mm_generator *const *generators,
                                         mm_parser *parse, const char *text, size_t length,
                                         struct mm_memory *memory, struct mm_error *err);

#endif
