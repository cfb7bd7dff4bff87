/* The request headers that choose between all, some and none of a body (RFC 9110, 13 and 14).
 * They take hostile text. */
#ifndef MM_SERVER_CONDITIONS_H
#define MM_SERVER_CONDITIONS_H

#include <stdbool.h>
#include <stdint.h>

/* Whether an If-None-Match list names `etag` (with its quotes), weakly or by "*". */
bool mm_etag_listed(const char *list, const char *etag);

struct mm_range {
    uint64_t start, size;
};

enum mm_range_kind { MM_RANGE_WHOLE, MM_RANGE_PART, MM_RANGE_UNSATISFIABLE };

/* Reads a Range header for a body of `size` bytes. None (NULL), several ranges and malformed ones
 * mean the whole body, as the RFC allows. */
enum mm_range_kind mm_range_parse(const char *header, uint64_t size, struct mm_range *range);

#endif
