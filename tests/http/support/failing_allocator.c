#include "failing_allocator.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static struct allocator_control own, *control = &own;

struct allocator_control *allocator_control(void)
{
    return control;
}

__attribute__((constructor)) static void map_control(void)
{
    const char *path = getenv("FAILING_ALLOCATOR");
    if (!path)
        return;
    int file = open(path, O_RDWR);
    void *mapped = mmap(NULL, sizeof own, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (mapped == MAP_FAILED)
        abort();
    close(file);
    control = mapped;
}

static bool fails(void)
{
    if (atomic_load(&control->countdown) <= 0 || atomic_fetch_sub(&control->countdown, 1) != 1)
        return false;
    errno = ENOMEM;
    return true;
}

static void *counted(void *block)
{
    atomic_fetch_add(&control->live, block != NULL);
    return block;
}

/* Declares `next`: the C library's function, or a sanitizer's. */
#define FIND_NEXT(name)            \
    static __typeof__(name) *next; \
    if (!next)                     \
    next = (__typeof__(name) *)dlsym(RTLD_NEXT, #name)

void *malloc(size_t size)
{
    FIND_NEXT(malloc);
    return fails() ? NULL : counted(next(size));
}

void *calloc(size_t nmemb, size_t size)
{
    FIND_NEXT(calloc);
    return fails() ? NULL : counted(next(nmemb, size));
}

void *realloc(void *ptr, size_t size)
{
    FIND_NEXT(realloc);
    if (fails())
        return NULL;
    return ptr ? next(ptr, size) : counted(next(ptr, size));
}

void free(void *ptr)
{
    if (!ptr)
        return;
    FIND_NEXT(free);
    atomic_fetch_sub(&control->live, 1);
    next(ptr);
}
