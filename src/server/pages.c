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

bool mm_pages_resize(struct mm_pages *pages, size_t size)
{
    if (size <= MM_SMALL_REPLY || pages->size <= MM_SMALL_REPLY)
        mm_pages_free(pages);
    void *bytes;
    if (size <= MM_SMALL_REPLY)
        bytes = malloc(size ? size : 1);
    else if (pages->bytes)
        bytes = mremap(pages->bytes, pages->size, size, MREMAP_MAYMOVE);
    else
        bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (!bytes || bytes == MAP_FAILED) {
        mm_pages_free(pages);
        return false;
    }
    *pages = (struct mm_pages){bytes, size};
    return true;
}
