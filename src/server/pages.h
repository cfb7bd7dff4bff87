/* Buffers for whole replies. Page faults cost more than making a mesh, so large ones are reused. */
#ifndef MM_SERVER_PAGES_H
#define MM_SERVER_PAGES_H

#include <stdbool.h>
#include <stddef.h>

/* Above this a buffer is a mapping of its own, which goes back to the system when it is freed. */
enum { MM_SMALL_REPLY = 256 << 10 };

/* Starts as {0}. */
struct mm_pages {
    unsigned char *bytes;
    size_t size;
};

/* Makes the buffer `size` bytes of no particular content, keeping the pages that it has.
 * On failure it is left empty. */
bool mm_pages_resize(struct mm_pages *pages, size_t size);

void mm_pages_free(struct mm_pages *pages);

#endif
