#include "server/pages.h"

#include <stdlib.h>
#include <sys/mman.h>

void mm_pages_free(struct mm_pages *pages)
{
    if (pages->size > MM_SMALL_REPLY)
        munmap(pages->bytes, pages->size);
    else
        free(pages->bytes);
    *pages = (struct mm_pages){0};
}

static void *map(const struct mm_pages *old, size_t size)
{
    void *bytes =
        old->bytes ? mremap(old->bytes, old->size, size, MREMAP_MAYMOVE)
                   : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return bytes == MAP_FAILED ? NULL : bytes;
}

bool mm_pages_resize(struct mm_pages *pages, size_t size)
{
    if (size <= MM_SMALL_REPLY || pages->size <= MM_SMALL_REPLY)
        mm_pages_free(pages);
    void *bytes = size <= MM_SMALL_REPLY ? malloc(size ? size : 1) : map(pages, size);
    if (!bytes) {
        mm_pages_free(pages);
        return false;
    }
    *pages = (struct mm_pages){bytes, size};
    return true;
}
