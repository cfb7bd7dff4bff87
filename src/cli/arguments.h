/* A request as the command line gives it. Both readers leave the reading proper to request.h, so
 * that the rules and the bytes are the server's. `output` is the path whose extension picks the
 * format. NULL, with *err set, on failure. */
#ifndef MM_CLI_ARGUMENTS_H
#define MM_CLI_ARGUMENTS_H

#include "request/request.h"

/* GENERATOR key=value... */
const struct mm_request *mm_request_from_arguments(char *const *arguments, const char *output,
                                                   struct mm_memory *memory, struct mm_error *err);

/* A file of JSON, or "-" for standard input. */
const struct mm_request *mm_request_from_file(const char *path, const char *output,
                                              struct mm_memory *memory, struct mm_error *err);

#endif
